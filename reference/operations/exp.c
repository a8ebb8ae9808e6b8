// y = e^x
#include "reference/exponentials.h"
#include "reference/operations/unary.h"

// Several times as fast as the C library, which a sweep of every f32 repays.
static void estimate(const line *in, double *const output[]) {
  estimate_exponentials(in->input[0], 0, output[0], in->length);
}

static const char *diagnose(const line *in, size_t index, double got, double truth) {
  const element_type *type = in->types.output;
  const double x = in->input[0][index];
  if (got == 0 && signbit(got) && truth < type_least_normal(type)) {
    return "a zero has the wrong sign";
  }
  if (!isfinite(x)) {
    return "it does not handle this special input";
  }
  if (got == 0 && truth < type_least_normal(type)) {
    return "it flushes a subnormal result to 0";
  }
  if (fabs(got / truth - 1) < 0.01) {
    return fabs(x) > 4 ? GUESS("the range reduction or the polynomial has too few digits")
                       : GUESS("the polynomial or table has too few digits");
  }
  if (truth > type->highest / 2) {
    return GUESS("2^n leaves the exponent's range, near or past overflow");
  }
  if (truth < 2 * type_least_normal(type)) {
    return GUESS("2^n leaves the exponent's range, near or past underflow");
  }
  return got == 0 || isinf(got)
             ? GUESS("a cut-off takes in an input whose result is a normal number")
             : GUESS("an ordinary input takes a wrong table entry or branch");
}

DEFINE_UNARY_OPERATION(exp, exp, expl, mpfr_exp, .direction = INCREASING, .range = {0, INFINITY},
                       .patterns = EXPONENT_PATTERNS, .estimate = estimate, .textbook_bf16_ulp = 4,
                       .diagnose = diagnose)
