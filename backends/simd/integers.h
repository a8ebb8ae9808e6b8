// Integer lanes of any width, which HVX has too. `width` is a lane's bytes: a constant 1,
// 2 or 4. Lanes are signed, and wrap.
//
//   vintn                   a whole register; it may be sizeless
//   n_bytes()               its size, a power of two that never exceeds N_MAX_BYTES
//   n_set(width, x)  n_load(p)  n_store(p, v)      p needs no alignment
//   n_and  n_or  n_xor
//   n_add(width, a, b)  n_sub  n_mul  n_max  n_min
//   n_equal(width, a, b)  n_greater                flags: lanes of all ones, or of zeros
//   n_select(width, flags, yes, no)
//   n_pack_flags(low, high)                        the same flags in order, at half the width
//
//   Only beside floats:
//   n_divide(a, b)          32-bit lanes, toward 0; b is not 0 or -1
//   n_bits_of(v)            a vf32's bits
#pragma once

#ifdef SIMD_HEADER
#include "backends/simd/simd.h"
#else
#include "backends/simd/hvx_integers.h" // nogncheck
#endif
