// y = e^x
#include "reference/exponentials.h"
#include "reference/operation.h"

static void estimate(const line *in, double *const output[]) {
  estimate_exponentials(in->input[0], 0, output[0], in->length);
}

static void exact(mpfr_t result, const line *in, size_t output, size_t index, line_memo *memo) {
  (void)output;
  (void)memo;
  exact_exponential(result, in->input[0][index], 0);
}

const operation EXP = {
    .name = "exp",
    .input_count = 1,
    .output_count = 1,
    .inputs = {{.name = "x"}},
    .outputs = {{.name = "y"}},
    .patterns = EXPONENT_PATTERNS,
    .estimate = estimate,
    .exact = exact,
};
