#include "harness/attempts/ledger.h"

#include <math.h>

#include "harness/attempts/description.h"
#include "harness/attempts/races.h"
#include "harness/cases/case_text.h"
#include "harness/errors.h"
#include "harness/io/interrupt.h"
#include "reference/ulp.h"

struct ledger *ledger_open(trial_settings settings, const struct kernel *kernel,
                           const operation *op, struct result *result) {
  struct ledger *ledger = g_new0(struct ledger, 1);
  *ledger =
      (struct ledger){.kernel = kernel,
                      .op = op,
                      .standard = standard_for(settings, kernel ? kernel_claim(kernel) : NULL),
                      .parts = parts_new(),
                      .result = result,
                      .largest = NOTHING_KNOWN,
                      .losses = g_hash_table_new(NULL, NULL),
                      .lost = g_hash_table_new(NULL, NULL),
                      .passed = g_array_new(FALSE, TRUE, sizeof(bool)),
                      .failure_order = SIZE_MAX,
                      .stopped_at = SIZE_MAX};
  return ledger;
}

void ledger_free(struct ledger *ledger) {
  g_clear_error(&ledger->failure);
  g_clear_error(&ledger->obstacle);
  g_hash_table_unref(ledger->losses);
  g_hash_table_unref(ledger->lost);
  g_array_unref(ledger->passed);
  problem_clear(&ledger->failing);
  parts_clear(&ledger->parts);
  g_clear_pointer(&ledger->result, result_free);
  g_free(ledger);
}

static void list_values(GPtrArray *texts, const dataset_input *input) {
  for (size_t i = 0; i < input->count; i++) {
    g_autofree char *text = value_text(input->type, type_value_at(input->type, input->elements, i));
    add_text(texts, "%s", text);
  }
}

void ledger_restate_failure(struct ledger *ledger, const struct problem *problem, dataset *data,
                            outcome *result) {
  const struct problem kept = problem_copy(problem);
  problem_clear(&ledger->failing);
  ledger->failing = kept;
  ledger->symptom = symptom_of(result, data);
  g_clear_error(&ledger->failure);
  ledger->failure = g_steal_pointer(&result->error);
  struct witness *failure = &ledger->result->failure;
  describe_element(failure, problem, data, &result->culprit);
  failure->kind = fault_name(ledger->failure);
  failure->order = (int64_t)ledger->failure_order;
  const bool of_value = ledger->failure->code >= FAULT_SPECIAL_VALUE;
  failure->cause = intern(of_value ? result->culprit.cause : NULL);
  if (data && data->input[0].count <= MOST_SHOWN_VALUES && (of_value || problem->values[0])) {
    list_values(failure->values, &data->input[0]);
  }
  if (ledger->kernel) {
    struct problem replayed = *problem;
    if (ledger->failure->code == FAULT_RACE || problem->rounds) {
      replayed.rounds = rounds_to_replay(problem);
    }
    g_autofree char *replay =
        replay_command(ledger->kernel, &replayed, ledger->standard.settings.max_ulp);
    failure->replay = intern(replay);
  }
}

static void record_obstacle(struct ledger *ledger, GError *error, enum reason_code code) {
  g_clear_error(&ledger->obstacle);
  ledger->obstacle = error;
  ledger->obstacle_code = code;
}

void ledger_skip(struct ledger *ledger, enum reason_code code, const char *reason) {
  record_obstacle(ledger, g_error_new_literal(HARNESS_ERROR, ERROR_UNAVAILABLE, reason), code);
  ledger->stopped_at = 0;
}

static void record_error(struct ledger *ledger, const struct problem *problem, dataset *data,
                         outcome *result, size_t order) {
  const GError *error = result->error;
  ledger->refused += error->code == ERROR_REFUSED;
  if (is_fault(error) ? is_misconduct(error) || ledger->is_retrial : error->code != ERROR_REFUSED) {
    ledger->stopped_at = MIN(ledger->stopped_at, order);
  }
  if (is_fault(error)) {
    ledger->faults_seen |= 1u << error->code;
  }
  // On one problem, the graver fault is shown.
  if (is_fault(error) && (order < ledger->failure_order || (order == ledger->failure_order &&
                                                            error->code < ledger->failure->code))) {
    ledger->failure_order = order;
    ledger->failure_may_vary = result->has_own_threads;
    ledger_restate_failure(ledger, problem, data, result);
  } else if (!is_fault(error) && (!ledger->obstacle || ledger->obstacle_code == REASON_REFUSED)) {
    const enum reason_code code =
        error->code == ERROR_REFUSED ? REASON_REFUSED : site_reason_code(error);
    record_obstacle(ledger, g_steal_pointer(&result->error), code);
  }
}

static void record_figures(struct ledger *ledger, const struct problem *problem, dataset *data,
                           const outcome *result, size_t order) {
  const judgement *verdict = &result->verdict;
  ledger->problems++;
  statistics_merge(&ledger->statistics, &verdict->statistics);
  parts_add(&ledger->parts, problem, data, verdict);
  if (!problem->values[0]) { // each kernel's search is its own
    ledger->digest += result->digest * (2 * order + 1);
  }
  ledger->budget_used = MAX(ledger->budget_used, share_of_bound(&verdict->closest));
  double *at_length = &ledger->by_length[data->length > 1 ? g_bit_storage(data->length - 1) : 0];
  *at_length = MAX(*at_length, verdict->statistics.largest);

  const finding *worst = &verdict->worst;
  if (worst->found && (worst->ulp > ledger->largest.ulp ||
                       (worst->ulp == ledger->largest.ulp && order < ledger->worst_order))) {
    ledger->largest.ulp = worst->ulp;
    ledger->worst_order = order;
    describe_element(&ledger->result->worst, problem, data, worst);
    ledger->result->worst.order = (int64_t)order;
  }
  if (verdict->raw_worst.found) {
    ledger->largest.raw_ulp =
        MAX(ledger->largest.raw_ulp, verdict->raw_worst.ulp * verdict->raw_worst.amplification);
  }
  steps_merge(&ledger->steps, &result->steps);
  if (verdict->lost) {
    g_hash_table_add(ledger->lost, (void *)verdict->lost);
  }
  const char *cause = result->error ? NULL : verdict->largest.cause;
  if (cause) {
    const gsize before = GPOINTER_TO_SIZE(g_hash_table_lookup(ledger->losses, cause));
    g_hash_table_insert(ledger->losses, (void *)cause,
                        GSIZE_TO_POINTER(MAX(before, (gsize)MIN(verdict->largest.ulp, 1e18))));
  }
}

void ledger_record(struct ledger *ledger, const struct problem *problem, dataset *data,
                   outcome *result, size_t order) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&ledger->lock);
  if (result->judged) {
    record_figures(ledger, problem, data, result, order);
  }
  if (result->judged && !result->error && !problem->values[0]) {
    g_array_set_size(ledger->passed, MAX(ledger->passed->len, order + 1));
    g_array_index(ledger->passed, bool, order) = true;
  }
  if (result->error && interrupted()) { // the signal may have reached the runner too
    ledger->unfinished++;
  } else if (result->error) {
    record_error(ledger, problem, data, result, order);
  }
  g_clear_error(&result->error);
}

void ledger_note(struct ledger *ledger, GError *error, const struct problem *problem,
                 size_t order) {
  ledger_record(ledger, problem, NULL, &(outcome){.error = error}, order);
}

bool ledger_wants(struct ledger *ledger, size_t order) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&ledger->lock);
  const bool has_passed = order < ledger->passed->len && g_array_index(ledger->passed, bool, order);
  return order < ledger->stopped_at && !(ledger->is_retrial && has_passed);
}

finding ledger_try(struct ledger *ledger, const struct problem *problem, dataset *data,
                   size_t order) {
  if (!ledger_wants(ledger, order)) {
    return (finding){0};
  }
  g_mutex_lock(&ledger->lock);
  known_errors known = ledger->largest;
  if (order < ledger->worst_order) { // an earlier problem wins a tie, even at infinity
    known.ulp = nextafter(known.ulp - filter_margin(data->types.output), -INFINITY);
  }
  g_mutex_unlock(&ledger->lock);
  known.ulp = problem->values[0] ? -1 : known.ulp; // a search needs its best line, however good
  outcome result = attempt(ledger->kernel, &ledger->standard, problem, data, known);
  if (problem->is_sweep && ledger->sweeps_all && !problem->first_bits && result.judged) {
    const sweep_steps seams =
        steps_at_seams(ledger->kernel, problem, ledger->standard.settings.timeout);
    steps_merge(&result.steps, &seams);
  }
  ledger_record(ledger, problem, data, &result, order);
  return result.verdict.closest;
}
