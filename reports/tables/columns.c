#include "reports/tables/columns.h"

#include <inttypes.h>
#include <math.h>

static char *claim_cell(const struct result *result) {
  return result->claim.exists ? claim_text(&result->claim, unit_of(result))
                              : g_strdup(*result->op ? "none" : "");
}

char *max_error_text(const struct result *result) { return error_text(result, result->max_ulp); }
static char *raw_error_text(const struct result *result) {
  return error_text(result, result->raw_max_ulp);
}
static char *base_error_text(const struct result *result) {
  return error_text(result, result->gate.base_max_ulp);
}

static char *outputs_text(const struct result *result) {
  GString *text = g_string_new(NULL);
  EACH_STRUCT(struct part, output, result->outputs) {
    g_string_append_printf(text, "%s%s %.4g", text->len ? ", " : "", output->output,
                           output->max_ulp);
  }
  return g_string_free(text, FALSE);
}

// "+" says that the worst element had a wider bound of its own.
static char *bound_text(const struct result *result) {
  if (result->bound == BOUND_TEXTBOOK) {
    return !isfinite(result->budget_used)
               ? g_strdup("textbook")
               : g_strdup_printf("%.3g%% of textbook", 100 * result->budget_used);
  }
  const bool varies = result->worst.allowed_ulp > result->bound_ulp;
  return isnan(result->bound_ulp)
             ? g_strdup("")
             : g_strdup_printf("%g%s%s", result->bound_ulp, varies ? "+" : "",
                               result->bound == BOUND_MAX_ULP ? " (asked)" : "");
}

// As in "72% within 0.5, 91% within 1, all within 2": the bins that add a percent, and the last.
static char *histogram_text(const struct result *result) {
  GString *text = g_string_new(NULL);
  double within = 0;
  double shown = 0;
  EACH_STRUCT(struct bin, bin, result->histogram) {
    within += (double)MAX(bin->count, 0);
    const double percent = floor(100 * within / (double)result->elements);
    if (result->elements && percent > shown && shown < 100 && isfinite(bin->at)) {
      g_autofree char *share = percent < 100 ? g_strdup_printf("%.0f%%", percent) : g_strdup("all");
      g_string_append_printf(text, "%s%s within %g", text->len ? ", " : "", share, bin->at);
      shown = percent;
    }
  }
  return g_string_free(text, FALSE);
}

static char *figures_text(const struct result *result) {
  GString *text = g_string_new(NULL);
  EACH_STRUCT(struct figure, figure, result->figures) {
    g_string_append_printf(text, "%s%s %.3f", text->len ? ", " : "", figure->name, figure->value);
  }
  return g_strdelimit(g_string_free(text, FALSE), "_", ' ');
}

static char *giga_elements(const struct result *result) {
  return number_text("%.2f", result->timing.elements_per_second * 1e-9);
}

static char *copy_share_text(const struct result *result) {
  return number_text("%.0f%%", 100 * result->timing.copy_share);
}

static char *check_text(const struct result *result) {
  return g_strdup(CHECK_NAMES[result->gate.check]);
}

static char *processes_text(const struct result *result) {
  return result->gate.processes ? g_strdup_printf("%" PRIu64, result->gate.processes)
                                : g_strdup("");
}

static char *speedup_text(const struct result *result) {
  const double speedup = result->timing.speedup;
  const double low = result->timing.speedup_low;
  const double high = result->timing.speedup_high;
  return low < high && !isnan(speedup) ? g_strdup_printf("%.2fx (%.2f to %.2f)", speedup, low, high)
                                       : number_text("%.2fx", speedup);
}

char *backend_text(const struct result *result) {
  return g_strconcat(result->backend, result->peer ? " (peer)" : "", NULL);
}

static char *verdict_text(const struct result *result) {
  const bool accepted = result->gate.accepted || is_accepted(result);
  return g_strconcat(VERDICT_NAMES[result->verdict], accepted ? " (accepted)" : "", NULL);
}

// These three are empty in the usual case, so that their columns seldom show.
static char *unusual_verdict(const struct result *result) {
  return is_pass(result) ? g_strdup("") : verdict_text(result);
}

char *unusual_execution(const struct result *result) {
  g_autofree char *text = execution_text(result);
  return g_strdup(strcmp(text, "native") == 0 ? "" : text);
}

char *unusual_threads(const struct result *result) {
  return result->threads > 1 ? g_strdup_printf("%" PRIu64, result->threads) : g_strdup("");
}

// clang-format off
#define ERROR_COLUMNS \
    {"max error", .numeric = true, .text = max_error_text}, {"by output", .role = ROLE_EXTRA, .text = outputs_text}
// clang-format on

const column LIST_COLUMNS[] = {
    KERNEL_COLUMNS,
    {"runs", .role = ROLE_SETTING, .text = execution_text},
    {"needs", .role = ROLE_SETTING, TEXT_AT(features)},
    {"claim", .text = claim_cell},
    {0},
};

const column ACCURACY_COLUMNS[] = {
    KERNEL_COLUMNS,
    {"runs", .role = ROLE_SETTING, .text = execution_text},
    PROBLEM_COLUMNS,
    {"verdict", .is_verdict = true, .text = verdict_text},
    ERROR_COLUMNS,
    {"bound", .numeric = true, .text = bound_text},
    {"before conditioning", .role = ROLE_DETAIL, .numeric = true, .text = raw_error_text},
    {"mean", .role = ROLE_EXTRA, NUMBER_AT(mean_ulp, "%.3g")},
    {"worst input", .role = ROLE_DETAIL, TEXT_AT(worst.input)},
    {"distribution", .role = ROLE_DETAIL, .text = histogram_text},
    {"also", .role = ROLE_EXTRA, .text = figures_text},
    {0},
};

const column SPEED_COLUMNS[] = {
    KERNEL_COLUMNS,
    {"runs", .role = ROLE_SETTING, .text = unusual_execution},
    PROBLEM_COLUMNS,
    {"verdict", .is_verdict = true, .text = unusual_verdict},
    {"ns/element", NUMBER_AT(timing.ns_per_element, "%.3f")},
    {"Gelement/s", .role = ROLE_DETAIL, .numeric = true, .text = giga_elements},
    {"GB/s", .role = ROLE_EXTRA, NUMBER_AT(timing.gb_per_second, "%.1f")},
    {"spread", NUMBER_AT(timing.spread_percent, "%.1f%%")},
    {"copy GB/s", .role = ROLE_DETAIL, NUMBER_AT(timing.copy_gb_per_second, "%.1f")},
    {"of copy", .role = ROLE_EXTRA, .numeric = true, .text = copy_share_text},
    ERROR_COLUMNS,
    {"speedup", .numeric = true, .text = speedup_text},
    {"over", TEXT_AT(timing.fastest_peer)},
    {0},
};

const column COUNT_COLUMNS[] = {
    KERNEL_COLUMNS,
    {"runs", .role = ROLE_SETTING, .text = execution_text},
    PROBLEM_COLUMNS,
    {"verdict", .is_verdict = true, .text = unusual_verdict},
    {"count/element", NUMBER_AT(counting.per_element, "%.3f")},
    {"of", TEXT_AT(counting.unit)},
    ERROR_COLUMNS,
    {0},
};

const column PICK_COLUMNS[] = {
    KERNEL_COLUMNS,
    {"runs", .role = ROLE_SETTING, .text = unusual_execution},
    PROBLEM_COLUMNS,
    {"verdict", .is_verdict = true, .text = unusual_verdict},
    {"budget", NUMBER_AT(budget_ulp, "%g")},
    ERROR_COLUMNS,
    {"ns/element", NUMBER_AT(timing.ns_per_element, "%.3f")},
    {"GB/s", .role = ROLE_EXTRA, NUMBER_AT(timing.gb_per_second, "%.1f")},
    {"count/element", NUMBER_AT(counting.per_element, "%.3f")},
    {"of", TEXT_AT(counting.unit)},
    {0},
};

const column GATE_COLUMNS[] = {
    {"base", .role = ROLE_SETTING, TEXT_AT(gate.base)},
    KERNEL_COLUMNS,
    {"runs", .role = ROLE_SETTING, .text = unusual_execution},
    PROBLEM_COLUMNS,
    {"check", .role = ROLE_SETTING, .text = check_text},
    {"verdict", .is_verdict = true, .text = verdict_text},
    {"change", .numeric = true, .text = change_text},
    {"threshold", NUMBER_AT(gate.threshold_percent, "%g%%")},
    {"processes", .role = ROLE_DETAIL, .numeric = true, .text = processes_text},
    {"part", TEXT_AT(gate.part)},
    {"base error", .numeric = true, .text = base_error_text},
    ERROR_COLUMNS,
    {0},
};
