// Exponentials and their sums, in double for the filter and in MPFR for the authority.
#pragma once

#include <mpfr.h>
#include <stddef.h>

// NaN wins.
double line_maximum(const double *x, size_t count);

// NaN is passed over.
double line_minimum(const double *x, size_t count);

// y = e^(x - shift), within 2^-44. Finite arguments count as at most 600 in size, so that only
// infinite ones give 0 or infinity, and a quotient of the result by any sum is still normal.
void estimate_exponentials(const double *x, double shift, double *y, size_t count);

// Within 2^-46 of the sum of the terms' sizes, at any count.
double estimate_sum(const double *terms, size_t count);

// e^(x - shift), rounded toward 0. Finite arguments count as at most 10^6 in size.
void exact_exponential(mpfr_t result, double x, double shift);

// The sum of e^(x - shift) over all elements but the one at `skipped`, which may be SIZE_MAX.
void exact_exponential_sum(mpfr_t total, const double *x, size_t count, double shift,
                           size_t skipped);

// e^(x - shift) within 2^-61, for f64 results. Finite arguments count as at most 5000 in size.
long double long_exponential(double x, double shift);
