// y = e^x
#include <math.h>

#include "reference/exponentials.h"
#include "reference/operation.h"

static bool takes(type_pair types) { return types.input == types.output && types.input->digits; }

static void estimate(const line *in, double *const output[]) {
  estimate_exponentials(in->input[0], 0, output[0], in->length);
}

static void estimate_long(const line *in, long double *output) {
  for (size_t i = 0; i < in->length; i++) {
    output[i] = long_exponential(in->input[0][i], 0);
  }
}

static void exact(mpfr_t result, const line *in, size_t output, size_t index, line_memo *memo) {
  (void)output;
  (void)memo;
  exact_exponential(result, in->input[0][index], 0);
}

static const char *diagnose(const line *in, size_t index, double got, double truth) {
  const element_type *type = in->types.output;
  const double x = in->input[0][index];
  if (got == 0 && signbit(got) && !isnan(x)) {
    return "a zero has the wrong sign";
  }
  if (!isfinite(x)) {
    return "it does not handle this special input";
  }
  if (got == 0 && truth < ldexp(1, type->min_exponent)) {
    return "it flushes a subnormal result to 0";
  }
  if (fabs(got / truth - 1) < 0.01) {
    return fabs(x) > 4 ? "the range reduction or the polynomial has too few digits"
                       : "the polynomial or table has too few digits";
  }
  if (truth > type->highest / 2) {
    return "it goes wrong near or past overflow, where 2^n leaves the exponent's range";
  }
  if (truth < ldexp(2, type->min_exponent)) {
    return "it goes wrong near or past underflow, where 2^n leaves the exponent's range";
  }
  return got == 0 || isinf(got)
             ? "a cut-off takes in an input whose result is a normal number"
             : "an ordinary input is far off, as from a wrong table entry or branch";
}

static const operation EXP = {
    .name = "exp",
    .signed_zeros = true,
    .is_monotonic = true,
    .input_count = 1,
    .output_count = 1,
    .inputs = {{.name = "x"}},
    .outputs = {{.name = "y"}},
    .takes = takes,
    .patterns = EXPONENT_PATTERNS,
    .estimate = estimate,
    .estimate_long = estimate_long,
    .exact = exact,
    .textbook_ulp = 4,
    .error_input = "x",
    .diagnose = diagnose,
};
REGISTER_OPERATION(EXP)
