// The largest element of each line, or NaN if it has one.
#include "reference/exponentials.h"
#include "reference/operation.h"

static void estimate(const line *in, double *const output[]) {
  output[0][0] = line_maximum(in->input[0], in->length);
}

static void exact(mpfr_t result, const line *in, size_t output, size_t index, line_memo *memo) {
  (void)output;
  (void)index;
  (void)memo;
  mpfr_set_d(result, line_maximum(in->input[0], in->length), MPFR_RNDN);
}

const operation RMAX = {
    .name = "rmax",
    .along_axis = true,
    .input_count = 1,
    .output_count = 1,
    .inputs = {{.name = "x"}},
    .outputs = {{.name = "max", .per_line = true}},
    .patterns = LOGIT_PATTERNS,
    .estimate = estimate,
    .exact = exact,
};
