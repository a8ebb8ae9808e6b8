#include "reference/sweep/screen.h"

#include <float.h>

#include "reference/vectorised.h"

enum { BLOCK = 1024 };

// A normal result with an error below this is not one whose truth is 0.
#define LARGEST_PLAIN_ERROR 0x1p20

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

static double block_errors(const stretch *whole, const polynomial *fit, const float *got,
                           size_t first, size_t count, double *errors) {
  return fit ? polynomial_errors(whole, fit, got, first, count, errors)
             : plain_errors(got + first, stretch_estimates(whole) + first, errors, count);
}

static bool are_plain_results(const stretch *whole, const float *got) {
  const value_range range = whole->run->op->range;
  const bool has_range = range.lowest < range.highest;
  return are_normal_within(got, whole->count, has_range ? (float)range.lowest : -FLT_MAX,
                           has_range ? (float)range.highest : FLT_MAX);
}

screening screen_run(const stretch *whole, const polynomial *fit, const float *got) {
  const size_t length = MIN(whole->count, BLOCK);
  screening s = {.is_plain = are_plain_results(whole, got)};
  if (fit && !s.is_plain) {
    return s;
  }
  double errors[BLOCK];
  for (size_t first = 0; first < whole->count; first += length) {
    const double largest = block_errors(whole, fit, got, first, length, errors);
    if (bits_of_double(largest) > bits_of_double(s.largest)) {
      s.largest = largest;
      s.worst = first;
    }
    s.is_plain &= largest < LARGEST_PLAIN_ERROR;
    if (s.is_plain) {
      statistics_count(&s.statistics, errors, length, largest);
    }
  }
  block_errors(whole, fit, got, s.worst, length, errors);
  size_t within = 0;
  while (within + 1 < length && bits_of_double(errors[within]) != bits_of_double(s.largest)) {
    within++;
  }
  s.worst += within;
  return s;
}
