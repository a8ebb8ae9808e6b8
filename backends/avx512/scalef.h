// exp through VSCALEFPS, which overflows and underflows properly and so needs no second path.
#pragma once

#include "backends/kernels/exp.h"

INLINE vf32 exp_by_scalef(const exp_method *method, vf32 x) {
  static const uint32_t POWERS[8] = {POWERS_OF_EIGHTHS};
  const vf32 anchor = v_set(exp_anchor(method, 0));
  const vmask vanishes = exp_vanishes(x);
  x = v_min(v_set(EXP_MOST), x);
  const vf32 t = exp_round(method, x, anchor);
  const vf32 n = v_sub(t, anchor);
  const vf32 power = v_lookup8(POWERS, t);
  // The instruction takes the floor of n, which is what the table left.
  return _mm512_maskz_scalef_ps(
      _knot_mask16(vanishes), v_fma(power, method->excess(exp_reduce(method, x, n), t), power), n);
}

INLINE void exp_of_four_by_scalef(const exp_method *method, vf32 *a, vf32 *b, vf32 *c, vf32 *d) {
  *a = exp_by_scalef(method, *a);
  *b = exp_by_scalef(method, *b);
  *c = exp_by_scalef(method, *c);
  *d = exp_by_scalef(method, *d);
}

#define EXP_BY_SCALEF &EXP_LUT8_P3, exp_by_scalef, exp_of_four_by_scalef
