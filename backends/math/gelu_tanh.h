// x (1 + tanh(w/2)) / 2 = x / (1 + e^-w), where w = c x (x^2 + k), k = 1/0.044715 and
// c = sqrt(8/pi) / k. Constants come from scripts/sollya/logistic.sollya.
#pragma once

#include "backends/math/logistic.h"

#define GELU_TANH_MOST 5.5f // from where the result is x

// w reaches -100, so rounding it would cost as many ULP. x^2 + k is kept in two parts, and whole
// octaves are taken from its product with x before that is rounded. r is in units of c.
INLINE vf32 gelu_tanh_f32(vf32 x) {
  static const float SLOPE[] = {-0x1.073c0ap39f, 0x1.238eep45f, -0x1.fbf7f2p50f, 0x1.4dabe8p56f,
                                -0x1.2444ecp61f};
  const vf32 k = v_set(0x1.65d26p4f); // cut short, so that k - high is exact
  x = v_max(v_set(-11.703f), x);      // where n = -192
  const vf32 z = v_min(v_set(GELU_TANH_MOST), x);
  const vf32 scaled = v_mul(z, v_set(0x1.a5a7dp-4f));
  const vf32 high = v_fma(z, z, k);
  const vf32 t = v_fma(scaled, high, v_set(LOGISTIC_ANCHOR));
  const vf32 power = v_bits_shift_left(t, 23);
  const vf32 octaves = logistic_octaves(t, 9.75f);
  const vf32 low = v_fma(z, z, v_sub(k, high));
  const vf32 r = v_fma(z, low, v_fma(octaves, v_set(-0x1.e2bba8p-9f), v_fma(z, high, octaves)));
  const vf32 slope = POLYNOMIAL(r, SLOPE);
  return gated(x, power, logistic_denominator(power, r, slope));
}

// sign w / (x ln 2)
INLINE vf32 gelu_tanh_factor(vf32 x, float sign) {
  return v_fma(v_mul(x, x), v_set(sign * 0x1.a5a7dp-4f), v_set(sign * 0x1.26aec2p1f));
}

INLINE vf32 gelu_tanh_f16(vf32 x) {
  x = v_max(v_set(-6), x);
  const vf32 z = v_min(v_set(GELU_TANH_MOST), x);
  return gated_for_f16(x, z, gelu_tanh_factor(z, -1));
}

INLINE vf32 gelu_tanh_bf16(vf32 x) {
  x = v_max(v_set(-10.6f), x);
  const vf32 z = v_min(v_set(GELU_TANH_MOST), x);
  vf32 power;
  const vf32 denominator = logistic_parts_for_bf16(z, gelu_tanh_factor(z, 1), &power);
  return gated(x, power, denominator);
}

// Measured over all inputs: f32 6.971 ULP at -0x1.528e02p+2; f16 0.675; bf16 0.518.
static const unary_function GELU_TANH = {
    .f32.anywhere = gelu_tanh_f32, .f16.anywhere = gelu_tanh_f16, .bf16.anywhere = gelu_tanh_bf16};
