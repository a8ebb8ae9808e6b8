// The integer part of the vector layer, which HVX has too. `width` is a lane's bytes: a constant 1,
// 2 or 4. Lanes are signed, and wrap.
//
//   vint                    a whole register; it may be sizeless
//   i_bytes()               its size, a power of two that never exceeds I_MAX_BYTES
//   i_set(width, x)  i_load(p)  i_store(p, v)      p needs no alignment
//   i_and  i_or  i_xor
//   i_add(width, a, b)  i_sub  i_mul  i_max  i_min
//   i_equal(width, a, b)  i_greater                flags: lanes of all ones, or of zeros
//   i_select(width, flags, yes, no)
//   i_pack_flags(low, high)                        the same flags in order, at half the width
//
//   Only beside floats:
//   i_divide(a, b)          32-bit lanes, toward 0; b is not 0 or -1
//   i_bits_of(v)            a vf32's bits
#pragma once

#ifdef SIMD_HEADER
#include "backends/simd/simd.h"
#else
#include "backends/simd/hvx_integers.h" // nogncheck
#endif
