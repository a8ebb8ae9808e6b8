// What sigmoid, silu and gelu_tanh share: 1 / (1 + e^-w). Constants come from
// scripts/sollya/logistic.sollya.
//
// With w = n ln 2 + r, that is 2^n / (2^n + e^-r). Both parts are scaled by 2^65, so that they are
// normal numbers and only the division underflows. At n = -192 the numerator is exactly 0.
#pragma once

#include "backends/math/exp_core.h"
#include "backends/math/rough_exp2.h"
#include "backends/math/unary.h"

// Adding it rounds n, and leaves the scaled numerator's exponent in the low bits. It is short, so
// that its product with an octave of 7 bits is a float.
#define LOGISTIC_ANCHOR (0x1p23f + 127 + 65)

// -n octave, exactly, from the sum t of n and the anchor.
INLINE vf32 logistic_octaves(vf32 t, float octave) {
  return v_fma(t, v_set(-octave), v_set(LOGISTIC_ANCHOR * octave));
}

// 2^65 e^-r = 2^65 + r slope. The largest term is added last.
INLINE vf32 logistic_denominator(vf32 power, vf32 r, vf32 slope) {
  return v_add(v_fma(slope, r, power), v_set(0x1p65f));
}

// sigmoid x = *power / the result, for x in [SIGMOID_LEAST, SIGMOID_MOST]. r is scaled so that an
// octave is 119/128. The scale is then a float to within 2^-32, and one step reduces x.
#define SIGMOID_LEAST (-133.0f)
#define SIGMOID_MOST 20.0f
INLINE vf32 sigmoid_parts(vf32 x, vf32 *power) {
  static const float SLOPE[] = {-0x1.f4ff2cp55f, 0x1.a8399ep58f, -0x1.1af114p61f, 0x1.1c9a6p63f,
                                -0x1.7dbb56p64f};
  const vf32 t = v_fma(x, v_set(LOG2_E), v_set(LOGISTIC_ANCHOR));
  *power = v_bits_shift_left(t, 23);
  const vf32 r = v_fma(x, v_set(0x1.575c86p0f), logistic_octaves(t, 119.0f / 128));
  const vf32 slope = POLYNOMIAL(r, SLOPE);
  return logistic_denominator(*power, r, slope);
}

// x power / denominator. The product overflows only where the result is x. The lesser as integers
// is the nearer to 0, and so mends that.
INLINE vf32 gated(vf32 x, vf32 power, vf32 denominator) {
  return v_bits_min(v_div(v_mul(x, power), denominator), x);
}

// For f16: x / (1 + 2^(a b)), where |a b| < 126.
INLINE vf32 gated_for_f16(vf32 x, vf32 a, vf32 b) {
  vf32 power;
  const vf32 r = split_octaves(a, b, 0, &power);
  return v_div(x, v_fma(rough_exp2(r, 1), power, v_set(1)));
}

// For bf16: 1 / (1 + 2^(-a b)) = *power / the result. *power is 0 where a b rounds to -147.
#define BF16_SIGMOID_LEAST (-101.9f)
INLINE vf32 logistic_parts_for_bf16(vf32 a, vf32 b, vf32 *power) {
  const vf32 r = split_octaves(a, b, 20, power);
  return v_add(rough_exp2(v_neg(r), 0x1p20f), *power);
}
