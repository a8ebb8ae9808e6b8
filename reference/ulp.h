// The error of a result: |got - exact| over the output type's spacing at the exact value.
//
// It is 0 for NaN against NaN, and for an infinity that the exact value rounds to. It is infinite
// for any other NaN or infinity, and for a float other than 0 where the exact value is 0.
#pragma once

#include <mpfr.h>

#include "reference/types.h"

// An error measured against an estimate is this close to the true one, in ULP, unless the estimate
// is on the wrong side of a power of two.
static inline double filter_margin(const element_type *type) {
  return type->digits > 24 ? 0x1p-5 : 0x1p-16;
}

// How far an estimate alone, with no residual, may be from the true value, in ULP.
static inline double filter_doubt(const element_type *type) {
  return type->digits > 24 ? 2 : filter_margin(type);
}

double ulp_error(const element_type *type, double got, const mpfr_t exact);

// The same against estimates, many at once; `residuals` may be NULL. Returns the largest.
double ulp_screen(const element_type *type, const double *got, const double *estimates,
                  const float *residuals, double *errors, size_t count);

// Whether the exact value may lie in the binade below its estimate, where errors count double.
static inline bool ulp_binade_is_doubtful(double estimate) {
  return (bits_of_double(estimate) & 0x000ffffffffffc00) == 0;
}
