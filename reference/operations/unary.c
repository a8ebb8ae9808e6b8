#include "reference/operations/unary.h"

#include <errno.h>
#include <float.h>

static bool takes(type_pair types) { return types.input == types.output && types.input->digits; }

// Rounding toward 0 keeps a result in its binade.
static void exact(mpfr_t result, const line *in, size_t output, size_t index, const void *memo) {
  (void)output;
  (void)memo;
  const unary_function *function = in->context;
  MPFR_DECL_INIT(x, DBL_MANT_DIG);
  mpfr_set_d(x, in->input[0][index], MPFR_RNDN);
  mpfr_clear_flags();
  const bool is_inexact = function->in_mpfr(result, x, MPFR_RNDZ) != 0;
  if (mpfr_zero_p(result) && (is_inexact || mpfr_underflow_p() || mpfr_overflow_p())) {
    // Below even MPFR's range, yet not 0.
    mpfr_set_si_2exp(result, mpfr_signbit(result) ? -1 : 1, 2L * LDBL_MIN_EXP, MPFR_RNDN);
  }
}

static bool is_near_power_of_two(double y) {
  const uint64_t near = 16; // in units of its last place
  return (bits_of_double(y) + near) << 12 >> 12 < 2 * near && isnormal(y);
}

// MPFR says on which side of a power of two a result lies. Where the function levels off, many
// inputs of one sign give the same double, and the first of them speaks for the rest.
static void estimate(const line *in, double *const output[]) {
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
        exact(truth, in, 0, i, NULL);
        level[x < 0].rounded = y;
        level[x < 0].settled = mpfr_get_d(truth, MPFR_RNDZ);
      }
      y = level[x < 0].settled;
    }
    output[0][i] = y;
  }
}

// A result that was rounded to 0 or to a power of two may have left the true value's binade.
static void estimate_long(const line *in, long double *const output[]) {
  const unary_function *function = in->context;
  MPFR_DECL_INIT(truth, LDBL_MANT_DIG);
  for (size_t i = 0; i < in->length; i++) {
    long double y = function->in_long_double(in->input[0][i]);
    int exponent = 0;
    if (fabsl(frexpl(y, &exponent)) <= 0.5L || (isnan(y) && isinf(in->input[0][i]))) {
      exact(truth, in, 0, i, NULL);
      y = mpfr_get_ld(truth, MPFR_RNDA);
    }
    output[0][i] = y;
  }
}

void unary_register(operation op) {
  op.signed_zeros = !op.allow;
  if (!op.timing_patterns) {
    op.timing_patterns = TIMED_ON_REALS;
  }
  if (op.timing_patterns != TIMING_PATTERNS) {
    op.model_shapes = "1x3072 1x14336 128x3072 197x3072 512x4096 1x64x112x112";
  }
  op.input_count = op.output_count = 1;
  op.inputs[0].name = op.error_input = "x";
  op.outputs[0].name = "y";
  op.takes = op.takes ? op.takes : takes;
  op.patterns = op.patterns ? op.patterns : UNARY_PATTERNS;
  op.estimate = op.estimate ? op.estimate : estimate;
  op.estimate_long = estimate_long;
  op.exact = exact;
  op.textbook_ulp = op.textbook_ulp > 0 ? op.textbook_ulp : 4;
  operation_register(&op);
}
