#include "harness/attempts/appraisal.h"

#include <math.h>

#include "harness/attempts/pieces.h"
#include "harness/errors.h"
#include "reference/sweep/sweep.h"

enum { MOST_DIGESTED_ELEMENTS = 4096 };

struct standard standard_for(trial_settings settings, const ulpb_claim *claim) {
  struct standard standard = {.settings = settings,
                              .claim = claim ? *claim : (ulpb_claim){.max_ulp = ULPB_NO_BOUND}};
  standard.has_own_bound = standard.claim.max_ulp >= 0;
  if (settings.max_ulp >= 0) {
    standard.claim.max_ulp = settings.max_ulp;
    standard.claim.flags &= ~ULPB_ROUNDS_DIFFERENCE;
    standard.claim.sum_depth = 0;
  } else if (!standard.has_own_bound) {
    standard.claim.max_ulp = ULPB_NO_BOUND; // it may have been NaN
  }
  return standard;
}

static void explain_violation(const dataset *data, const finding *wrong, GError **error) {
  const element_type *type = dataset_output_type(data, wrong->output);
  const int digits = type->digits > 24 ? 17 : 10;
  const double got = isnan(wrong->got) ? NAN : wrong->got; // so that it prints with no sign
  const double exact = isnan(wrong->exact) ? NAN : wrong->exact;
  if (wrong->outside) {
    const bool below = got < data->op->range.lowest;
    fail(error, FAULT_RANGE,
         "gave %.*g, which is outside the range: %s is never %s %.*g, and the answer is %.*g",
         digits, got, data->op->name, below ? "below" : "above", digits,
         below ? data->op->range.lowest : data->op->range.highest, digits, exact);
  } else if (wrong->forbidden && got != 0 && !signbit(got) == !signbit(exact) &&
             fabs(exact) < type_least_normal(type)) {
    fail(error, FAULT_SPECIAL_VALUE,
         "gave %.*g where the answer is 0: this operation flushes subnormal results", digits, got);
  } else if (isinf(wrong->ulp)) {
    fail(error, FAULT_SPECIAL_VALUE, "gave %.*g where the answer is %.*g", digits, got, digits,
         exact);
  } else if (exact == 0 && type->digits) { // where ULP are too small to mean much
    fail(error, FAULT_ACCURACY, "gave %.*g where the answer is 0, to within %.3g", digits, got,
         wrong->allowed * wrong->amplification * type_spacing(type, 0));
  } else {
    fail(error, FAULT_ACCURACY, "is off by %.4g %s where %.4g are allowed: it gave %.*g for %.*g",
         wrong->ulp, type->digits ? "ULP" : "LSB", wrong->allowed, digits, got, digits, exact);
  }
}

// A word at a time. The rotation brings the high bits down, where the product spreads them.
static uint64_t digest_of(const dataset *data, const void *const outputs[]) {
  uint64_t digest = 0;
  for (size_t i = 0; i < data->op->output_count; i++) {
    const size_t bytes = dataset_output_bytes(data, i);
    for (size_t at = 0; at < bytes; at += sizeof digest) {
      uint64_t word = 0;
      if (at + sizeof word <= bytes) {
        memcpy(&word, (const char *)outputs[i] + at, sizeof word);
      } else {
        memcpy(&word, (const char *)outputs[i] + at, bytes - at);
      }
      digest = ((digest << 23 | digest >> 41) ^ word) * 0x9e3779b97f4a7c15u;
    }
  }
  return digest;
}

static judgement judge_problem(const struct standard *standard, const struct problem *problem,
                               dataset *data, const void *const outputs[], known_errors known) {
  const judge_request request = {.claim = &standard->claim,
                                 .known_ulp = known.ulp,
                                 .known_raw_ulp = known.raw_ulp,
                                 .is_sweep = problem->is_sweep,
                                 .bound_is_imposed =
                                     !standard->has_own_bound && standard->settings.max_ulp >= 0};
  judgement verdict;
  if (problem->is_sweep && judge_run(data, &request, outputs[0], &verdict)) {
    return verdict;
  }
  if (is_judged_in_pieces(data, problem->period)) {
    return judge_in_pieces(data, problem->period, &request, outputs, standard->settings.jobs);
  }
  if (!data->estimate[0]) {
    dataset_estimate(data);
  }
  return judge_outputs(data, &request, outputs);
}

// Where lines repeat, the first of them show every choice that there is to make.
static void observe_choices(struct standard *standard, const struct problem *problem, dataset *data,
                            const void *output, GError **error) {
  g_autoptr(dataset) first = problem->period && problem->period < data->lines
                                 ? piece_of(data, 0, problem->period * data->length)
                                 : NULL;
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&standard->lock);
  size_t index = 0;
  g_autofree char *conflict =
      choices_observe(&standard->chosen, first ? first : data, &standard->claim, output, &index);
  if (conflict) {
    fail(error, FAULT_INCONSISTENT, "%s", conflict);
  }
}

outcome appraise(struct standard *standard, const struct problem *problem, dataset *data,
                 const void *const outputs[], known_errors known) {
  outcome result = {.judged = true,
                    .verdict = judge_problem(standard, problem, data, outputs, known)};
  result.digest =
      data->lines * data->length <= MOST_DIGESTED_ELEMENTS ? digest_of(data, outputs) : 0;
  if (problem->is_sweep) {
    result.steps = steps_in_run(data, &standard->claim, outputs[0]);
  }
  if (result.verdict.violation.found) {
    result.culprit = result.verdict.violation;
    explain_violation(data, &result.culprit, &result.error);
  } else if (!standard->has_own_bound && data->op->open_question) {
    observe_choices(standard, problem, data, outputs[0], &result.error);
  }
  return result;
}
