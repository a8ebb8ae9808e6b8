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
