#include "harness/verify/shrinker.h"

#include <math.h>

#include "harness/errors.h"
#include "harness/io/interrupt.h"

#define MOST_ELEMENTS_TRIED 1e8
#define REPEATED_SHARE 0.4 // the cost of an element that needs no truth of its own
#define COST_OF_A_BOOT 3e6 // in elements, where a fault costs an emulator its life

outcome shrinker_run(shrinker *s, const struct problem *problem, dataset *data) {
  struct standard fresh = standard_afresh(&s->ledger->standard);
  const bool restarts = problem->after || s->code == FAULT_HISTORY;
  if (restarts) {
    site_rest(s->ledger->kernel->site);
  }
  const outcome result = attempt(s->ledger->kernel, &fresh, problem, data, NO_WORST_CASE_WANTED);
  const bool reboots =
      (restarts || is_misconduct(result.error)) && !s->ledger->kernel->site->target->shares_memory;
  s->tries++;
  const double calls = (double)MAX(result.error ? 1 : problem->rounds + problem->timed_calls, 1);
  s->cost +=
      (double)shape_elements(&problem->extents) * calls * (problem->period ? REPEATED_SHARE : 1) +
      (reboots ? COST_OF_A_BOOT : 0);
  return result;
}

bool keep_if_failing(shrinker *s, struct problem candidate) {
  g_auto(owned_problem) owned = candidate;
  s->last_passed = false;
  if (s->tries >= MOST_TRIES || s->cost > MOST_ELEMENTS_TRIED || interrupted()) {
    return false;
  }
  g_autoptr(dataset) data = problem_inputs(&candidate);
  const outcome result = shrinker_run(s, &candidate, data);
  g_autoptr(GError) error = result.error;
  if (error && error->code == FAULT_RACE && s->code >= FAULT_UNWRITTEN) {
    s->code = FAULT_RACE; // which a kernel that is nearly always wrong shows only now
  }
  const bool alike = error && (error->code == s->code ||
                               (s->code == FAULT_RACE && s->ledger->failure_may_vary &&
                                error->code >= FAULT_SPECIAL_VALUE) ||
                               (s->code == FAULT_HISTORY && error->code >= FAULT_HISTORY));
  s->last_passed = !error;
  if (!alike || (s->code == FAULT_ACCURACY && share_of_bound(&result.culprit) < s->least_excess)) {
    return false;
  }
  problem_clear(&s->best);
  s->best = problem_copy(&candidate);
  s->culprit = result.culprit;
  return true;
}

bool try_changed(shrinker *s, size_t offset, const void *value, size_t bytes) {
  struct problem candidate = problem_copy(&s->best);
  memcpy((char *)&candidate + offset, value, bytes);
  return keep_if_failing(s, candidate);
}
