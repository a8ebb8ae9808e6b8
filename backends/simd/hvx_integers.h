// integers.h on HVX.
#pragma once

#include <stdbool.h>

#include "backends/simd/hvx.h"

#define INLINE HVX_INLINE
#define I_MAX_BYTES VECTOR_BYTES

#include "backends/simd/fixed_integers.h"

INLINE vint i_pack_flags(vint low, vint high) { return Q6_Vb_vpacke_VhVh(high, low); }
