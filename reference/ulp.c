#include "reference/ulp.h"

#include <glib.h>
#include <math.h>

// The least value that rounds to infinity.
static double overflow_threshold(const element_type *type) {
  return ldexp(2 - ldexp(1, -type->digits), type->max_exponent);
}

double ulp_error(const element_type *type, double got, const mpfr_t exact) {
  if (isnan(got) || mpfr_nan_p(exact)) {
    return isnan(got) && mpfr_nan_p(exact) ? 0 : INFINITY;
  }
  if (isinf(got)) {
    const int side = mpfr_cmp_d(exact, copysign(overflow_threshold(type), got));
    return (got > 0 ? side >= 0 : side <= 0) ? 0 : INFINITY;
  }
  if (!mpfr_regular_p(exact)) {
    return got == 0 && mpfr_zero_p(exact) ? 0 : INFINITY;
  }
  MPFR_DECL_INIT(error, 64);
  mpfr_sub_d(error, exact, got, MPFR_RNDN);
  const long binade = MAX(mpfr_get_exp(exact) - 1, type->min_exponent);
  mpfr_mul_2si(error, error, type->digits - 1 - binade, MPFR_RNDN);
  return fabs(mpfr_get_d(error, MPFR_RNDN));
}

VECTORISED static double screen(const element_type *type, const double *restrict got,
                                const double *restrict estimates, double *restrict errors,
                                size_t count) {
  const double least_normal = ldexp(1, type->min_exponent);
  const double overflow = overflow_threshold(type);
  const uint64_t unit = (uint64_t)(2 * 1023 + type->digits - 1) << 52;
  int64_t largest = 0; // doubles that are not negative sort as their bits do
#pragma omp simd reduction(max : largest)
  for (size_t i = 0; i < count; i++) {
    const double size = fabs(estimates[i]);
    const uint64_t binade = bits_of_double(MAX(size, least_normal)) & 0x7ff0000000000000;
    const double distance = fabs(got[i] - estimates[i]) * double_of_bits(unit - binade);
    const double rounded = size >= overflow ? estimates[i] * INFINITY : estimates[i];
    const bool right = (got[i] == rounded) | (isnan(got[i]) & isnan(estimates[i]));
    const double wrong = ((distance < INFINITY) & (size > 0)) ? distance : INFINITY;
    errors[i] = right ? 0 : wrong;
    largest = MAX(largest, (int64_t)bits_of_double(errors[i]));
  }
  return double_of_bits((uint64_t)largest);
}

double ulp_screen(const element_type *type, const double *got, const double *estimates,
                  double *errors, size_t count) {
  return screen(type, got, estimates, errors, count);
}
