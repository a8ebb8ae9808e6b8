#include "reports/tables/columns.h"

#include <math.h>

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
  g_string_printf(text, "%g %s", number_at(claim, "max_ulp"), unit_of(result));
  for (size_t i = 0; i < G_N_ELEMENTS(FLAGS); i++) {
    g_string_append(text, flag_at(claim, FLAGS[i][0]) ? FLAGS[i][1] : "");
  }
  if (*text_at(claim, "domain")) {
    g_string_append_printf(text, ", on %s", text_at(claim, "domain"));
  }
  return g_string_free(text, FALSE);
}

char *max_error_text(const json_t *result) { return error_text(result, max_error(result)); }
static char *raw_error_text(const json_t *result) {
  return error_text(result, number_at(result, "raw_max_ulp"));
}
static char *base_error_text(const json_t *result) {
  return error_text(result, number_at(result, "base_max_ulp"));
}

// "+" marks a bound that some elements may pass by their own allowance.
static char *bound_text(const json_t *result) {
  const double budget_used = number_at(result, "budget_used");
  if (has_text(result, "bound", "textbook")) {
    return isnan(budget_used) ? g_strdup("textbook")
                              : g_strdup_printf("%.3g%% of textbook", 100 * budget_used);
  }
  const double bound = number_at(result, "bound_ulp");
  const bool varies = number_at(json_object_get(result, "worst"), "allowed_ulp") > bound;
  return isnan(bound) ? g_strdup("")
                      : g_strdup_printf("%g%s%s", bound, varies ? "+" : "",
                                        has_text(result, "bound", "max-ulp") ? " (asked)" : "");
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

static char *figures_text(const json_t *result) {
  GString *text = g_string_new(NULL);
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(json_object_get(result, "figures"), name, value) {
    g_string_append_printf(text, "%s%s %.3f", text->len ? ", " : "", name,
                           json_number_value(value));
  }
  return g_strdelimit(g_string_free(text, FALSE), "_", ' ');
}

static char *worst_input(const json_t *result) {
  return g_strdup(text_at(json_object_get(result, "worst"), "input"));
}

static char *giga_elements(const json_t *result) {
  const double rate = number_at(result, "elements_per_second");
  return isnan(rate) ? g_strdup("") : g_strdup_printf("%.2f", rate * 1e-9);
}

static char *copy_share_text(const json_t *result) {
  const double share = number_at(result, "copy_share");
  return isnan(share) ? g_strdup("") : g_strdup_printf("%.0f%%", 100 * share);
}

static char *speedup_text(const json_t *result) {
  const double speedup = number_at(result, "speedup");
  const double low = number_at(result, "speedup_low");
  const double high = number_at(result, "speedup_high");
  if (isnan(speedup)) {
    return g_strdup("");
  }
  return low < high ? g_strdup_printf("%.2fx (%.2f to %.2f)", speedup, low, high)
                    : g_strdup_printf("%.2fx", speedup);
}

char *backend_text(const json_t *result) {
  return g_strconcat(text_at(result, "backend"), flag_at(result, "peer") ? " (peer)" : "", NULL);
}

static char *verdict_text(const json_t *result) {
  return g_strconcat(text_at(result, "verdict"), flag_at(result, "accepted") ? " (accepted)" : "",
                     NULL);
}

// These three are empty in the usual case, so that their columns seldom show.
static char *unusual_verdict(const json_t *result) {
  return has_text(result, "verdict", "pass") ? g_strdup("") : verdict_text(result);
}

char *unusual_execution(const json_t *result) {
  g_autofree char *text = execution_text(result);
  return g_strdup(strcmp(text, "native") == 0 ? "" : text);
}

char *unusual_threads(const json_t *result) {
  const double threads = number_at(result, "threads");
  return threads > 1 ? g_strdup_printf("%g", threads) : g_strdup("");
}

// clang-format off
#define KERNEL_COLUMNS \
    {"backend", .text = backend_text}, {"op", .key = "op"}, {"types", .key = "types"}, \
    {"variant", .key = "variant"}
#define ERROR_COLUMN {"max error", .format = "", .text = max_error_text}
#define FOLD_COLUMN {"shown", .key = "folded"}
// clang-format on

const column LIST_COLUMNS[] = {
    KERNEL_COLUMNS,
    {"runs", .text = execution_text},
    {"needs", .key = "features"},
    {"claim", .text = claim_text},
    FOLD_COLUMN,
    {0},
};

const column ACCURACY_COLUMNS[] = {
    KERNEL_COLUMNS,
    {"runs", .text = execution_text},
    PROBLEM_COLUMNS,
    {"verdict", "verdict", .text = verdict_text},
    ERROR_COLUMN,
    {"bound", .format = "", .text = bound_text},
    {"raw max", .format = "", .text = raw_error_text},
    {"mean", "mean_ulp", .format = "%.3g"},
    {"worst input", .text = worst_input},
    {"% within 0.5, 1, 2, 4...", .text = histogram_text},
    {"also", .text = figures_text},
    FOLD_COLUMN,
    {0},
};

const column SPEED_COLUMNS[] = {
    KERNEL_COLUMNS,
    {"runs", .text = unusual_execution},
    PROBLEM_COLUMNS,
    {"verdict", "verdict", .text = unusual_verdict},
    {"ns/element", "ns_per_element", .format = "%.3f"},
    {"Gelement/s", .format = "", .text = giga_elements},
    {"GB/s", "gb_per_second", .format = "%.1f"},
    {"spread", "spread_percent", .format = "%.1f%%"},
    {"copy GB/s", "copy_gb_per_second", .format = "%.1f"},
    {"of copy", .format = "", .text = copy_share_text},
    ERROR_COLUMN,
    {"speedup", .format = "", .text = speedup_text},
    {"over", .key = "fastest_peer"},
    FOLD_COLUMN,
    {0},
};

const column COUNT_COLUMNS[] = {
    KERNEL_COLUMNS,
    {"runs", .text = execution_text},
    PROBLEM_COLUMNS,
    {"verdict", "verdict", .text = unusual_verdict},
    {"count/element", "count_per_element", .format = "%.3f"},
    {"of", .key = "count_unit"},
    ERROR_COLUMN,
    FOLD_COLUMN,
    {0},
};

const column PICK_COLUMNS[] = {
    KERNEL_COLUMNS,
    {"runs", .text = unusual_execution},
    PROBLEM_COLUMNS,
    {"verdict", "verdict", .text = unusual_verdict},
    {"budget", "budget_ulp", .format = "%g"},
    ERROR_COLUMN,
    {"ns/element", "ns_per_element", .format = "%.3f"},
    {"GB/s", "gb_per_second", .format = "%.1f"},
    {"count/element", "count_per_element", .format = "%.3f"},
    {"of", .key = "count_unit"},
    {0},
};

const column GATE_COLUMNS[] = {
    {"base", .key = "base"},
    KERNEL_COLUMNS,
    {"runs", .text = unusual_execution},
    PROBLEM_COLUMNS,
    {"check", .key = "check"},
    {"verdict", "verdict", .text = verdict_text},
    {"change", .format = "", .text = change_text},
    {"threshold", "threshold_percent", .format = "%g%%"},
    {"processes", "processes", .format = "%.0f"},
    {"base error", .format = "", .text = base_error_text},
    ERROR_COLUMN,
    FOLD_COLUMN,
    {0},
};
