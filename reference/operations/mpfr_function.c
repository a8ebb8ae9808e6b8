#include "reference/operations/mpfr_function.h"

#include <float.h>

// Rounding toward 0 keeps a result in its binade. The inputs have the result's precision, since a
// function may size its temporaries by either.
void exact_by_mpfr(mpfr_t result, const line *in, size_t output, size_t index, const void *memo) {
  (void)output;
  (void)memo;
  const mpfr_function *function = in->context;
  MPFR_DECL_INIT(a, EXACT_BITS);
  MPFR_DECL_INIT(b, EXACT_BITS);
  mpfr_set_d(a, in->input[0][index], MPFR_RNDN);
  mpfr_set_d(b, function->of_two ? in->input[1][index] : 0, MPFR_RNDN);
  mpfr_clear_flags();
  const int error = function->of_two ? function->of_two(result, a, b, MPFR_RNDZ)
                                     : function->of_one(result, a, MPFR_RNDZ);
  if (mpfr_zero_p(result) && (error || mpfr_underflow_p() || mpfr_overflow_p())) {
    // Below even MPFR's range, yet not 0.
    mpfr_set_si_2exp(result, mpfr_signbit(result) ? -1 : 1, 2L * LDBL_MIN_EXP, MPFR_RNDN);
  }
}
