#include "harness/attempts/attempt.h"

#include <math.h>

#include "harness/attempts/races.h"
#include "harness/attempts/timed_calls.h"
#include "harness/errors.h"

enum { MOST_TWICE_CALLED_ELEMENTS = 1 << 14 }; // for a kernel that over-reads its output

static gboolean call_again(stage *s, filler contents, GError **error) {
  return stage_set_again(s, contents, error) && stage_call(s, error);
}

// Calls onto other earlier contents. If the bits change, a third call like the first tells why.
static void check_repetition(stage *s, const finding *culprit, GError **error) {
  const filler contents = s->placement.contents;
  const bool as_before = culprit->found && stage_left_unwritten(s, culprit->output, culprit->index);
  g_autoptr(GBytes) first = stage_copy_outputs(s);
  if (!call_again(s, contents == FILLER_ZERO ? FILLER_LOW : FILLER_ZERO, error) ||
      stage_has_outputs(s, first)) {
    return;
  }
  // Adding to a huge filler leaves it as it was, so only a second filler tells the two apart.
  if (as_before && stage_left_unwritten(s, culprit->output, culprit->index)) {
    fail(error, FAULT_UNWRITTEN, "left an output unwritten");
  } else if (!call_again(s, contents, error)) {
    return;
  } else if (stage_has_outputs(s, first)) {
    fail(error, FAULT_EARLIER_CONTENTS,
         "gives a result that depends on what its output%s held before",
         s->regions[WIRE_SCRATCH_SLOT].bytes && !as_before ? " or scratch" : "");
  } else if (!stage_is_concurrent(s)) {
    fail(error, FAULT_HISTORY,
         "gives different results for the same input, so they depend on earlier calls");
  }
}

// A kernel that reads past its output may store the same bytes back, which no filler can show.
static void check_overread_is_no_write(stage *s, GError **error) {
  if (s->kernel->row->claim.output_overread && !s->placement.at_start &&
      shape_elements(&s->data->extents) <= MOST_TWICE_CALLED_ELEMENTS) {
    s->forbids_only_writes = true;
    call_again(s, s->placement.contents, error);
  }
}

static void replace_error(outcome *result, GError *deeper) {
  if (deeper) {
    g_clear_error(&result->error);
    result->error = deeper;
  }
}

static void judge_call(stage *s, struct standard *standard, const struct problem *problem,
                       known_errors known, outcome *result) {
  *result = appraise(standard, problem, s->data, s->outputs, known);
  // Threads may add in any order, so their bits prove nothing: each result is judged instead.
  if (stage_is_concurrent(s)) {
    look_for_race(s, standard, problem, known, result);
  }
  const bool compares = result->error ? result->culprit.found && result->error->code > FAULT_RACE
                                      : problem->twice && !stage_is_concurrent(s);
  GError *deeper = NULL;
  if (compares && !s->kernel->client) { // which never sees the earlier contents
    check_repetition(s, &result->culprit, &deeper);
  }
  if (!deeper && !result->error && problem->timed_calls) {
    judge_timed_calls(s, standard, problem, &deeper);
  }
  if (!deeper && !result->error) {
    check_overread_is_no_write(s, &deeper);
  }
  replace_error(result, deeper);
}

// Only misconduct counts here: the call is to leave its mark on what the kernel keeps.
static gboolean call_prior(stage *s, const struct kernel *kernel, struct session *session,
                           const struct problem *problem, int timeout, GError **error) {
  struct problem prior = {.op = problem->op,
                          .types = problem->types,
                          .params = problem->params,
                          .extents = problem->extents,
                          .axis = problem->axis,
                          .placement = problem->placement,
                          .seed = problem->seed + 1,
                          .source = problem->op->patterns,
                          .period = problem->period};
  memcpy(prior.broadcast, problem->broadcast, sizeof prior.broadcast);
  for (size_t d = 0; problem->prior == PRIOR_RESHAPED && d < prior.extents.rank; d++) {
    prior.extents.extent[d] = problem->extents.extent[prior.extents.rank - 1 - d];
  }
  g_autoptr(dataset) data = problem_inputs(&prior);
  GError *fault = NULL;
  if (stage_set(s, kernel, session, data, problem->placement, timeout, &fault)) {
    stage_call(s, &fault);
  }
  if (fault && (is_misconduct(fault) || !session->channel)) {
    g_propagate_error(error, fault);
    return FALSE;
  }
  g_clear_error(&fault);
  return TRUE;
}

static outcome attempt_once(const struct kernel *kernel, struct standard *standard,
                            const struct problem *problem, dataset *data, known_errors known) {
  outcome result = {0};
  if (kernel->site->loading_changes_mode) {
    fail(&result.error, FAULT_FLOAT_MODE,
         "changes the floating-point mode just by being loaded, as a library linked with "
         "-ffast-math does");
    return result;
  }
  struct session *session =
      (problem->period ? site_borrow_large : site_borrow)(kernel->site, &result.error);
  if (!session) {
    return result;
  }
  g_auto(stage) s = {0};
  const int timeout = standard->settings.timeout;
  if ((!problem->prior || call_prior(&s, kernel, session, problem, timeout, &result.error)) &&
      stage_set(&s, kernel, session, data, problem->placement, timeout, &result.error) &&
      call_in_round(&s, problem, 0, &result.error)) {
    judge_call(&s, standard, problem, known, &result);
  }
  result.overrun = s.overrun;
  result.has_own_threads = s.session->has_own_threads;
  if (is_misconduct(result.error)) {
    session_close(s.session); // it may have damaged what the next kernel needs
  } else {
    (problem->period ? site_give_back_large : site_give_back)(kernel->site, s.session);
  }
  return result;
}

// A call on four rows of `problem->after` elements. False if the kernel misbehaved, which leaves no
// process to remember it.
static bool call_before(const struct kernel *kernel, struct standard *standard,
                        const struct problem *problem, const pattern *source) {
  const struct problem before = {.op = problem->op,
                                 .types = problem->types,
                                 .params = problem->params,
                                 .extents = {2, {4, problem->after}},
                                 .axis = 1,
                                 .source = source,
                                 .seed = problem->seed + 1};
  g_autoptr(dataset) data = problem_inputs(&before);
  g_autoptr(GError) error =
      attempt_once(kernel, standard, &before, data, NO_WORST_CASE_WANTED).error;
  return !is_misconduct(error);
}

outcome attempt(const struct kernel *kernel, struct standard *standard,
                const struct problem *problem, dataset *data, known_errors known) {
  // Every pattern leaves its mark on what the kernel keeps; a plain one leaves the last.
  bool goes_on = problem->after;
  for (size_t i = pattern_count(problem->op->patterns); goes_on && i--;) {
    goes_on = call_before(kernel, standard, problem, &problem->op->patterns[i]);
  }
  return attempt_once(kernel, standard, problem, data, known);
}
