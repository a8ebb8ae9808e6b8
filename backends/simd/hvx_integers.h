// integers.h on HVX.
#pragma once

#include <stdbool.h>

#include "backends/simd/hvx.h"

#define INLINE HVX_INLINE
#define N_MAX_BYTES VECTOR_BYTES

#include "backends/simd/fixed_integers.h"

INLINE vintn n_pack_flags(vintn low, vintn high) { return Q6_Vb_vpacke_VhVh(high, low); }
