// An exponential for ratios that are rounded to 16 bits. Constants come from scripts/sollya.
#pragma once

#include "backends/math/exp_core.h"

// The error spans 0.31 ULP of f16.
INLINE vf32 excess_p3_whole(vf32 r, vf32 t) {
  (void)t;
  return v_mul(v_fma(linear(r, 0x1.534f7ep-3f, 0x1.02903ap-1f), r, v_set(0x1.000f84p0f)), r);
}

static const exp_method EXP_16_BITS = {
    .entries = 1, .power = whole_power, .excess = excess_p3_whole};

// As exp_scaled, with ln 2 as one float.
INLINE vf32 exp_16_bits(vf32 x, vf32 anchor) {
  const vf32 t = exp_round(x, anchor);
  const vf32 r = exp_reduce_roughly(x, v_sub(t, anchor));
  return v_fma(whole_power(t), excess_p3_whole(r, t), whole_power(t));
}
