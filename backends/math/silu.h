// x / (1 + e^-x).
#pragma once

#include "backends/math/logistic.h"

INLINE vf32 silu_f32(vf32 x) {
  x = v_max(v_set(SIGMOID_LEAST), x);
  vf32 power;
  const vf32 denominator = sigmoid_parts(v_min(v_set(SIGMOID_MOST), x), &power);
  return gated(x, power, denominator);
}

INLINE vf32 silu_f16(vf32 x) {
  x = v_max(v_set(-24), x);
  return gated_for_f16(x, v_min(v_set(SIGMOID_MOST), x), v_set(-LOG2_E));
}

INLINE vf32 silu_bf16(vf32 x) {
  x = v_max(v_set(BF16_SIGMOID_LEAST), x);
  vf32 power;
  const vf32 denominator =
      logistic_parts_for_bf16(v_min(v_set(SIGMOID_MOST), x), v_set(LOG2_E), &power);
  return gated(x, power, denominator);
}

// Measured over all inputs: f32 3.369 ULP at -0x1.57cd9p+3; f16 0.688; bf16 0.519.
static const unary_function SILU = {
    .f32.anywhere = silu_f32, .f16.anywhere = silu_f16, .bf16.anywhere = silu_bf16};
