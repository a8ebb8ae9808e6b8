// How far each element of an output may be off.
#pragma once

#include "reference/judge_inputs.h"

// The claim's one number, or the operation's own for a kernel with no claim.
static inline double base_bound(const dataset *data, const ulpb_claim *claim) {
  const operation *op = data->op;
  const bool has_own = data->types.output->code == ULPB_BF16 && op->textbook_bf16_ulp > 0;
  return is_textbook(claim) ? (has_own ? op->textbook_bf16_ulp : op->textbook_ulp) : claim->max_ulp;
}

// False if base_bound serves for every element.
bool bounds_may_vary(const dataset *data, const line_bounds *bounds);

// Sets bounds.ulps for `count` elements of an output from `first` on, which make whole lines, and
// for which the kernel gave `got`. Returns false if all are base_bound.
bool element_bounds(dataset *data, line_bounds bounds, size_t first, size_t count,
                    const double *got);
