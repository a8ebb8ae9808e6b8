// exp through FEXPA, which turns the low bits of t into 2^(n) for n in 64ths.
#pragma once

#include "backends/kernels/exp_core.h"

INLINE vf32 fexpa_power(vf32 t) { return svexpa(bits_of(t)); }

static const exp_method EXP_FEXPA = {64, fexpa_power, excess_p2, true};
