// How far rounding may move a floating-point sum of given terms. docs/budgets.md derives it.
#pragma once

#include <stddef.h>

#include "reference/common_error.h"

typedef struct {
  const double *terms;
  size_t count;
  double spacing; // the widest that a partial sum can have
  double worst;   // the most that any order can be off by
} summation;

// `u` is the arithmetic's type_roundoff.
summation summation_of(const double *terms, size_t count, double u);

// Where the computed sum less the true one lies, in any order that does not depend on the terms'
// last digits. `seen` is the size of the kernel's error, or infinite if unknown: if it is small, a
// narrower interval that holds it may be returned, which takes no time.
interval sum_rounding(const summation *sum, double seen);

// Whether sum_rounding takes that short cut.
static inline bool sum_error_is_small(const summation *sum, double seen) {
  return !(seen > 16 * sum->spacing);
}
