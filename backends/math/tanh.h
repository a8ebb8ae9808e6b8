// tanh x. Constants come from scripts/sollya/tanh.sollya.
#pragma once

#include "backends/math/polynomial.h"
#include "backends/math/unary.h"

// With x = n ln(2)/2 + h and m = h + h coth h, e^2h = m / (m - 2h). So
//
//   tanh x = ((2^n - 1) m + 2h) / ((2^n + 1) m - 2h)
//
// where nothing cancels at n = 0, and m's error is common to both parts.
INLINE vf32 tanh_f32(vf32 x) {
  const float c2 = 0x1.55551ep-2f; // h coth h = 1 + c2 h^2 + c4 h^4
  const float c4 = -0x1.6aa3e6p-6f;
  const vf32 anchor = v_set(0x1.8p23f + 127 - 1);
  x = clamped(x, -9.5f, 9.5f);
  const vf32 t = v_fma(x, v_set(0x1.715476p1f), anchor);
  const vf32 h = v_fma(v_sub(t, anchor), v_set(-0x1.62e43p-2f), x);
  const vf32 slope = v_fma(v_mul(h, v_set(-c4)), v_fma(h, h, v_set(c2 / c4)), v_set(-1));
  const vf32 minus_m = v_fma(slope, h, v_set(-1)); // negative, so that -0 keeps its sign
  const vf32 a = v_sub(v_set(0.5f), v_bits_shift_left(t, 23));
  const vf32 b = v_sub(a, v_set(1));
  return v_div(v_fma(a, minus_m, h), v_fma(b, minus_m, v_neg(h)));
}

// Within 2^-14.6, and so never rounds to more than 1.
INLINE vf32 tanh_for_16_bits(vf32 x) {
  static const float P[] = {0x1.b3f284p-5f, 0x1.f9c552p2f, 0x1.325b62p6f};
  static const float Q[] = {1, 0x1.0b50cp5f, 0x1.325e6cp6f};
  x = clamped(x, -4.75f, 4.75f);
  const vf32 square = v_mul(x, x);
  return v_div(v_mul(x, POLYNOMIAL(square, P)), POLYNOMIAL(square, Q));
}

// Measured over all inputs: f32 2.549 ULP at 0x1.fad43p-4; f16 0.572; bf16 0.507.
static const unary_function TANH = {
    .f32.anywhere = tanh_f32, .f16.anywhere = tanh_for_16_bits, .bf16.anywhere = tanh_for_16_bits};
