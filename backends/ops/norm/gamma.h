// Bounds on the sizes of gamma, which tell rms_norm whether its products with a factor are in
// range.
#pragma once

#include "backends/ops/norm/finish.h"

// Whether every |gamma| is in [2^-31, 2^33): its exponent less that of 2^-31 is then below 64, so
// bits 29 and 30 of the difference are 0.
// For a lone row this pass is a fifth of the work, hence the short cut.
INLINE bool is_moderate(strip s) {
  const vf32 least = v_set(0x1p-31f);
  vf32 bits = v_set(0);
  size_t at = 0;
  for (; at + 4 * v_lanes() <= s.length; at += 4 * v_lanes()) {
    vf32 a, b, c, d;
    strip_load4(s, at, &a, &b, &c, &d);
    bits = v_bits_or(bits, v_bits_or(v_bits_or(v_bits_sub(a, least), v_bits_sub(b, least)),
                                     v_bits_or(v_bits_sub(c, least), v_bits_sub(d, least))));
  }
#pragma GCC unroll 1
  for (; at < s.length; at += v_lanes()) {
    bits = v_bits_or(bits, v_bits_sub(strip_load_or(s, at, at + v_lanes() > s.length, 1), least));
  }
  return !v_bits_any(bits, 0x60000000);
}

// The bits of |gamma| sort as its values do. INT32_MIN - bits sorts the other way, but with 0
// lowest, so its maximum gives the least that is not 0.
INLINE void measure_gamma(strip s, double *params) {
  vint most = i_bits_of(v_set(1));
  vint least = i_sub(i_set(INT32_MIN), most);
#pragma GCC unroll 1
  for (size_t at = 0; at < s.length; at += v_lanes()) {
    const vint size = i_bits_of(v_abs(strip_load_or(s, at, at + v_lanes() > s.length, 0)));
    most = i_max(most, size);
    least = i_max(least, i_sub(i_set(INT32_MIN), size));
  }
  const uint32_t infinity = 0x7f800000; // which a NaN counts as
  params[MOST_GAMMA] =
      v_reduce_max(v_bits_set((uint32_t)at_most((size_t)i_reduce_max(most), infinity)));
  params[LEAST_GAMMA] = v_reduce_max(v_bits_set(0x80000000u - (uint32_t)i_reduce_max(least)));
}

INLINE void check_gamma(uint32_t type, const void *gamma, size_t length, double *params) {
  const strip s = {.kind = ROW, .x = gamma, .x_type = type, .length = length};
  if (!is_moderate(s)) {
    measure_gamma(s, params);
  }
}

// Every f16 is moderate, or 0, or not finite.
static inline void bound_gamma(const ulpb_tensor *gamma, size_t length, double *params) {
  params[LEAST_GAMMA] = 0x1p-31;
  params[MOST_GAMMA] = 0x1p33;
  if (gamma->type == ULPB_F32) {
    check_gamma(ULPB_F32, gamma->data, length, params);
  } else if (gamma->type == ULPB_BF16) {
    check_gamma(ULPB_BF16, gamma->data, length, params);
  }
}
