// x Phi(x) = max(x, 0) - a Phi(-a), with a = |x|. Nothing cancels, so the negative tail keeps its
// digits. Constants come from scripts/sollya/gelu.sollya.
#pragma once

#include "backends/math/rough_exp2.h"
#include "backends/math/unary.h"

// -Phi(-a) = power rest. The power is scaled up, so that only the last step underflows.
INLINE vf32 gelu_from_tail(vf32 x, vf32 a_times_power, vf32 rest) {
  return v_fma(a_times_power, rest, v_max(v_set(-0.0f), x));
}

// Phi(-a) = 2^(-a^2 / octave) p(a) / q(a). The octave is 2 ln 2 cut to 15 bits, so that n octaves
// are taken from a^2 before that is rounded; p / q makes up for the cut. POWER is
// -2^(-r / octave - 33).
INLINE vf32 gelu_f32(vf32 x) {
  static const float P[] = {0x1.ec6542p-16f, 0x1.97cf3p-2f, 0x1.8a8b2cp1f, 0x1.3d9898p3f,
                            0x1.e314eep3f};
  static const float Q[] = {1, 0x1.eccb84p2f, 0x1.a20e66p4f, 0x1.5f84ccp5f, 0x1.e314fp4f};
  static const float POWER[] = {0x1.0fd402p-45f,  -0x1.565ff8p-42f, 0x1.5459acp-39f,
                                -0x1.fe7e34p-37f, 0x1.fe80ccp-35f,  -0x1.fe8092p-34f};
  const float octave = 0x1.62e4p0f;
  const float anchor = 0x1p23f + 22 * 512 + 127 + 33; // times the octave, nearly a float
  const vf32 a = v_min(v_set(14.89f), v_abs(x));      // where the power is 0
  const vf32 t = v_fma(v_mul(a, a), v_set(-0x1.7154a8p-1f), v_set(anchor));
  const vf32 q = POLYNOMIAL(a, Q);
  const vf32 scaled = v_mul(a, v_bits_shift_left(t, 23));
  const vf32 p = POLYNOMIAL(a, P);
  const vf32 r = v_fma(a, a, v_fma(t, v_set(octave), v_set(-anchor * octave)));
  const vf32 rest = POLYNOMIAL(r, POWER);
  return gelu_from_tail(x, scaled, v_mul(rest, v_div(p, q)));
}

// Phi(-a) = 2^(a p(a) - 1)
INLINE vf32 gelu_for_16_bits(vf32 x, float most, const float *p, size_t count) {
  const vf32 a = v_min(v_set(most), v_abs(x));
  vf32 power;
  const vf32 rest = rough_exp2(split_octaves(a, horner(a, p, count), 20 - 1, &power), -0x1p-20f);
  return gelu_from_tail(x, v_mul(a, power), rest);
}

INLINE vf32 gelu_f16(vf32 x) {
  static const float P[] = {-0x1.405e5ap-12f, 0x1.756972p-8f, -0x1.88667p-5f, -0x1.db751cp-2f,
                            -0x1.263df4p0f};
  return gelu_for_16_bits(x, 6, P, sizeof P / sizeof *P);
}

INLINE vf32 gelu_bf16(vf32 x) {
  static const float P[] = {-0x1.6cb41p-22f, 0x1.3aef84p-16f, -0x1.c9a8bap-12f, 0x1.70d2fcp-8f,
                            -0x1.72efa6p-5f, -0x1.e1fcfp-2f,  -0x1.253c72p0f};
  return gelu_for_16_bits(x, 14.02f, P, sizeof P / sizeof *P);
}

// Measured over all inputs: f32 7.724 ULP at -0x1.64f414p+3; f16 0.887; bf16 0.644.
static const unary_function GELU = {
    .f32.anywhere = gelu_f32, .f16.anywhere = gelu_f16, .bf16.anywhere = gelu_bf16};
