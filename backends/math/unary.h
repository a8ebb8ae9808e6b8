// A function of one float, as a maths file hands it to backends/ops/unary.
#pragma once

#include "backends/simd/simd.h"

typedef struct {
  vf32 (*anywhere)(vf32 x);

  // Optional: the same bits in fewer steps, where |size(x)| < range. Without `size`, it is x.
  vf32 (*in_range)(vf32 x);
  vf32 (*size)(vf32 x);
  float range;
} unary_formula;

// A 16-bit formula takes and gives floats. It stays within 1 ULP if its relative error is under
// 2^-12 for f16, or 2^-9 for bf16. A NaN that it gives for bf16 must not round up to a zero.
typedef struct {
  unary_formula f32, f16, bf16;
} unary_function;

#define IN_EVERY_TYPE(...)                                                                         \
  {                                                                                                \
    .f32 = {__VA_ARGS__}, .f16 = {__VA_ARGS__}, .bf16 = { __VA_ARGS__ }                            \
  }
