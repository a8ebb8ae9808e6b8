// A power of two for 16-bit results. Constants come from scripts/sollya/logistic.sollya.
#pragma once

#include "backends/math/polynomial.h"

// The r in [-1/2, 1/2] with 2^(a b + k) = *power 2^r. *power is 0 where a b + k rounds to -127,
// and it must not be less.
INLINE vf32 split_octaves(vf32 a, vf32 b, float k, vf32 *power) {
  const vf32 anchor = v_set(0x1.8p23f + 127 + k);
  const vf32 t = v_fma(a, b, anchor);
  const vf32 r = v_fma(a, b, v_sub(anchor, t));
  *power = v_bits_shift_left(t, 23);
  return r;
}

// scale 2^r, within 2^-13.2.
INLINE vf32 rough_exp2(vf32 r, float scale) {
  const float p[] = {0x1.c2a254p-5f * scale, 0x1.f00c4cp-3f * scale, 0x1.62f5fap-1f * scale, scale};
  return POLYNOMIAL(r, p);
}
