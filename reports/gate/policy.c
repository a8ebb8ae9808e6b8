#include "reports/gate/policy.h"

#include <fnmatch.h>
#include <math.h>

enum { MOST_DAYS_AHEAD = 90 };

static const char *const PATTERN_KEYS[ACCEPTANCE_PATTERNS] = {"backend", "op",    "types",
                                                              "variant", "shape", "part"};

// A number of 0 or more, which its unit may follow; else NaN.
static double amount_of(const char *text, const char *unit) {
  g_autofree char *form = g_strdup_printf("^(\\d+\\.?\\d*|\\.\\d+)(e-?\\d\\d?)? *(%s)?$", unit);
  const double amount = g_ascii_strtod(text, NULL);
  return g_regex_match_simple(form, text, G_REGEX_RAW | G_REGEX_CASELESS, 0) && amount <= 1e100
             ? amount
             : NAN;
}

static bool put_percentage(GHashTable *by_op, const char *op, const char *text) {
  const double percent = amount_of(text, "%");
  if (!isnan(percent)) {
    g_hash_table_insert(by_op, g_strdup(op), g_memdup2(&percent, sizeof percent));
  }
  return !isnan(percent);
}

bool policy_set_threshold(gate_policy *policy, const char *text) {
  return put_percentage(policy->thresholds, "default", text);
}

gate_policy *policy_new(void) {
  gate_policy *policy = g_new(gate_policy, 1);
  *policy =
      (gate_policy){.thresholds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                    .accuracy = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                    .acceptances = g_array_new(FALSE, FALSE, sizeof(struct acceptance))};
  put_percentage(policy->thresholds, "default", "3");
  put_percentage(policy->accuracy, "default", "5");
  return policy;
}

void policy_free(gate_policy *policy) {
  g_hash_table_unref(policy->thresholds);
  g_hash_table_unref(policy->accuracy);
  g_array_unref(policy->acceptances);
  g_free(policy);
}

double days_until(const char *text) {
  g_autofree char *day_end = g_strconcat(text, "T23:59:59Z", NULL);
  g_autoptr(GDateTime) end = g_date_time_new_from_iso8601(day_end, NULL);
  g_autoptr(GDateTime) now = g_date_time_new_now_utc();
  return end ? floor((double)g_date_time_difference(end, now) / G_TIME_SPAN_DAY) : NAN;
}

// A line of a section, in lower case and without its trailing comment.
struct entry {
  const char *key, *value;
};

static GArray *entries_of(GKeyFile *file, const char *section) {
  GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
  g_auto(GStrv) keys = g_key_file_get_keys(file, section, NULL, NULL);
  for (GStrv key = keys; *key; key++) {
    g_autofree char *value = g_key_file_get_value(file, section, *key, NULL);
    g_autofree char *lower_key = g_ascii_strdown(*key, -1);
    g_autofree char *lower_value = g_ascii_strdown(value, (gssize)strcspn(value, "#"));
    const struct entry entry = {.key = intern(lower_key), .value = intern(g_strstrip(lower_value))};
    g_array_append_val(entries, entry);
  }
  return entries;
}

static const char *value_of(const GArray *entries, const char *key) {
  const char *value = "";
  EACH_STRUCT(struct entry, entry, entries) {
    value = strcmp(entry->key, key) == 0 ? entry->value : value;
  }
  return value;
}

static char *read_percentages(const GArray *entries, bool (*is_operation)(const char *),
                              GHashTable *by_op) {
  EACH_STRUCT(struct entry, entry, entries) {
    if (strcmp(entry->key, "default") != 0 && !is_operation(entry->key)) {
      return g_strdup_printf("there is no operation '%s'", entry->key);
    }
    if (!put_percentage(by_op, entry->key, entry->value)) {
      return g_strdup_printf("%s takes a percentage, not '%s'", entry->key, entry->value);
    }
  }
  return NULL;
}

static char *read_scope(const GArray *entries, bool (*is_operation)(const char *),
                        struct acceptance *into) {
  EACH_STRUCT(struct entry, entry, entries) {
    bool known = g_strv_contains((const char *[]){"check", "up_to", "until", NULL}, entry->key);
    for (size_t i = 0; i < ACCEPTANCE_PATTERNS; i++) {
      if (strcmp(entry->key, PATTERN_KEYS[i]) == 0) {
        into->patterns[i] = *entry->value ? entry->value : NULL;
        known = true;
      }
    }
    if (!known) {
      return g_strdup_printf("unknown key '%s'; there are backend, op, types, variant, shape, "
                             "part, check, up_to and until",
                             entry->key);
    }
  }
  const char *op = value_of(entries, "op");
  return *op && !strpbrk(op, "*?[") && !is_operation(op)
             ? g_strdup_printf("there is no operation '%s'", op)
             : NULL;
}

static char *read_terms(const GArray *entries, struct acceptance *into) {
  for (enum check check = CHECK_PRESENCE; CHECK_NAMES[check]; check++) {
    into->check = strcmp(value_of(entries, "check"), CHECK_NAMES[check]) == 0 ? check : into->check;
  }
  if (into->check == CHECK_NONE || into->check == CHECK_VERIFY) {
    return g_strdup("it needs a check: time, count, accuracy, presence or claim");
  }
  const bool of_error = into->check == CHECK_ACCURACY;
  into->up_to = amount_of(value_of(entries, "up_to"), of_error ? "ulp|lsb" : "%");
  if (into->check != CHECK_PRESENCE && into->check != CHECK_CLAIM && isnan(into->up_to)) {
    return g_strdup_printf("it needs up_to, the largest %s",
                           of_error ? "error in ULP" : "change in percent");
  }
  into->until = value_of(entries, "until");
  into->expired = days_until(into->until) < 0;
  return days_until(into->until) <= MOST_DAYS_AHEAD
             ? NULL
             : g_strdup_printf("it needs until, a date as YYYY-MM-DD at most %d days ahead",
                               MOST_DAYS_AHEAD);
}

static char *read_section(gate_policy *policy, GKeyFile *file, const char *name,
                          bool (*is_operation)(const char *)) {
  g_autoptr(GArray) entries = entries_of(file, name);
  if (g_ascii_strcasecmp(name, "thresholds") == 0) {
    return read_percentages(entries, is_operation, policy->thresholds);
  }
  if (g_ascii_strcasecmp(name, "accuracy") == 0) {
    return read_percentages(entries, is_operation, policy->accuracy);
  }
  if (!g_regex_match_simple("^accept\\b", name, G_REGEX_RAW | G_REGEX_CASELESS, 0)) {
    return g_strdup("unknown section; there are [thresholds], [accuracy] and [accept REASON]");
  }
  struct acceptance acceptance = {.name = intern(name)};
  char *defect = read_scope(entries, is_operation, &acceptance);
  defect = defect ? defect : read_terms(entries, &acceptance);
  g_array_append_vals(policy->acceptances, &acceptance, !defect);
  return defect;
}

// GKeyFile would merge sections of one name.
static char *repeated_section(const char *text) {
  g_autoptr(GHashTable) seen = counter_new();
  g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
  for (GStrv line = lines; *line; line++) {
    if (*g_strstrip(*line) == '[' && count_occurrence(seen, *line) > 1) {
      return g_strdup_printf("%s: two sections have this name", *line);
    }
  }
  return NULL;
}

char *policy_read(gate_policy *policy, const char *text, bool (*is_operation)(const char *name)) {
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_autoptr(GError) error = NULL;
  if (!g_key_file_load_from_data(file, text, strlen(text), G_KEY_FILE_NONE, &error)) {
    return g_strdup(error->message);
  }
  char *message = repeated_section(text);
  g_auto(GStrv) names = g_key_file_get_groups(file, NULL);
  for (GStrv name = names; *name && !message; name++) {
    g_autofree char *defect = read_section(policy, file, *name, is_operation);
    message = defect ? g_strdup_printf("[%s]: %s", *name, defect) : NULL;
  }
  return message;
}

double policy_threshold(const gate_policy *policy, const struct result *result) {
  GHashTable *by_op = result->gate.check == CHECK_ACCURACY ? policy->accuracy : policy->thresholds;
  g_autofree char *op = g_ascii_strdown(result->op, -1); // a user's own may have capitals
  const double *own = g_hash_table_lookup(by_op, op);
  return own ? *own : *(double *)g_hash_table_lookup(by_op, "default");
}

static bool covers(const struct acceptance *acceptance, const struct result *result) {
  g_autofree char *shape = extents_text(&result->shape);
  const char *const texts[ACCEPTANCE_PATTERNS] = {result->backend, result->op, result->types,
                                                  result->variant, shape,      result->gate.part};
  for (size_t i = 0; i < ACCEPTANCE_PATTERNS; i++) {
    if (acceptance->patterns[i] && fnmatch(acceptance->patterns[i], texts[i], FNM_CASEFOLD) != 0) {
      return false;
    }
  }
  return !acceptance->expired && acceptance->check == result->gate.check;
}

const struct acceptance *policy_acceptance(const gate_policy *policy, const struct result *result) {
  const struct acceptance *found = NULL;
  EACH_STRUCT(struct acceptance, each, policy->acceptances) {
    if (covers(each, result) && (!found || each->up_to > found->up_to)) {
      found = each;
    }
  }
  return found;
}

void add_policy_notes(const gate_policy *policy, const GPtrArray *results, GPtrArray *notes) {
  g_autoptr(GHashTable) used = counter_new();
  EACH_RESULT(result, results) { count_occurrence(used, result->gate.acceptance); }
  EACH_STRUCT(struct acceptance, each, policy->acceptances) {
    if (each->expired) {
      add_text(notes, "[%s] expired on %s", each->name, each->until);
    } else if (!g_hash_table_contains(used, each->name)) {
      add_text(notes, "[%s] excused nothing in this run", each->name);
    }
  }
}
