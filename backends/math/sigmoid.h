// 1 / (1 + e^-x).
#pragma once

#include "backends/math/logistic.h"

INLINE vf32 sigmoid_f32(vf32 x) {
  vf32 power;
  const vf32 denominator = sigmoid_parts(clamped(x, SIGMOID_LEAST, SIGMOID_MOST), &power);
  return v_div(power, denominator);
}

INLINE vf32 sigmoid_f16(vf32 x) {
  return gated_for_f16(v_set(1), clamped(x, -24, SIGMOID_MOST), v_set(-LOG2_E));
}

INLINE vf32 sigmoid_bf16(vf32 x) {
  vf32 power;
  const vf32 denominator =
      logistic_parts_for_bf16(clamped(x, BF16_SIGMOID_LEAST, SIGMOID_MOST), v_set(LOG2_E), &power);
  return v_div(power, denominator);
}

// Measured over all inputs: f32 2.939 ULP at -0x1.20e5f8p+6; f16 0.660; bf16 0.510.
static const unary_function SIGMOID = {
    .f32.anywhere = sigmoid_f32, .f16.anywhere = sigmoid_f16, .bf16.anywhere = sigmoid_bf16};
