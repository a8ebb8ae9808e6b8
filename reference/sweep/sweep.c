#include "reference/sweep/sweep.h"

#include <math.h>

#include "reference/bounds.h"
#include "reference/sweep/screen.h"
#include "reference/ulp.h"

enum { SHORTEST_STRETCH = 64 };

static stretch whole_of(dataset *run) {
  return (stretch){.run = run, .first_bits = first_bits_of(run), .count = run->input[0].count};
}

static stretch whole_to_fit(dataset *run) {
  stretch whole = whole_of(run);
  if (run->op->has_slow_filter) {
    borrow_samples(&whole);
  }
  return whole;
}

bool is_regular_run(const dataset *run) {
  const size_t count = run->input[0].count;
  const uint32_t *bits = run->input[0].elements;
  return operation_can_sweep(run->op, run->types) && only_f32(run->types) &&
         run->op->output_count == 1 && run->input_count == 1 && count >= SHORTEST_STRETCH &&
         count <= LONGEST_STRETCH && !(count & (count - 1)) && bits[0] % count == 0 &&
         bits[count - 1] - bits[0] == count - 1;
}

// NOLINTNEXTLINE(misc-no-recursion): each level halves the stretch
static void estimate_stretch(stretch s) {
  if (fit_polynomial(&s) || (s.count == s.run->input[0].count && fit_wave(&s))) {
    return;
  }
  if (s.count == SHORTEST_STRETCH) {
    stretch_estimate_each(&s);
    return;
  }
  const size_t half = s.count / 2;
  estimate_stretch((stretch){.run = s.run, .first_bits = s.first_bits, .count = half});
  estimate_stretch(
      (stretch){.run = s.run, .first_bits = s.first_bits + (uint32_t)half, .count = half});
}

void estimate_run(dataset *run) {
  g_free(run->estimate[0]);
  run->estimate[0] = g_new(double, run->input[0].count);
  estimate_stretch(whole_to_fit(run));
}

// Judges two elements of the run, as a problem of their own.
static judgement judge_pair(const dataset *run, const judge_request *request, const float *got,
                            const size_t indices[2]) {
  g_autoptr(dataset) pair =
      dataset_new(run->op, run->types, &run->params, &(shape){1, {2}}, 0, NULL);
  for (size_t i = 0; i < 2; i++) {
    ((uint32_t *)pair->input[0].elements)[i] = ((uint32_t *)run->input[0].elements)[indices[i]];
  }
  dataset_estimate(pair);
  const void *outputs = (const float[]){got[indices[0]], got[indices[1]]};
  judgement result = judge_outputs(pair, request, &outputs);
  finding *findings[] = {&result.worst, &result.raw_worst, &result.violation, &result.largest,
                         &result.closest};
  for (size_t i = 0; i < G_N_ELEMENTS(findings); i++) {
    findings[i]->index = indices[findings[i]->index];
  }
  return result;
}

bool is_outside_domain(const ulpb_claim *claim, uint32_t first_bits, size_t count) {
  const stretch inputs = {.first_bits = first_bits, .count = count};
  const double first = stretch_input(&inputs, 0);
  const double last = stretch_input(&inputs, count - 1);
  return (claim->flags & ULPB_BOUNDED_DOMAIN) &&
         !(fmax(first, last) >= claim->input_min && fmin(first, last) <= claim->input_max);
}

// Most floats are so tiny or so huge that neither the truth nor the output moves along a run.
static bool judge_flat(dataset *run, const judge_request *request, const float *got,
                       judgement *result) {
  if (memcmp(got, got + 1, (run->input[0].count - 1) * sizeof *got) != 0) {
    return false;
  }
  stretch whole = whole_to_fit(run);
  if (!is_level(&whole)) {
    return false;
  }
  *result = judge_pair(run, request, got, (size_t[]){0, whole.count - 1});
  error_statistics *statistics = &result->statistics;
  const bool both_judged = statistics->count == 2;
  const uint64_t times = whole.count / 2;
  statistics->count *= times;
  statistics->flushed *= times;
  statistics->sum *= (double)times;
  for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++) {
    statistics->histogram[bin] *= times;
  }
  result->outputs[0].count = statistics->count;
  result->outputs[0].sum *= (double)times;
  return both_judged;
}

static bool is_refuted_at(const stretch *whole, const polynomial *fit, size_t index) {
  const double estimate = fit ? polynomial_at(whole, fit, index) : stretch_estimates(whole)[index];
  return !are_alike(whole->run->types.output, stretch_truth(whole, index), estimate, 0x1p-40);
}

// A user's function may have a spike between the samples. Its author would put it at a round
// number.
static size_t next_suspect(const stretch *whole, size_t from) {
  return whole->run->op->has_slow_filter ? stretch_next_decimal(whole, from) : whole->count;
}

// Where the kernel is furthest from a fit, too, the fit may be what is wrong.
static bool is_refuted(const stretch *whole, const polynomial *fit, size_t worst) {
  bool refuted = is_refuted_at(whole, fit, worst);
  for (size_t i = next_suspect(whole, 0); !refuted && i < whole->count;
       i = next_suspect(whole, i + 1)) {
    refuted =
        is_refuted_at(whole, fit, i) || is_refuted_at(whole, fit, MIN(i + 1, whole->count - 1));
  }
  return refuted;
}

// The worst element stands for the rest if it fails, or is well within a bound that all have.
static bool judge_by_worst(const dataset *run, const judge_request *request, const float *got,
                           const screening *s, double least_bound, judgement *result) {
  *result = judge_pair(run, request, got, (size_t[]){s->worst, s->worst});
  error_statistics *statistics = &result->statistics;
  const bool both_judged = statistics->count == 2;
  statistics->count = s->statistics.count;
  statistics->sum = s->statistics.sum;
  memcpy(statistics->histogram, s->statistics.histogram, sizeof statistics->histogram);
  result->outputs[0].count = statistics->count;
  result->outputs[0].sum = statistics->sum;
  return both_judged &&
         (s->largest < least_bound - filter_margin(run->types.output) || result->violation.found);
}

// The usual case, in which the estimates need never be in memory.
static bool judge_by_polynomial(dataset *run, const judge_request *request, const float *got,
                                judgement *result) {
  stretch whole = whole_to_fit(run);
  polynomial fit;
  if (!find_polynomial(&whole, &fit)) {
    return false;
  }
  const screening s = screen_run(&whole, &fit, got);
  const double absolute = request->claim->max_absolute / type_spacing(run->types.output, fit.c[0]);
  return s.is_plain && !is_refuted(&whole, &fit, s.worst) &&
         judge_by_worst(run, request, got, &s, fmax(base_bound(run, request->claim), absolute),
                        result);
}

bool judge_run(dataset *run, const judge_request *request, const void *output, judgement *result) {
  if (!is_regular_run(run)) {
    return false;
  }
  const stretch whole = whole_of(run);
  const double ends[] = {stretch_input(&whole, 0), stretch_input(&whole, whole.count - 1)};
  if (is_outside_domain(request->claim, whole.first_bits, whole.count)) {
    *result = judge_pair(run, request, output, (size_t[]){0, whole.count - 1});
    return true;
  }
  const bool is_all_judged = in_domain(request->claim, ends, 2);
  if (!run->estimate[0]) {
    if ((next_suspect(&whole, 0) == whole.count && judge_flat(run, request, output, result)) ||
        (is_all_judged && judge_by_polynomial(run, request, output, result))) {
      return true;
    }
    estimate_run(run);
  }
  const screening s = screen_run(&whole, NULL, output);
  if (is_refuted(&whole, NULL, s.worst)) {
    stretch_estimate_each(&whole);
    return false;
  }
  return s.is_plain && is_all_judged &&
         judge_by_worst(run, request, output, &s, base_bound(run, request->claim), result);
}
