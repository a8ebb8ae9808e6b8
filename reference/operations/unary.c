#include "reference/operations/unary.h"

#include <errno.h>
#include <float.h>

#include "reference/hypothesis.h"
#include "reference/operations/unary_patterns.h"

static bool is_near_power_of_two(double y) {
  const uint64_t near = 16; // in units of its last place
  return (bits_of_double(y) + near) << 12 >> 12 < 2 * near && isnormal(y);
}

// MPFR says on which side of a power of two a result lies. Where the function levels off, many
// inputs of one sign give the same double, and the first of them speaks for the rest.
void unary_estimate(const line *in, double *const output[]) {
  const unary_function *function = in->context;
  struct {
    double rounded, settled;
  } level[2] = {0};
  for (size_t i = 0; i < in->length; i++) {
    const double x = in->input[0][i];
    errno = 0;
    double y = function->in_double(x);
    if (y == 0 && errno == ERANGE) {
      y = copysign(DBL_MIN, y);
    } else if (is_near_power_of_two(y) && x != 0 && isfinite(x)) {
      if (level[x < 0].rounded != y) {
        MPFR_DECL_INIT(truth, DBL_MANT_DIG);
        exact_by_mpfr(truth, in, 0, i, NULL);
        level[x < 0].rounded = y;
        level[x < 0].settled = mpfr_get_d(truth, MPFR_RNDZ);
      }
      y = level[x < 0].settled;
    }
    output[0][i] = y;
  }
}

// A result that was rounded to 0 or to a power of two may have left the true value's binade.
void unary_estimate_long(const line *in, long double *const output[]) {
  const unary_function *function = in->context;
  MPFR_DECL_INIT(truth, LDBL_MANT_DIG);
  for (size_t i = 0; i < in->length; i++) {
    long double y = function->in_long_double(in->input[0][i]);
    int exponent = 0;
    if (fabsl(frexpl(y, &exponent)) <= 0.5L || (isnan(y) && isinf(in->input[0][i]))) {
      exact_by_mpfr(truth, in, 0, i, NULL);
      y = mpfr_get_ld(truth, MPFR_RNDA);
    }
    output[0][i] = y;
  }
}

static const char *diagnose(const line *in, size_t index, double got, double truth) {
  const double least_normal = type_least_normal(in->types.output);
  const double x = in->input[0][index];
  if (got == 0 && !signbit(got) != !signbit(truth) &&
      fabs(truth) < type_spacing(in->types.output, 0)) {
    return "a zero has the wrong sign";
  }
  if (!isfinite(x) || x == 0) {
    return "it does not handle this special input";
  }
  if (isnan(truth)) {
    return "it gives a number outside the function's domain";
  }
  if (got == 0 && fabs(truth) < least_normal) {
    return "it flushes a subnormal result to 0";
  }
  if (in->types.output->bytes == 2 && fabs(got) < fabs(truth) &&
      fabs(got - truth) < type_spacing(in->types.output, truth)) {
    return GUESS(TRUNCATION_CAUSE);
  }
  if (fabs(x) < least_normal) {
    return GUESS("a subnormal input is taken as 0, or split as if it were normal");
  }
  if (!isfinite(got)) {
    return GUESS("a step on the way overflows, or divides by 0");
  }
  if (fabs(got - truth) < 0x1p-18 && fabs(truth) < 0x1p-6) {
    return GUESS("terms cancel, a clamp cuts off the tail, or the fit is only good absolutely");
  }
  return fabs(got / truth - 1) < 0.01
             ? GUESS("the range reduction or the approximation has too few digits")
             : GUESS("the input is past what the approximation covers, or takes a wrong branch");
}

operation unary_completed(operation op) {
  op.signed_zeros = !op.loss; // a formula that cancels gives zeros of either sign
  op.input_count = op.output_count = 1;
  op.inputs[0].name = op.error_input = "x";
  op.outputs[0].name = "y";
  op.takes = op.takes ? op.takes : one_float_type;
  op.estimate = op.estimate ? op.estimate : unary_estimate;
  op.estimate_long = op.estimate_long ? op.estimate_long : unary_estimate_long;
  op.exact = op.exact ? op.exact : exact_by_mpfr;
  op.diagnose = op.diagnose ? op.diagnose : diagnose;
  // A bf16 result is an f32 one, rounded. The bound is below 1 ULP, so that truncation fails.
  op.textbook_bf16_ulp = op.textbook_bf16_ulp > 0 ? op.textbook_bf16_ulp : 0.75;
  op.textbook_ulp = op.textbook_ulp > 0 ? op.textbook_ulp : 4;
  if (!op.patterns) {
    op.patterns = patterns_of_function(&op);
    op.timing_patterns = op.timing_patterns ? op.timing_patterns : TIMED_ON_REALS;
    op.model_shapes = "1x3072 1x14336 128x3072 197x3072 512x4096 1x64x112x112";
  }
  return op;
}
