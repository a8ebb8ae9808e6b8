#include "reference/sweep/sweep.h"

#include <float.h>
#include <math.h>

#include "reference/bounds.h"
#include "reference/sweep/fits.h"
#include "reference/ulp.h"
#include "reference/vectorised.h"

enum { SHORTEST_STRETCH = 64, BLOCK = 1024 };

// The quick screen holds for errors below this, since the truth then is not 0.
#define LARGEST_PLAIN_ERROR 0x1p20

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

static bool is_outside_domain(const ulpb_claim *claim, double first, double last) {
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

// The errors in ULP, where the results are normal numbers. Returns the largest; NaN wins.
VECTORISED static double plain_errors(const float *restrict got, const double *restrict estimates,
                                      double *restrict errors, size_t count) {
  const uint64_t exponent = 0x7ff0000000000000;
  int64_t largest = 0; // doubles that are not negative sort as their bits do
#pragma omp simd reduction(max : largest)
  for (size_t i = 0; i < count; i++) {
    const double binade = double_of_bits(bits_of_double(estimates[i]) & exponent);
    const double per_ulp =
        double_of_bits(exponent + (22ULL << 52) - bits_of_double(MAX(binade, 0x1p-126)));
    errors[i] = fabs((got[i] - estimates[i]) * per_ulp);
    largest = MAX(largest, (int64_t)bits_of_double(errors[i]));
  }
  return double_of_bits((uint64_t)largest);
}

// An integer that sorts as the float does, with NaN beyond the infinities.
static inline int32_t rank_of(float value) {
  int32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits < 0 ? bits ^ INT32_MAX : bits;
}

VECTORISED static bool are_normal_within(const float *got, size_t count, float low, float high) {
  int32_t lowest = INT32_MAX;
  int32_t highest = INT32_MIN;
  int32_t least_size = INT32_MAX;
#pragma omp simd reduction(min : lowest, least_size) reduction(max : highest)
  for (size_t i = 0; i < count; i++) {
    lowest = MIN(lowest, rank_of(got[i]));
    highest = MAX(highest, rank_of(got[i]));
    least_size = MIN(least_size, rank_of(fabsf(got[i])));
  }
  return lowest >= rank_of(low) && highest <= rank_of(high) && least_size >= rank_of(FLT_MIN);
}

typedef struct {
  error_statistics statistics; // if it is plain
  size_t worst;
  double largest;
  bool is_plain; // no element needs any of the judge's special rules
} screening;

static screening screen(const dataset *run, const float *got) {
  const size_t count = run->input[0].count;
  const size_t length = MIN(count, BLOCK);
  const value_range range = run->op->range;
  const bool has_range = range.lowest < range.highest;
  screening s = {.is_plain =
                     are_normal_within(got, count, has_range ? (float)range.lowest : -FLT_MAX,
                                       has_range ? (float)range.highest : FLT_MAX)};
  double errors[BLOCK];
  for (size_t start = 0; start < count; start += length) {
    const double largest = plain_errors(got + start, run->estimate[0] + start, errors, length);
    if (bits_of_double(largest) > bits_of_double(s.largest)) {
      s.largest = largest;
      s.worst = start;
    }
    s.is_plain &= largest < LARGEST_PLAIN_ERROR;
    if (s.is_plain) {
      statistics_count(&s.statistics, errors, length, largest);
    }
  }
  plain_errors(got + s.worst, run->estimate[0] + s.worst, errors, length);
  size_t within = 0;
  while (within + 1 < length && bits_of_double(errors[within]) != bits_of_double(s.largest)) {
    within++;
  }
  s.worst += within;
  return s;
}

static bool is_refuted_at(const stretch *whole, size_t index) {
  return !are_alike(whole->run->types.output, stretch_truth(whole, index),
                    stretch_estimates(whole)[index], 0x1p-40);
}

// A user's function may have a spike between the samples. Its author would put it at a round
// number.
static size_t next_suspect(const stretch *whole, size_t from) {
  return whole->run->op->has_slow_filter ? stretch_next_decimal(whole, from) : whole->count;
}

// Where the kernel is furthest from a fit, too, the fit may be what is wrong.
static bool is_refuted(const stretch *whole, size_t worst) {
  bool refuted = is_refuted_at(whole, worst);
  for (size_t i = next_suspect(whole, 0); !refuted && i < whole->count;
       i = next_suspect(whole, i + 1)) {
    refuted = is_refuted_at(whole, i) || is_refuted_at(whole, MIN(i + 1, whole->count - 1));
  }
  return refuted;
}

// No bound is below the base, so the worst element stands for the rest if it is well within that,
// or if it fails.
static bool judge_by_worst(const dataset *run, const judge_request *request, const float *got,
                           const screening *s, judgement *result) {
  *result = judge_pair(run, request, got, (size_t[]){s->worst, s->worst});
  error_statistics *statistics = &result->statistics;
  const bool both_judged = statistics->count == 2;
  statistics->count = s->statistics.count;
  statistics->sum = s->statistics.sum;
  memcpy(statistics->histogram, s->statistics.histogram, sizeof statistics->histogram);
  result->outputs[0].count = statistics->count;
  result->outputs[0].sum = statistics->sum;
  const double bound = base_bound(run, request->claim) - filter_margin(run->types.output);
  return both_judged && (s->largest < bound || result->violation.found);
}

bool judge_run(dataset *run, const judge_request *request, const void *output, judgement *result) {
  if (!is_regular_run(run)) {
    return false;
  }
  const stretch whole = whole_of(run);
  const double ends[] = {stretch_input(&whole, 0), stretch_input(&whole, whole.count - 1)};
  if (is_outside_domain(request->claim, ends[0], ends[1])) {
    *result = judge_pair(run, request, output, (size_t[]){0, whole.count - 1});
    return true;
  }
  if (!run->estimate[0]) {
    if (next_suspect(&whole, 0) == whole.count && judge_flat(run, request, output, result)) {
      return true;
    }
    estimate_run(run);
  }
  const screening s = screen(run, output);
  if (is_refuted(&whole, s.worst)) {
    stretch_estimate_each(&whole);
    return false;
  }
  return s.is_plain && in_domain(request->claim, ends, 2) &&
         judge_by_worst(run, request, output, &s, result);
}
