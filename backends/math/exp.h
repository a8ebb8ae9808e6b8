// e^x over the whole range, with subnormal results kept.
#pragma once

#include "backends/math/exp_core.h"
#include "backends/math/unary.h"

// e^x rounds to 0 below the first, and to +inf above the second.
#define EXP_LEAST (-104.0f)
#define EXP_MOST 89.0f

// A product that underflows is slow, so the results that must be 0 are made so directly.
INLINE vmask exp_vanishes(vf32 x) { return v_less(x, v_set(EXP_LEAST)); }

// Computes e^x 2^-+64, which is a normal number, and lets the last product overflow or underflow.
// That is an FMA, which unlike a multiplication does not stall Zen 3 when it underflows.
INLINE vf32 exp_anywhere(const exp_method *method, vf32 x) {
  const vmask negative = v_less(x, v_set(0));
  const vf32 anchor =
      v_select(negative, v_set(exp_anchor(method, 64)), v_set(exp_anchor(method, -64)));
  const vf32 clamped = v_min(v_set(EXP_MOST), v_max(v_set(EXP_LEAST), x));
  const vf32 scale = v_select(negative, v_set(0x1p-64f), v_set(0x1p64f));
  return v_fma(exp_scaled(method, clamped, anchor), v_select(exp_vanishes(x), v_set(0), scale),
               v_set(0));
}

#define DEFINE_EXP(name, method)                                                                   \
  INLINE vf32 name##_anywhere(vf32 x) { return exp_anywhere(&(method), x); }                       \
  INLINE vf32 name##_in_range(vf32 x) {                                                            \
    return exp_scaled(&(method), x, v_set(exp_anchor(&(method), 0)));                              \
  }                                                                                                \
  static const unary_function name =                                                               \
      IN_EVERY_TYPE(.anywhere = name##_anywhere, .in_range = name##_in_range, .range = 87);

// Measured over all 2^32 inputs: 1.135 ULP at -0x1.8aa79p+4 with V_FAST_LOOKUP, and otherwise
// 1.031 ULP at 0x1.abae6p+4. A sweep of rvv, under QEMU at 1024 bits, found the latter too.
#ifdef v_scalef
// v_scalef overflows and underflows properly, so one path serves every x.
INLINE vf32 exp_by_scalef(vf32 x) {
  static const uint32_t POWERS[8] = {POWERS_OF_EIGHTHS};
  const vf32 anchor = v_set(exp_anchor(&EXP_LUT8_P3, 0));
  const vmask vanishes = exp_vanishes(x);
  x = v_min(v_set(EXP_MOST), x);
  const vf32 t = exp_round(x, anchor);
  const vf32 n = v_sub(t, anchor);
  const vf32 power = v_lookup8(POWERS, t); // 2^(n - floor(n))
  return v_scalef(vanishes, v_fma(power, excess_p3(exp_reduce(x, n), t), power), n);
}
static const unary_function EXP = IN_EVERY_TYPE(.anywhere = exp_by_scalef);
#else
DEFINE_EXP(EXP, EXP_FAST)
#endif

DEFINE_EXP(EXP_ACCURATE, EXP_PRECISE)
#if V_HAS_FEXPA
DEFINE_EXP(EXP_BY_FEXPA, EXP_FEXPA)
#endif
