#include "harness/claims/claims.h"

#include <errno.h>
#include <math.h>

#include "harness/errors.h"
#include "reports/claim.h"

#define COUNT_OF(claim, count) G_STRUCT_MEMBER(uint32_t, claim, (count)->declared)

// It is short for flushes_subnormals.
#define FLUSHES "flushes"

static gboolean refuse(GError **error, const char *why) {
  return fail(error, ERROR_BAD_INPUT, "%s", why);
}

static bool is_off(const char *value) {
  return value && g_strv_contains((const char *[]){"off", "no", "false", "none", NULL}, value);
}

// False for NaN, and for what is too large or too small for a double.
static bool read_number(const char *text, double *number) {
  char *end = NULL;
  *number = g_ascii_strtod(text ? text : "", &end);
  const bool is_lost = errno == ERANGE && (isinf(*number) || *number == 0);
  return text && end != text && !end[strspn(end, " ")] && !isnan(*number) && !is_lost;
}

static gboolean set_flag(ulpb_claim *claim, uint32_t flag, const char *value, GError **error) {
  if (!value || g_strv_contains((const char *[]){"on", "yes", "true", "1", NULL}, value)) {
    claim->flags |= flag;
  } else if (is_off(value) || strcmp(value, "0") == 0) {
    claim->flags &= ~flag;
  } else {
    return refuse(error, "a flag is on or off");
  }
  return TRUE;
}

static gboolean set_count(ulpb_claim *claim, const struct claim_count *count, const char *value,
                          GError **error) {
  guint64 number = 0;
  if (!is_off(value) &&
      !g_ascii_string_to_unsigned(value ? value : "", 10, 0, count->most, &number, NULL)) {
    return fail(error, ERROR_BAD_INPUT, "it needs a whole number from 0 to %u, as in %s=16",
                count->most, count->name);
  }
  COUNT_OF(claim, count) = (uint32_t)number;
  return &COUNT_OF(claim, count) != &claim->alignment || !(number & (number - 1)) ||
         refuse(error, "an alignment is a power of two, in bytes");
}

static gboolean set_bound(double *bound, double unset, const char *value, GError **error) {
  *bound = unset;
  return is_off(value) || (read_number(value, bound) && *bound >= 0 && isfinite(*bound)) ||
         refuse(error, "it needs a finite number that is not negative, or off");
}

static gboolean set_max_ulp(ulpb_claim *claim, const char *value, GError **error) {
  return set_bound(&claim->max_ulp, ULPB_NO_BOUND, value, error);
}

static gboolean set_max_absolute(ulpb_claim *claim, const char *value, GError **error) {
  return set_bound(&claim->max_absolute, 0, value, error);
}

void claim_give_domain(ulpb_claim *claim) {
  if (!(claim->flags & ULPB_BOUNDED_DOMAIN)) {
    claim->flags |= ULPB_BOUNDED_DOMAIN;
    claim->input_min = -INFINITY;
    claim->input_max = INFINITY;
  }
}

static gboolean set_input_min(ulpb_claim *claim, const char *value, GError **error) {
  claim_give_domain(claim);
  return read_number(value, &claim->input_min) || refuse(error, "it needs a number");
}

static gboolean set_input_max(ulpb_claim *claim, const char *value, GError **error) {
  claim_give_domain(claim);
  return read_number(value, &claim->input_max) || refuse(error, "it needs a number");
}

// An end that is left out is infinite.
static gboolean set_domain(ulpb_claim *claim, const char *value, GError **error) {
  claim->flags &= ~ULPB_BOUNDED_DOMAIN;
  if (is_off(value)) {
    return TRUE;
  }
  claim_give_domain(claim);
  if (g_strcmp0(value, "finite") == 0) {
    claim->input_min = -(claim->input_max = DBL_MAX);
    return TRUE;
  }
  g_auto(GStrv) ends = g_strsplit(value ? value : "", ":", -1);
  return (g_strv_length(ends) == 2 && (*ends[0] || *ends[1]) &&
          (!*ends[0] || read_number(ends[0], &claim->input_min)) &&
          (!*ends[1] || read_number(ends[1], &claim->input_max))) ||
         refuse(error, "a domain is LOW:HIGH, as in domain=-87:88; or finite, or off");
}

static const struct {
  const char *name;
  gboolean (*set)(ulpb_claim *claim, const char *value, GError **error);
} REAL_FIELDS[] = {{"max_ulp", set_max_ulp},
                   {"max_absolute", set_max_absolute},
                   {"domain", set_domain},
                   {"input_min", set_input_min},
                   {"input_max", set_input_max}};

static const char *key_of_flag(const struct claim_flag *flag) {
  return flag->flag == ULPB_FLUSHES_SUBNORMALS ? FLUSHES : flag->name;
}

// `value` is NULL if the word has no "=".
static gboolean set_key(ulpb_claim *claim, const char *key, const char *value, GError **error) {
  g_autoptr(GString) keys = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(REAL_FIELDS); i++) {
    if (strcmp(key, REAL_FIELDS[i].name) == 0) {
      return REAL_FIELDS[i].set(claim, value, error);
    }
    append_piece(keys, ", ", REAL_FIELDS[i].name);
  }
  for (const struct claim_count *each = CLAIM_COUNTS; each->name; each++) {
    if (strcmp(key, each->name) == 0) {
      return set_count(claim, each, value, error);
    }
    append_piece(keys, ", ", each->name);
  }
  for (const struct claim_flag *each = CLAIM_FLAGS; each->flag; each++) {
    if (strcmp(key, each->name) == 0 || strcmp(key, key_of_flag(each)) == 0) {
      return set_flag(claim, each->flag, value, error);
    }
    append_piece(keys, ", ", key_of_flag(each));
  }
  return fail(error, ERROR_BAD_INPUT, "there is no such key; each claim is one of %s", keys->str);
}

static gboolean check_honoured(const ulpb_claim *before, const ulpb_claim *after, calling way,
                               GError **error) {
  const uint32_t added = after->flags & ~before->flags;
  const uint32_t of_table = ULPB_STRIDED | ULPB_BLOCKED | ULPB_OPTIONAL_PARAMS;
  if (way == NOT_CALLED && ((added & (of_table | ULPB_IN_PLACE | ULPB_SAME_BITS)) ||
                            after->alignment || after->overread || after->output_overread)) {
    return refuse(error, "it is about how a kernel is called, and judge calls none");
  }
  if (way == CALLED_IN_CLIENT) {
    return !((added & (ULPB_BLOCKED | ULPB_OPTIONAL_PARAMS)) || after->overread ||
             after->output_overread) ||
           refuse(error, "a Python function gets plain arrays, and the parameters that it names");
  }
  if (way != CALLED_BY_TABLE && (added & of_table)) {
    return refuse(error,
                  "a function is called on dense tensors, for the plain operation; for more, "
                  "write a backend (see ulpbench new)");
  }
  return way != CALLED_BY_ROW || after->alignment <= before->alignment ||
         refuse(error, "this function is called once for each row, and only the first row would "
                       "be aligned");
}

static gboolean apply_word(const char *word, calling way, ulpb_claim *claim, GError **error) {
  g_autofree char *text = g_ascii_strdown(word, -1);
  char *value = strchr(text, '=');
  if (value) {
    *value = '\0';
    value = g_strstrip(value + 1);
  }
  const ulpb_claim before = *claim;
  return set_key(claim, g_strdelimit(g_strstrip(text), "-", '_'), value, error) &&
         check_honoured(&before, claim, way, error);
}

gboolean claim_amend(GStrv words, calling way, ulpb_claim *claim, GError **error) {
  for (GStrv word = words; word && *word; word++) {
    if (!apply_word(*word, way, claim, error)) {
      g_prefix_error(error, "the claim '%s' is refused: ", *word);
      return FALSE;
    }
  }
  if (words && (claim->flags & ULPB_BOUNDED_DOMAIN) && claim->input_min > claim->input_max) {
    return fail(error, ERROR_BAD_INPUT, "the claim's domain, from %g to %g, is empty",
                claim->input_min, claim->input_max);
  }
  return TRUE;
}

gboolean claims_apply(GStrv words, calling way, wire_row *row, GError **error) {
  if (words && *words && !row->claims) {
    row->claims = true;
    row->claim.max_ulp = ULPB_NO_BOUND;
  }
  return claim_amend(words, way, &row->claim, error);
}

gboolean claims_check(GStrv words, GError **error) {
  return claim_amend(words, CALLED_BY_TABLE, &(ulpb_claim){0}, error);
}

static const char *shortest_text(double number) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  for (int digits = 6; digits <= DBL_DECIMAL_DIG; digits++) {
    g_snprintf(text, sizeof text, "%.*g", digits, number);
    if (g_ascii_strtod(text, NULL) == number) {
      break;
    }
  }
  return intern(text);
}

static const char *domain_value(const ulpb_claim *claim) {
  if (!(claim->flags & ULPB_BOUNDED_DOMAIN)) {
    return "off";
  }
  return claim->input_min == -DBL_MAX && claim->input_max == DBL_MAX
             ? "finite"
             : intern_format("%s:%s", shortest_text(claim->input_min),
                             shortest_text(claim->input_max));
}

static void add_if_changed(GStrvBuilder *words, const char *key, const char *from, const char *to) {
  if (strcmp(from, to) != 0) {
    g_strv_builder_add(words, intern_format("%s=%s", key, to));
  }
}

static const char *bound_value(double bound) { return bound >= 0 ? shortest_text(bound) : "off"; }

GStrv claim_words(const ulpb_claim *from, const ulpb_claim *to) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  add_if_changed(words, "max_ulp", bound_value(from->max_ulp), bound_value(to->max_ulp));
  add_if_changed(words, "max_absolute", bound_value(from->max_absolute),
                 bound_value(to->max_absolute));
  add_if_changed(words, "domain", domain_value(from), domain_value(to));
  for (const struct claim_count *each = CLAIM_COUNTS; each->name; each++) {
    add_if_changed(words, each->name, intern_format("%u", COUNT_OF(from, each)),
                   intern_format("%u", COUNT_OF(to, each)));
  }
  for (const struct claim_flag *each = CLAIM_FLAGS; each->flag; each++) {
    if ((from->flags ^ to->flags) & each->flag) {
      g_strv_builder_add(
          words, intern_format("%s%s", key_of_flag(each), to->flags & each->flag ? "" : "=off"));
    }
  }
  return g_strv_builder_end(words);
}
