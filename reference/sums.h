// Sums over a line: in double for the filter, and in MPFR for the authority.
#pragma once

#include <mpfr.h>
#include <stddef.h>

// Within 2^-46 of the sum of the terms' sizes, at any count.
double estimate_sum(const double *terms, size_t count);

// Exact, if `total` has the bits for it.
void exact_sum(mpfr_t total, const double *terms, size_t count);

// The sum of e^(x - shift) over all elements but the one at `skipped`, which may be SIZE_MAX.
// Within 2^-80 of itself, and exact if every x is `shift` or -inf.
void exact_exponential_sum(mpfr_t total, const double *x, size_t count, double shift,
                           size_t skipped);

// An unevaluated sum, high + low.
typedef struct {
  double high, low;
} double_double;

// Knuth's two-sum.
static inline double_double exact_addition(double a, double b) {
  const double high = a + b;
  const double b_part = high - a;
  return (double_double){high, (a - (high - b_part)) + (b - b_part)};
}
