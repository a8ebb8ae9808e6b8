// An elementwise operation's truth from a function with MPFR's signature.
#pragma once

#include "reference/operation.h"

// One of the two is set. It starts the operation's context.
typedef struct {
  int (*of_one)(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
  int (*of_two)(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t rounding);
} mpfr_function;

// For `exact`.
void exact_by_mpfr(mpfr_t result, const line *in, size_t output, size_t index, const void *memo);

// For `takes`.
static inline bool one_float_type(type_pair types) {
  return types.input == types.output && types.input->digits;
}
