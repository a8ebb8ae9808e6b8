#include "harness/attempts/attempt.h"

#include <math.h>

#include "harness/attempts/stage.h"
#include "harness/errors.h"
#include "reference/flat_run.h"

enum { MOST_DIGESTED_ELEMENTS = 4096 };

standard standard_for(const options *given, const ulpb_claim *claim) {
  standard held_to = {.bound = claim ? *claim : (ulpb_claim){.max_ulp = ULPB_NO_BOUND},
                      .timeout = given->timeout};
  if (given->max_ulp >= 0) {
    held_to.bound.max_ulp = given->max_ulp;
    held_to.bound.flags &= ~ULPB_ROUNDS_DIFFERENCE;
    held_to.bound.sum_depth = 0;
  }
  held_to.is_textbook = !(held_to.bound.max_ulp >= 0);
  return held_to;
}

static void explain_violation(const element_type *type, const finding *wrong, GError **error) {
  const int digits = type->digits > 24 ? 17 : 10;
  const double got = isnan(wrong->got) ? NAN : wrong->got; // so that it prints with no sign
  const double exact = isnan(wrong->exact) ? NAN : wrong->exact;
  if (isinf(wrong->ulp)) {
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

static uint64_t digest_of(const dataset *data, const void *const outputs[]) {
  uint64_t digest = 0;
  for (size_t i = 0; i < data->op->output_count; i++) {
    g_autoptr(GBytes) bytes =
        g_bytes_new_static(outputs[i], dataset_output_count(data, i) * data->types.output->bytes);
    digest = digest << 32 | g_bytes_hash(bytes);
  }
  return digest;
}

outcome appraise(standard *held_to, const problem *which, dataset *data,
                 const void *const outputs[], known_errors known) {
  const judge_request request = {held_to->is_textbook ? NULL : &held_to->bound, known.ulp,
                                 known.raw_ulp, which->is_sweep};
  outcome result = {.judged = true};
  if (!which->is_sweep || !judge_flat_run(data, &request, outputs[0], &result.verdict)) {
    if (!data->estimate[0]) {
      dataset_estimate(data);
    }
    result.verdict = judge_outputs(data, &request, outputs);
  }
  result.digest =
      data->lines * data->length <= MOST_DIGESTED_ELEMENTS ? digest_of(data, outputs) : 0;
  if (result.verdict.violation.found) {
    result.culprit = result.verdict.violation;
    explain_violation(data->types.output, &result.culprit, &result.error);
  } else if (held_to->is_textbook) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&held_to->lock);
    size_t index = 0;
    g_autofree char *conflict = conventions_observe(&held_to->chosen, data, outputs[0], &index);
    if (conflict) {
      fail(&result.error, FAULT_INCONSISTENT, "%s", conflict);
    }
  }
  return result;
}

static GBytes *copy_outputs(const stage *s) {
  GByteArray *all = g_byte_array_new();
  for (size_t i = 0; i < s->data->op->output_count; i++) {
    g_byte_array_append(all, s->outputs[i],
                        dataset_output_count(s->data, i) * s->data->types.output->bytes);
  }
  return g_byte_array_free_to_bytes(all);
}

static GBytes *call_again(stage *s, GError **error) {
  return stage_set_again(s, error) && stage_call(s, error) ? copy_outputs(s) : NULL;
}

// Calls onto other earlier contents. If the bits change, a third call like the first tells why.
static void check_repetition(stage *s, GError **error) {
  g_autoptr(GBytes) first = copy_outputs(s);
  g_autoptr(GBytes) second = call_again(s, error);
  if (!second || g_bytes_equal(first, second)) {
    return;
  }
  g_autoptr(GBytes) third = call_again(s, error);
  if (third && g_bytes_equal(first, third)) {
    fail(error, FAULT_EARLIER_CONTENTS,
         "gives a result that depends on what its output or scratch held before");
  } else if (third) {
    fail(error, FAULT_HISTORY,
         "gives different results for the same input, so they depend on earlier calls");
  }
}

static void judge_call(stage *s, standard *held_to, const problem *which, known_errors known,
                       outcome *result) {
  *result = appraise(held_to, which, s->data, s->outputs, known);
  const finding *culprit = &result->culprit;
  GError *deeper = NULL;
  if (culprit->found && stage_left_unwritten(s, culprit->output, culprit->index)) {
    // Adding to the huge filler leaves it as it was, so only a second filler tells the two apart.
    if (stage_set_again(s, &deeper) && stage_call(s, &deeper)) {
      const bool unwritten = stage_left_unwritten(s, culprit->output, culprit->index);
      fail(&deeper, unwritten ? FAULT_UNWRITTEN : FAULT_EARLIER_CONTENTS,
           unwritten ? "left an output unwritten"
                     : "gives a result that depends on what its output held before");
    }
  } else if (culprit->found || (which->twice && !result->error)) {
    check_repetition(s, &deeper);
  }
  if (deeper) {
    g_clear_error(&result->error);
    result->error = deeper;
  }
}

static outcome attempt_once(const kernel *subject, standard *held_to, const problem *which,
                            dataset *data, known_errors known) {
  outcome result = {0};
  if (subject->place->loading_changes_mode) {
    fail(&result.error, FAULT_FLOAT_MODE,
         "changes the floating-point mode just by being loaded, as a library linked with "
         "-ffast-math does");
    return result;
  }
  g_auto(stage) s = {0};
  session *runner = site_borrow(subject->place, &result.error);
  if (runner &&
      stage_set(&s, subject, runner, data, which->where, held_to->timeout, &result.error) &&
      stage_call(&s, &result.error)) {
    judge_call(&s, held_to, which, known, &result);
  }
  if (runner && is_misconduct(result.error)) {
    session_close(runner); // it may have damaged what the next kernel needs
  } else if (runner) {
    site_give_back(subject->place, runner);
  }
  return result;
}

// False if the kernel misbehaved, which leaves no process to remember the call.
static bool call_before(const kernel *subject, standard *held_to, const problem *which,
                        const pattern *source) {
  const problem before = {
      which->op, which->types,     which->params,          {2, {4, which->after}},
      1,         .source = source, .seed = which->seed + 1};
  g_autoptr(dataset) data = problem_inputs(&before);
  g_autoptr(GError) error =
      attempt_once(subject, held_to, &before, data, (known_errors){INFINITY, INFINITY}).error;
  return !is_misconduct(error);
}

outcome attempt(const kernel *subject, standard *held_to, const problem *which, dataset *data,
                known_errors known) {
  // Every pattern leaves its mark on what the kernel keeps; a plain one leaves the last.
  bool goes_on = which->after;
  for (size_t i = pattern_count(which->op->patterns); goes_on && i--;) {
    goes_on = call_before(subject, held_to, which, &which->op->patterns[i]);
  }
  return attempt_once(subject, held_to, which, data, known);
}
