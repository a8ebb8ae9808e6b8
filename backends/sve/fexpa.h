// exp through FEXPA, which turns the low bits of t into 2^(n) for n in 64ths.
#pragma once

#include "backends/kernels/exp_core.h"

INLINE vf32 fexpa_power(vf32 t) { return svexpa(bits_of(t)); }

// Within 0.12 u.
INLINE vf32 excess_p2(vf32 r, vf32 t) {
  (void)t;
  return v_mul(linear(r, 0x1.fffffep-2f, 0x1.00003ep0f), r);
}

static const exp_method EXP_FEXPA = {64, fexpa_power, excess_p2, true};
