#include "reports/gate/policy.h"

#include <fnmatch.h>
#include <math.h>

#include "reports/groups.h"

enum { DEFAULT_THRESHOLD = 3, DEFAULT_ACCURACY_THRESHOLD = 5, MOST_DAYS_AHEAD = 90 };

#define PATTERN_KEYS KERNEL_FIELDS, "shape"

gate_policy *policy_new(void) {
  gate_policy *policy = g_new(gate_policy, 1);
  *policy = (gate_policy){json_pack("{s:i}", "default", DEFAULT_THRESHOLD),
                          json_pack("{s:i}", "default", DEFAULT_ACCURACY_THRESHOLD), json_array()};
  return policy;
}

void policy_free(gate_policy *policy) {
  json_decref(policy->thresholds);
  json_decref(policy->accuracy);
  json_decref(policy->acceptances);
  g_free(policy);
}

// A number of 0 or more, which its unit may follow.
static bool put_amount(json_t *object, const char *key, const char *text, const char *unit) {
  g_autofree char *form = g_strdup_printf("^(\\d+\\.?\\d*|\\.\\d+)(e-?\\d\\d?)? *(%s)?$", unit);
  const double amount = g_ascii_strtod(text, NULL);
  if (!g_regex_match_simple(form, text, G_REGEX_RAW | G_REGEX_CASELESS, 0) || amount > 1e100) {
    return false;
  }
  put_number(object, key, amount);
  return true;
}

bool policy_set_threshold(gate_policy *policy, const char *text) {
  return put_amount(policy->thresholds, "default", text, "%");
}

// NaN unless it is a date such as 2031-12-24.
static double days_until(const char *text) {
  g_autofree char *day_end = g_strconcat(text, "T23:59:59Z", NULL);
  g_autoptr(GDateTime) end = g_date_time_new_from_iso8601(day_end, NULL);
  g_autoptr(GDateTime) now = g_date_time_new_now_utc();
  return end ? floor((double)g_date_time_difference(end, now) / G_TIME_SPAN_DAY) : NAN;
}

static char *read_percentages(json_t *section, bool (*is_operation)(const char *), json_t *into) {
  const char *key = NULL;
  const json_t *value = NULL;
  json_object_foreach(section, key, value) {
    if (strcmp(key, "default") != 0 && !is_operation(key)) {
      return g_strdup_printf("there is no operation '%s'", key);
    }
    if (!put_amount(into, key, text_at(section, key), "%")) {
      return g_strdup_printf("%s takes a percentage, not '%s'", key, text_at(section, key));
    }
  }
  return NULL;
}

static char *read_acceptance(json_t *section, bool (*is_operation)(const char *)) {
  const char *key = NULL;
  const json_t *value = NULL;
  json_object_foreach(section, key, value) {
    if (!g_strv_contains(FIELDS(PATTERN_KEYS, "check", "up_to", "until"), key)) {
      return g_strdup_printf(
          "unknown key '%s'; there are backend, op, types, variant, shape, check, up_to and until",
          key);
    }
  }
  const char *op = text_at(section, "op");
  if (*op && !strpbrk(op, "*?[") && !is_operation(op)) {
    return g_strdup_printf("there is no operation '%s'", op);
  }
  const char *check = text_at(section, "check");
  const bool has_size = g_strv_contains(FIELDS("time", "count", "accuracy"), check);
  if (!has_size && !g_strv_contains(FIELDS("presence", "claim"), check)) {
    return g_strdup("it needs a check: time, count, accuracy, presence or claim");
  }
  const bool of_error = strcmp(check, "accuracy") == 0;
  if (has_size &&
      !put_amount(section, "up_to", text_at(section, "up_to"), of_error ? "ulp|lsb" : "%")) {
    return g_strdup_printf("it needs up_to, the largest %s",
                           of_error ? "error in ULP" : "change in percent");
  }
  if (!(days_until(text_at(section, "until")) <= MOST_DAYS_AHEAD)) {
    return g_strdup_printf("it needs until, a date as YYYY-MM-DD at most %d days ahead",
                           MOST_DAYS_AHEAD);
  }
  return NULL;
}

// Keys and values in lower case, without a comment that ends their line.
static json_t *section_of(GKeyFile *file, const char *name) {
  json_t *section = json_object();
  g_auto(GStrv) keys = g_key_file_get_keys(file, name, NULL, NULL);
  for (GStrv key = keys; *key; key++) {
    g_autofree char *value = g_key_file_get_value(file, name, *key, NULL);
    g_autofree char *lower_key = g_ascii_strdown(*key, -1);
    g_autofree char *lower_value = g_ascii_strdown(value, (gssize)strcspn(value, "#"));
    json_object_set_new(section, lower_key, json_string(g_strstrip(lower_value)));
  }
  return section;
}

static char *read_section(gate_policy *policy, GKeyFile *file, const char *name,
                          bool (*is_operation)(const char *)) {
  g_autoptr(json_t) section = section_of(file, name);
  if (g_ascii_strcasecmp(name, "thresholds") == 0) {
    return read_percentages(section, is_operation, policy->thresholds);
  }
  if (g_ascii_strcasecmp(name, "accuracy") == 0) {
    return read_percentages(section, is_operation, policy->accuracy);
  }
  if (!g_regex_match_simple("^accept\\b", name, G_REGEX_RAW | G_REGEX_CASELESS, 0)) {
    return g_strdup("unknown section; there are [thresholds], [accuracy] and [accept REASON]");
  }
  char *defect = read_acceptance(section, is_operation);
  put_text(section, "name", name);
  json_array_append(policy->acceptances, section);
  return defect;
}

char *policy_read(gate_policy *policy, GBytes *contents, bool (*is_operation)(const char *name)) {
  size_t size = 0;
  const char *bytes = g_bytes_get_data(contents, &size);
  if (size && !g_utf8_validate_len(bytes, size, NULL)) {
    return g_strdup("it is not text in UTF-8");
  }
  g_autoptr(GString) text = g_string_new_len(bytes, (gssize)size);
  g_string_replace(text, "\xef\xbb\xbf", "", 1);
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_autoptr(GError) error = NULL;
  if (!g_key_file_load_from_data(file, text->str, text->len, G_KEY_FILE_NONE, &error)) {
    return g_strdup(error->message);
  }
  g_auto(GStrv) names = g_key_file_get_groups(file, NULL);
  for (GStrv name = names; *name; name++) {
    // GKeyFile would merge sections of one name.
    g_autofree char *twice = g_strdup_printf("(^\\s*\\[\\Q%s\\E\\].*){2}", *name);
    g_autofree char *defect =
        g_regex_match_simple(twice, text->str, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_DOTALL, 0)
            ? g_strdup("two sections have this name")
            : read_section(policy, file, *name, is_operation);
    if (defect) {
      return g_strdup_printf("[%s]: %s", *name, defect);
    }
  }
  return NULL;
}

double policy_threshold(const gate_policy *policy, const json_t *result) {
  const json_t *by_op =
      has_text(result, "check", "accuracy") ? policy->accuracy : policy->thresholds;
  const double own = number_at(by_op, text_at(result, "op"));
  return isnan(own) ? number_at(by_op, "default") : own;
}

static bool has_expired(const json_t *acceptance) {
  return days_until(text_at(acceptance, "until")) < 0;
}

static bool covers(const json_t *acceptance, const json_t *result) {
  for (const char *const *key = FIELDS(PATTERN_KEYS, "check"); *key; key++) {
    const char *pattern = text_at(acceptance, *key);
    if (*pattern && fnmatch(pattern, text_at(result, *key), FNM_CASEFOLD) != 0) {
      return false;
    }
  }
  return !has_expired(acceptance);
}

json_t *policy_acceptance(const gate_policy *policy, const json_t *result) {
  json_t *found = NULL;
  FOR_EACH(each, policy->acceptances) {
    if (covers(each, result) && (!found || number_at(each, "up_to") > number_at(found, "up_to"))) {
      found = each;
    }
  }
  return found;
}

json_t *policy_notes(const gate_policy *policy, const json_t *results) {
  json_t *notes = json_array();
  FOR_EACH(each, policy->acceptances) {
    const char *name = text_at(each, "name");
    g_autoptr(json_t) users = results_with(results, "acceptance", name);
    if (has_expired(each)) {
      json_array_append_new(notes,
                            json_sprintf("[%s] expired on %s", name, text_at(each, "until")));
    } else if (!json_array_size(users)) {
      json_array_append_new(notes, json_sprintf("[%s] excused nothing in this run", name));
    }
  }
  return notes;
}
