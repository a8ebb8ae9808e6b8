// Horner's rule, with the highest power's coefficient first.
#pragma once

#include "backends/simd/simd.h"

INLINE vf32 horner(vf32 x, const float *c, size_t count) {
  vf32 p = c[0] == 1 ? v_add(x, v_set(c[1])) : v_fma(x, v_set(c[0]), v_set(c[1]));
#pragma GCC unroll 8
  for (size_t i = 2; i < count; i++) {
    p = v_fma(p, x, v_set(c[i]));
  }
  return p;
}

#define POLYNOMIAL(x, array) horner(x, array, sizeof(array) / sizeof(float))

// NaN stays NaN.
INLINE vf32 clamped(vf32 x, float least, float most) {
  return v_min(v_set(most), v_max(v_set(least), x));
}
