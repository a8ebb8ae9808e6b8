#include "reports/columns.h"

#include <math.h>

#include "reports/results.h"

char *execution_text(const json_t *result) {
  GString *text = g_string_new(text_at(result, "execution"));
  if (*text_at(result, "target") && !has_text(result, "target", "this CPU")) {
    g_string_append_printf(text, ": %s", text_at(result, "target"));
  }
  if (number_at(result, "vector_bits") > 0) {
    g_string_append_printf(text, ", %.0f bits", number_at(result, "vector_bits"));
  }
  return g_string_free(text, FALSE);
}

static char *shape_and_axis(const json_t *result) {
  const double axis = number_at(result, "axis");
  return isnan(axis) ? g_strdup(text_at(result, "shape"))
                     : g_strdup_printf("%s, axis %.0f", text_at(result, "shape"), axis);
}

static char *claim_text(const json_t *result) {
  static const char *const FLAGS[][2] = {{"rounds_difference", " + rounding of x - max"},
                                         {"flushes_subnormals", ", flushes"},
                                         {"in_place", ", in place"},
                                         {"strided", ", strided"}};
  const json_t *claim = json_object_get(result, "claim");
  if (!claim) {
    return g_strdup(*text_at(result, "op") ? "none" : "");
  }
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%g ULP", number_at(claim, "max_ulp"));
  for (size_t i = 0; i < G_N_ELEMENTS(FLAGS); i++) {
    g_string_append(text, json_is_true(json_object_get(claim, FLAGS[i][0])) ? FLAGS[i][1] : "");
  }
  if (*text_at(claim, "domain")) {
    g_string_append_printf(text, ", on %s", text_at(claim, "domain"));
  }
  return g_string_free(text, FALSE);
}

// A measured result without a maximum had an infinite error.
static char *max_ulp_text(const json_t *result) {
  const double ulp = number_at(result, "max_ulp");
  if (isnan(ulp)) {
    return g_strdup(number_at(result, "elements") > 0 ? "inf" : "");
  }
  return g_strdup_printf(ulp < 1000 ? "%.3f" : "%.3g", ulp);
}

// "+" marks a bound that some elements may pass by their own allowance.
static char *bound_text(const json_t *result) {
  const double bound = number_at(result, "bound_ulp");
  const bool varies = number_at(json_object_get(result, "worst"), "allowed_ulp") > bound;
  return isnan(bound) ? g_strdup("") : g_strdup_printf("%g%s", bound, varies ? "+" : "");
}

// The share of the elements in each bin, as far as the last one that has any.
static char *histogram_text(const json_t *result) {
  const json_t *bins = json_object_get(result, "histogram");
  GString *text = g_string_new(NULL);
  size_t kept = 0;
  for (size_t i = 0; i < json_array_size(bins); i++) {
    const double percent =
        100 * number_at(json_array_get(bins, i), "count") / number_at(result, "elements");
    g_string_append_printf(text, percent > 0 && percent < 0.5 ? "%s<1" : "%s%.0f", i ? " " : "",
                           percent);
    kept = percent > 0 ? text->len : kept;
  }
  return g_string_free(g_string_truncate(text, kept), FALSE);
}

static char *worst_input(const json_t *result) {
  return g_strdup(text_at(json_object_get(result, "worst"), "input"));
}

static char *giga_elements(const json_t *result) {
  const double rate = number_at(result, "elements_per_second");
  return isnan(rate) ? g_strdup("") : g_strdup_printf("%.2f", rate * 1e-9);
}

#define KERNEL_COLUMNS                                                                             \
  {"backend", .key = "backend"}, {"op", .key = "op"}, {"types", .key = "types"},                   \
      {"variant", .key = "variant"}, {                                                             \
    "runs", .text = execution_text                                                                 \
  }
#define PROBLEM_COLUMNS {"shape", .text = shape_and_axis}, {"input", .key = "input"}

static const column LIST_COLUMNS[] = {
    KERNEL_COLUMNS, {"needs", .key = "features"}, {"claim", .text = claim_text}, {0}};

static const column ACCURACY_COLUMNS[] = {
    KERNEL_COLUMNS,
    PROBLEM_COLUMNS,
    {"verdict", .key = "verdict"},
    {"max ULP", .format = "", .text = max_ulp_text},
    {"bound", .format = "", .text = bound_text},
    {"mean", "mean_ulp", .format = "%.3g"},
    {"worst input", .text = worst_input},
    {"% within 0.5, 1, 2, 4... ULP", .text = histogram_text},
    {0},
};

static const column SPEED_COLUMNS[] = {
    KERNEL_COLUMNS,
    PROBLEM_COLUMNS,
    {"ns/element", "ns_per_element", .format = "%.3f"},
    {"Gelement/s", .format = "", .text = giga_elements},
    {"GB/s", "gb_per_second", .format = "%.1f"},
    {"spread", "spread_percent", .format = "%.1f%%"},
    {"copy GB/s", "copy_gb_per_second", .format = "%.1f"},
    {"max ULP", .format = "", .text = max_ulp_text},
    {0},
};

static const column COUNT_COLUMNS[] = {
    KERNEL_COLUMNS,
    PROBLEM_COLUMNS,
    {"count/element", "count_per_element", .format = "%.3f"},
    {"of", .key = "count_unit"},
    {"max ULP", .format = "", .text = max_ulp_text},
    {0},
};

static bool is_listed(const json_t *result) {
  return has_text(result, "kind", "list") && !*text_at(result, "verdict");
}
static bool is_timed(const json_t *result) { return json_object_get(result, "ns_per_element"); }
static bool is_counted(const json_t *result) {
  return json_object_get(result, "count_per_element");
}

static bool is_verified(const json_t *result) {
  return !has_text(result, "kind", "list") && !has_text(result, "kind", "bench") &&
         !has_text(result, "verdict", "skip");
}

const table_kind TABLE_KINDS[] = {
    {"Kernels", is_listed, LIST_COLUMNS},
    {"Accuracy", is_verified, ACCURACY_COLUMNS},
    {"Speed", is_timed, SPEED_COLUMNS},
    {"Instruction counts under emulation (not time)", is_counted, COUNT_COLUMNS},
    {0},
};

char *cell_text(const column *which, const json_t *result) {
  if (which->text) {
    return which->text(result);
  }
  if (!which->format) {
    return g_strdup(text_at(result, which->key));
  }
  const double number = number_at(result, which->key);
  return isnan(number) ? g_strdup("") : g_strdup_printf(which->format, number);
}

bool column_is_used(const column *which, const json_t *rows) {
  bool used = false;
  for (size_t i = 0; i < json_array_size(rows) && !used; i++) {
    g_autofree char *text = cell_text(which, json_array_get(rows, i));
    used = *text;
  }
  return used;
}

char *subject_text(const json_t *result) {
  static const char *const KEYS[] = {"op", "types", "variant"};
  GString *text = g_string_new(text_at(result, "backend"));
  for (size_t i = 0; i < G_N_ELEMENTS(KEYS) && *text_at(result, KEYS[i]); i++) {
    g_string_append_printf(text, " %s", text_at(result, KEYS[i]));
  }
  if (*text_at(result, "shape")) {
    g_autofree char *extents = shape_and_axis(result);
    g_string_append_printf(text, " on %s (%s)", text_at(result, "input"), extents);
  }
  return g_string_free(text, FALSE);
}

char *failure_details(const json_t *result) {
  const json_t *failure = json_object_get(result, "failure");
  GString *text = g_string_new(NULL);
  if (*text_at(failure, "element")) {
    g_string_append_printf(text, "%s: got %s, exact %s", text_at(failure, "element"),
                           text_at(failure, "got"), text_at(failure, "exact"));
    if (*text_at(failure, "input")) {
      g_string_append_printf(text, ", input %s", text_at(failure, "input"));
    }
    g_string_append_c(text, '\n');
  }
  if (*text_at(failure, "case")) {
    g_string_append_printf(text, "case: %s\n", text_at(failure, "case"));
  }
  return g_string_free(text, FALSE);
}
