// ln x = k ln 2 + ln m, where x = 2^k m and m is in [3/4, 3/2). Constants come from
// scripts/sollya/log.sollya.
#pragma once

#include "backends/math/polynomial.h"
#include "backends/math/unary.h"

typedef vf32 log_of_parts(vf32 m, vf32 k, float octave); // gives ln m + k octave

// ln m = 2 atanh(s/2), with s = 2 (m - 1)/(m + 1).
INLINE vf32 log_by_atanh(vf32 m, vf32 k, float octave) {
  static const float P[] = {0x1.36e836p-9f, 0x1.992accp-7f, 0x1.5555b4p-4f};
  const vf32 s = v_div(v_sub(m, v_set(1)), v_fma(m, v_set(0.5f), v_set(0.5f)));
  const vf32 square = v_mul(s, s);
  return v_fma(k, v_set(octave), v_fma(POLYNOMIAL(square, P), v_mul(square, s), s));
}

// ln m is within 2^-14.2, relative to itself.
INLINE vf32 log_for_16_bits(vf32 m, vf32 k, float octave) {
  static const float P[] = {0x1.1ad316p-3f, -0x1.081e34p-2f, 0x1.5a9deep-2f, -0x1.fffaf6p-2f,
                            0x1.fff948p-1f};
  const vf32 f = v_sub(m, v_set(1));
  return v_fma(POLYNOMIAL(f, P), f, v_mul(k, v_set(octave)));
}

#define LN2 0x1.62e43p-1f

#ifdef v_significand

// These two primitives give the special values their right results.
INLINE vf32 log_anywhere(log_of_parts *of_parts, bool has_subnormals, vf32 x) {
  (void)has_subnormals;
  const vf32 m = v_significand(x);
  return of_parts(m, v_sub(v_exponent(x), v_exponent(m)), LN2);
}
#define LOG_SHORTCUT(name)

#else

// k 2^23, as an integer.
INLINE vf32 log_octaves(vf32 x) {
  return v_bits_and(v_bits_sub(x, v_set(0.75f)), v_bits_set(0xff800000));
}

// Under 126 * 2^23 in size only for positive normal numbers.
INLINE vf32 log_size(vf32 x) { return v_bits_to_float(log_octaves(x)); }

INLINE vf32 log_in_range(log_of_parts *of_parts, vf32 x) {
  return of_parts(v_bits_sub(x, log_octaves(x)), log_size(x), LN2 * 0x1p-23f);
}

// The bits of a subnormal number, as an integer, are 2^149 times it. Taking 149 from that float's
// exponent borrows from the sign, which log_octaves reads as a ninth bit of the exponent.
INLINE vf32 log_anywhere(log_of_parts *of_parts, bool has_subnormals, vf32 x) {
  const vf32 extended = v_bits_sub(v_bits_to_float(x), v_bits_set(149 << 23));
  const vf32 y = log_in_range(
      of_parts, has_subnormals ? v_select(v_less(x, v_set(0x1p-126f)), extended, x) : x);
  const vf32 at_most_0 =
      v_select(v_equal(x, v_set(0)), v_set(-V_INFINITY), v_set(__builtin_nanf("")));
  const vf32 above_0 = v_max(y, v_sub(x, v_set(0x1.fffffep127f))); // y, unless x is +inf
  return v_select(v_less(v_set(0), x), above_0, at_most_0);
}
#define LOG_SHORTCUT(name) .in_range = name##_in_range, .size = log_size, .range = 125 * 0x1p23f

INLINE vf32 log_f32_in_range(vf32 x) { return log_in_range(log_by_atanh, x); }
INLINE vf32 log_16_in_range(vf32 x) { return log_in_range(log_for_16_bits, x); }

#endif

INLINE vf32 log_f32(vf32 x) { return log_anywhere(log_by_atanh, true, x); }
INLINE vf32 log_f16(vf32 x) { return log_anywhere(log_for_16_bits, false, x); }
INLINE vf32 log_bf16(vf32 x) { return log_anywhere(log_for_16_bits, true, x); }

// Measured over all inputs: f32 1.976 ULP at 0x1.107972p+0; f16 0.575; bf16 0.503.
static const unary_function LOG = {.f32 = {.anywhere = log_f32, LOG_SHORTCUT(log_f32)},
                                   .f16 = {.anywhere = log_f16, LOG_SHORTCUT(log_16)},
                                   .bf16 = {.anywhere = log_bf16, LOG_SHORTCUT(log_16)}};
