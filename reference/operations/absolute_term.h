// For a function of one value whose textbook formula cancels or underflows.
#pragma once

#include "reference/operations/budget.h"

// The absolute error that the formula may have beyond its ULP, if it works in the type `working`
// and the truth is y.
typedef double absolute_term(const element_type *working, double x, double y);

// For `allow`: adds `scale` times the term to the bounds of a kernel with no claim.
static inline bool allow_absolute_term(absolute_term *term, double scale, const line *in,
                                       const line_bounds *bounds) {
  if (!is_textbook(bounds->claim)) {
    return false;
  }
  const element_type *output = in->types.output;
  const element_type *working = working_type(in);
  for (size_t i = 0; i < in->length; i++) {
    const double y = bounds->estimates[0][i];
    bounds->ulps[i] += scale * term(working, in->input[0][i], y) / type_spacing(output, y);
  }
  return true;
}

// For `loss`. The text may depend on `got`.
#define DEFINE_LOSS(op, text)                                                                      \
  static const char *loss_of_##op(const line *in, size_t index, double got, double truth) {        \
    (void)in, (void)index, (void)got, (void)truth;                                                 \
    return text;                                                                                   \
  }
