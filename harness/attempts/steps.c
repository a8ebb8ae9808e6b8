#include "harness/attempts/steps.h"

#include <math.h>

#include "harness/attempts/stage.h"
#include "reference/judge_inputs.h"
#include "reference/vectorised.h"
#include "reports/backward_steps.h"

enum { BLOCK = 512 }; // pairs of neighbours

void steps_merge(sweep_steps *total, const sweep_steps *more) {
  if (!more->count) {
    return;
  }
  total->first = total->count ? MIN(total->first, more->first) : more->first;
  if (!total->count || more->largest_ulp > total->largest_ulp ||
      (more->largest_ulp == total->largest_ulp && more->largest < total->largest)) {
    total->largest = more->largest;
    total->largest_ulp = more->largest_ulp;
  }
  total->count += more->count;
}

// Of `count` elements from `first` on, compares each `stride`th with the next.
static void add_steps(sweep_steps *total, const dataset *data, const ulpb_claim *claim,
                      const void *output, size_t first, size_t count, size_t stride) {
  const type_pair types = data->types;
  double x[BLOCK + 1];
  double y[BLOCK + 1];
  types.input->decode((const char *)data->input[0].elements + first * types.input->bytes, x, count);
  types.output->decode((const char *)output + first * types.output->bytes, y, count);
  for (size_t i = 0; i + 1 < count; i += stride) {
    const double fall = (y[i] - y[i + 1]) * data->op->direction * (x[i] < x[i + 1] ? 1 : -1);
    if (fall > 0 && isfinite(fall) && !isnan(x[i] + x[i + 1]) && in_domain(claim, x + i, 2)) {
      const double lower = MIN(x[i], x[i + 1]);
      const double ulp = fall / type_spacing(types.output, MIN(fabs(y[i]), fabs(y[i + 1])));
      steps_merge(total,
                  &(sweep_steps){.count = 1, .first = lower, .largest = lower, .largest_ulp = ulp});
    }
  }
}

VECTORISED static bool any_is_less(const float *a, const float *b, size_t count) {
  int32_t found = 0;
  for (size_t i = 0; i < count; i++) {
    found |= -(a[i] < b[i]);
  }
  return found;
}

sweep_steps steps_in_run(const dataset *run, const ulpb_claim *claim, const void *output) {
  sweep_steps steps = {0};
  const size_t count = run->op->direction ? run->input[0].count : 0;
  if (count < 2) {
    return steps;
  }
  const bool is_f32 = run->types.output->code == ULPB_F32;
  const bool inputs_fall = signbit(type_value_at(run->types.input, run->input[0].elements, 0));
  const bool must_fall = inputs_fall == (run->op->direction == INCREASING);
  for (size_t first = 0; first + 1 < count; first += BLOCK) {
    const size_t length = MIN(BLOCK + 1, count - first);
    const float *y = is_f32 ? (const float *)output + first : NULL;
    if (!y || any_is_less(y + !must_fall, y + must_fall, length - 1)) {
      add_steps(&steps, run, claim, output, first, length, 1);
    }
  }
  return steps;
}

// Pair i is the last input of run `first_run` + i, and the first of the next. Where the sign
// changes, one of them is NaN.
static void fill_seams(dataset *pairs, uint64_t first_run) {
  const size_t count = pairs->input[0].count;
  uint32_t *bits = pairs->input[0].elements;
  for (size_t i = 0; i < count; i++) {
    bits[i] = (uint32_t)((first_run + i / 2 + 1) * count - 1 + i % 2);
  }
}

sweep_steps steps_at_seams(const struct kernel *kernel, const struct problem *run, int timeout) {
  sweep_steps steps = {0};
  const bool has_seams = run->op->direction && run->types.input->bytes == sizeof(uint32_t);
  struct session *session = has_seams ? site_borrow(kernel->site, NULL) : NULL;
  if (!session) {
    return steps;
  }
  g_autoptr(dataset) pairs = problem_empty_dataset(run);
  const size_t count = pairs->input[0].count;
  g_auto(stage) s = {0};
  for (uint64_t first_run = 0; first_run * count <= UINT32_MAX; first_run += count / 2) {
    fill_seams(pairs, first_run);
    if (!stage_set(&s, kernel, session, pairs, run->placement, timeout, NULL) ||
        !stage_call(&s, NULL)) {
      session_close(session); // the sweep has the same inputs, and reports what they do
      return steps;
    }
    for (size_t first = 0; first < count; first += BLOCK) {
      add_steps(&steps, pairs, &kernel->row->claim, s.outputs[0], first, MIN(BLOCK, count - first),
                2);
    }
  }
  site_give_back(kernel->site, session);
  return steps;
}

void steps_report(const sweep_steps *steps, struct result *result) {
  if (steps->count) {
    backward_steps_add(result,
                       &(struct backward_steps){.count = steps->count,
                                                .first = intern_format("%a", steps->first),
                                                .largest = intern_format("%a", steps->largest),
                                                .largest_ulp = steps->largest_ulp});
  }
}
