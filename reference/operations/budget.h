// What the textbook budgets share. docs/budgets.md derives them.
#pragma once

#include <math.h>

#include "reference/operation.h"

// The type that a kernel is expected to compute in: f32, unless its result is f64.
static inline const element_type *working_type(const line *in) {
  return in->types.output->digits < 24 ? type_named("f32") : in->types.output;
}

// u is the working type's type_roundoff. This is f32's, for operations that have no f64.
#define U 0x1p-24

// The relative error of an exp, log or root of 4 ULP, in u.
#define FUNCTION_LOSS 8.0
