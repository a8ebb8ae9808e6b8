// The largest element of each line, or NaN if it has one.
#include "reference/exponentials.h"
#include "reference/operation.h"

static void estimate(const line *in, double *const output[]) {
  output[0][0] = line_maximum(in->input[0], in->length);
}

static const operation RMAX = {
    .name = "rmax",
    .along_axis = true,
    .input_count = 1,
    .output_count = 1,
    .inputs = {{.name = "x"}},
    .outputs = {{.name = "max", .extent = EXTENT_PER_LINE}},
    .takes = takes_narrow_floats,
    .patterns = LOGIT_PATTERNS,
    .estimate = estimate,
};
REGISTER_OPERATION(RMAX)
