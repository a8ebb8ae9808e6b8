// The C library's functions of one value, but for exp.
#include "reference/operations/unary.h"

static double rsqrt_double(double x) { return 1 / sqrt(x); }
static long double rsqrt_long(long double x) { return 1 / sqrtl(x); }

// IEEE 754 has -inf for -0, where MPFR has +inf.
static int rsqrt_mpfr(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
  return mpfr_zero_p(x) ? mpfr_ui_div(y, 1, x, rounding) : mpfr_rec_sqrt(y, x, rounding);
}

static double reciprocal_double(double x) { return 1 / x; }
static long double reciprocal_long(long double x) { return 1 / x; }
static int reciprocal_mpfr(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
  return mpfr_ui_div(y, 1, x, rounding);
}

#define DEFINE_AS_IN_C(op, ...) DEFINE_UNARY_OPERATION(op, op, op##l, mpfr_##op, __VA_ARGS__)
#define RISING .direction = INCREASING
#define FALLING .direction = DECREASING
#define OF_POSITIVES .timing_patterns = TIMED_ON_POSITIVES
#define OF_UNIT_INTERVAL .timing_patterns = TIMED_ON_UNIT_INTERVAL

// cbrt and erfc get more than 4 ULP, which glibc's own f64 forms need.
// clang-format off
DEFINE_AS_IN_C(exp2, RISING, .range = {0, INFINITY})
DEFINE_AS_IN_C(exp10, RISING, .range = {0, INFINITY})
DEFINE_AS_IN_C(expm1, RISING, .range = {-1, INFINITY})
DEFINE_AS_IN_C(log, RISING, OF_POSITIVES)
DEFINE_AS_IN_C(log2, RISING, OF_POSITIVES)
DEFINE_AS_IN_C(log10, RISING, OF_POSITIVES)
DEFINE_AS_IN_C(log1p, RISING, OF_POSITIVES)
DEFINE_AS_IN_C(sqrt, RISING, OF_POSITIVES, .range = {0, INFINITY})
DEFINE_AS_IN_C(cbrt, RISING, .textbook_ulp = 5)
DEFINE_AS_IN_C(sin, .range = {-1, 1})
DEFINE_AS_IN_C(cos, .range = {-1, 1})
DEFINE_AS_IN_C(tan, .direction = NOT_MONOTONIC)
DEFINE_AS_IN_C(asin, RISING, OF_UNIT_INTERVAL, .range = {-M_PI_2, M_PI_2})
DEFINE_AS_IN_C(acos, FALLING, OF_UNIT_INTERVAL, .range = {0, M_PI})
DEFINE_AS_IN_C(atan, RISING, .range = {-M_PI_2, M_PI_2})
DEFINE_AS_IN_C(sinh, RISING)
DEFINE_AS_IN_C(cosh, .range = {1, INFINITY})
DEFINE_AS_IN_C(tanh, RISING, .range = {-1, 1})
DEFINE_AS_IN_C(erf, RISING, .range = {-1, 1})
DEFINE_AS_IN_C(erfc, FALLING, .range = {0, 2}, .textbook_ulp = 6)
DEFINE_UNARY_OPERATION(rsqrt, rsqrt_double, rsqrt_long, rsqrt_mpfr, FALLING, OF_POSITIVES)
DEFINE_UNARY_OPERATION(reciprocal, reciprocal_double, reciprocal_long, reciprocal_mpfr, FALLING)
// clang-format on
