#include "harness/verify/shrinker.h"

#include <math.h>

#include "harness/errors.h"
#include "harness/io/interrupt.h"

#define MOST_ELEMENTS_TRIED 1e8
#define COST_OF_A_BOOT 3e6 // in elements, where a fault costs an emulator its life

outcome shrinker_run(shrinker *s, const problem *which, dataset *data) {
  standard fresh = standard_for(s->book->given, kernel_claim(s->book->subject));
  const bool restarts = which->after || s->code == FAULT_HISTORY;
  if (restarts) {
    site_rest(s->book->subject->place);
  }
  dataset_estimate(data);
  const outcome result =
      attempt(s->book->subject, &fresh, which, data, (known_errors){INFINITY, INFINITY});
  const bool reboots =
      (restarts || is_misconduct(result.error)) && !s->book->subject->place->where->shares_memory;
  s->tries++;
  s->cost += (double)shape_elements(&which->extents) + (reboots ? COST_OF_A_BOOT : 0);
  return result;
}

bool keep_if_failing(shrinker *s, problem candidate) {
  g_auto(problem) owned = candidate;
  s->last_passed = false;
  if (s->tries >= MOST_TRIES || s->cost > MOST_ELEMENTS_TRIED || interrupted()) {
    return false;
  }
  g_autoptr(dataset) data = problem_inputs(&candidate);
  const outcome result = shrinker_run(s, &candidate, data);
  g_autoptr(GError) error = result.error;
  const bool alike = error && (error->code == s->code ||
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
  problem candidate = problem_copy(&s->best);
  memcpy((char *)&candidate + offset, value, bytes);
  return keep_if_failing(s, candidate);
}
