// Turns a ledger into a result.
#include <math.h>

#include "harness/attempts/ledger.h"
#include "harness/errors.h"

// By the filter alone, and rounded up.
static void add_point(GArray *curve, double at, double ulp) {
  const struct bin point = {
      .at = at, .max_ulp = ceil(MIN(ulp, 1e30) * 100) / 100, .count = NO_INTEGER};
  g_array_append_vals(curve, &point, ulp > 0);
}

static void put_distribution(struct ledger *ledger) {
  struct result *result = ledger->result;
  for (size_t i = 0; i < HISTOGRAM_BINS; i++) {
    const struct bin bin = {.at = HISTOGRAM_EDGES[i],
                            .max_ulp = NAN,
                            .count = (int64_t)ledger->statistics.histogram[i]};
    g_array_append_val(result->histogram, bin);
  }
  for (size_t i = 0; i < INPUT_BINS; i++) {
    add_point(result->error_by_input, statistics_input_of_bin(ledger->op, i),
              ledger->statistics.by_input[i]);
  }
  result->error_input = intern(result->error_by_input->len ? ledger->op->error_input : NULL);
  for (size_t i = 0; i < LENGTH_BINS && ledger->op->along_axis && ledger->problems > 1; i++) {
    add_point(result->error_by_length, ldexp(1, (int)i), ledger->by_length[i]);
  }
}

static void put_figures(struct ledger *ledger) {
  struct result *result = ledger->result;
  const error_statistics *statistics = &ledger->statistics;
  const struct standard *standard = &ledger->standard;
  result->max_ulp = MAX(ledger->largest.ulp, 0);
  if (ledger->largest.raw_ulp > 0) {
    result->raw_max_ulp = MAX(ledger->largest.raw_ulp, ledger->largest.ulp);
  }
  result->mean_ulp = round(statistics->sum / (double)statistics->count * 1e6) / 1e6;
  if (is_textbook(&standard->claim)) {
    result->bound = BOUND_TEXTBOOK;
    result->budget_used = ledger->budget_used;
  } else {
    result->bound = standard->settings.max_ulp >= 0 ? BOUND_MAX_ULP : BOUND_CLAIM;
    result->bound_ulp = standard->claim.max_ulp;
  }
  result->problems = ledger->problems;
  result->elements = statistics->count;
  result->flushed = statistics->flushed;
  for (size_t i = 0; i < MAX_FIGURES; i++) {
    const struct figure figure = {.name = ledger->op->figure_names[i],
                                  .value = statistics->figures[i]};
    g_array_append_vals(result->figures, &figure, figure.value > 0);
  }
  parts_report(&ledger->parts, ledger->op, result);
}

static int by_text(const void *a, const void *b) { return strcmp(a, b); }

static void put_notes(const struct ledger *ledger) {
  GPtrArray *notes = ledger->result->notes;
  for (size_t i = 0; i < MAX_QUESTIONS && ledger->standard.chosen.seen[i].question; i++) {
    g_autofree char *text = choice_text(&ledger->standard.chosen.seen[i]);
    add_text(notes, "%s", text);
  }
  if (ledger->statistics.flushed) {
    add_text(notes, "flushes subnormal results to 0");
  }
  g_autoptr(GList) causes = g_list_sort(g_hash_table_get_keys(ledger->losses), by_text);
  for (const GList *cause = causes; cause; cause = cause->next) {
    add_text(notes, "loses up to %.3g ULP within the textbook budget: %s",
             (double)GPOINTER_TO_SIZE(g_hash_table_lookup(ledger->losses, cause->data)),
             (const char *)cause->data);
  }
  g_autoptr(GList) lost = g_list_sort(g_hash_table_get_keys(ledger->lost), by_text);
  for (const GList *cause = lost; cause; cause = cause->next) {
    add_text(notes, "is wrong where the textbook formula is: %s", (const char *)cause->data);
  }
}

// Shrinking may have found a deeper kind than any problem showed.
static void put_failure_kinds(const struct ledger *ledger) {
  const unsigned faults = ledger->faults_seen | 1u << ledger->failure->code;
  for (int code = FAULT_CRASH; faults >> code; code++) {
    if (faults >> code & 1) {
      add_sorted_text(ledger->result->failure_kinds, fault_name(&(GError){.code = code}));
    }
  }
}

static void put_verdict(const struct ledger *ledger) {
  if (ledger->failure) {
    put_failure_kinds(ledger);
    conclude(ledger->result, VERDICT_FAIL, REASON_NONE, ledger->failure->message);
  } else if (ledger->unfinished) {
    conclude(ledger->result, VERDICT_INCONCLUSIVE, REASON_INTERRUPTED, "interrupted");
  } else if (ledger->obstacle &&
             (ledger->obstacle_code != REASON_REFUSED || !ledger->statistics.count)) {
    conclude(ledger->result, VERDICT_SKIP, ledger->obstacle_code, ledger->obstacle->message);
  } else if (ledger->statistics.count || g_hash_table_size(ledger->lost)) {
    conclude(ledger->result, VERDICT_PASS, REASON_NONE, NULL);
  } else {
    conclude(ledger->result, VERDICT_SKIP, REASON_NOTHING_JUDGED,
             ledger->problems ? "no element could be judged"
                              : "no problem fell to it in this shard");
  }
}

struct result *ledger_finish(struct ledger *ledger) {
  const bool audits = ledger->result->kind != KIND_BENCH;
  ledger->result->refused = ledger->refused;
  if (ledger->statistics.count) {
    put_figures(ledger);
  }
  if (ledger->statistics.count && audits) {
    put_distribution(ledger);
  }
  if (audits && !ledger->standard.has_own_bound && !ledger->failure && !ledger->unfinished) {
    put_notes(ledger);
  }
  steps_report(&ledger->steps, ledger->result);
  put_verdict(ledger);
  return g_steal_pointer(&ledger->result);
}
