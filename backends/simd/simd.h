// The vector layer. Each instruction set's floats.h defines:
//
//   vf32, vf64, vmask       floats; doubles; one flag per float. They may be sizeless, so they
//                           cannot sit in arrays or structs.
//   V_MAX_LANES             a constant that v_lanes() never exceeds
//   V_MAX_KEEPS_NAN         1 if the maxima of floats, and v_min, return NaN for any NaN operand
//   V_REGISTER              optional: the asm constraint for a vf32, which interleaved.h needs
//   V_FAST_GATHER           optional: v_gather and v_scatter beat a copy of each element
//   V_OVERLAPS_BLOCKS       optional: 1 if there are registers to begin a block of softmax before
//                           the last has ended
//
//   v_lanes()               floats per vector, a power of two
//   v_set(x)  v_load(p)  v_store(p, v)
//   v_load_unaligned(p)  v_store_unaligned(p, v)          optional: p has only 2 bytes' alignment
//   v_load4(p, &a..&d)  v_store4(p, a..d)                 optional: four vectors in a row
//   v_stream(p, v)  v_stream_end()                        optional: aligned, and past the caches
//   v_load_first(p, n, fill)  v_store_first(p, n, v)      touch n < v_lanes() floats and no more,
//                                                         at any alignment
//   v_gather(p, stride, n, fill)  v_scatter(p, stride, n, v)   p[i * stride] for i < n <= v_lanes()
//   v_load_quads(p, stride, q0..q3)  v_store_quads(...)   lane i of qk is p[i * stride + k]
//
//   v_add  v_sub  v_mul  v_div  v_abs  v_neg
//   v_fma(a, b, c)          a * b + c, rounded once
//   v_fma_strict            optional: stands in for v_fma where exp needs IEEE rounding
//   v_max(a, b)  v_min(a, b)     NaN if b is NaN; either operand if only a is
//   v_max_number(a, b)           optional: a cheaper v_max, which is either operand if one is NaN
//   v_reduce_max(v)  v_reduce_add(v)     the sum errs by no more than a balanced tree
//   v_less  v_equal  v_unordered  v_either(m, m)  v_any(m)  v_count(m)  v_select(m, yes, no)
//
//   On the bits of each lane, as an integer:
//   v_bits_set(u)  v_bits_add  v_bits_sub  v_bits_and  v_bits_or
//   v_bits_shift_left(v, count)  v_bits_shift_right(v, count)      zeros come in
//   v_bits_to_float(v)  v_bits_min(a, b)      as signed integers
//   v_bits_any(v, u)        whether any lane has a bit of u
//   v_lookup8(table, v)     the bits table[v % 8]
//
//   v_scalef(zero, v, n)    optional: v 2^floor(n), rounded once; +0 in the lanes of the mask
//   v_significand(v)        optional: the m in [3/4, 3/2) with v = m 2^k.
//                           1 for 0 and +inf; NaN below 0
//   v_exponent(v)           with it: floor(log2 |v|), even of subnormal numbers, 0 and infinity
//   v_fexpa(v)              optional: 2^(k / 64 - 127), where k is the low 14 bits
//
//   v_load_u16  v_load_u8  v_load_s8     v_lanes() narrow integers, extended
//   v_store_u16  v_store_u8              each lane's low bits
//
//   v_load_f16  v_store_f16              v_lanes() halves; rounds to nearest even
//
//   v_widen_low  v_widen_high  v_narrow(low, high)        between a vf32 and its two halves, which
//   w_load(p, &low, &high)  w_store(p, low, high)         need not be the first and last lanes.
//                                                         If w_lanes() is v_lanes(), each half is
//                                                         the whole, and only `low` is read
//   w_set  w_add  w_sub  w_mul  w_div  w_reduce_add(low, high)
//
//   For doubles on their own, with w_lanes() to a vector, as their v_ namesakes:
//   wmask  w_load_one  w_store_one  w_max  w_min  w_less  w_equal  w_select  w_reduce_max
//   w_all(m)  w_bits_shift_left  w_mul_add(a, b, c), which may round the product.
//   V_MAX_KEEPS_NAN does not hold for these
//
// It also defines the integers that integers.h describes.
#pragma once

#include "backends/isa.h"

#define V_INFINITY __builtin_inff()

#include SIMD_HEADER

#ifndef v_load4
INLINE void v_load4(const float *p, vf32 *a, vf32 *b, vf32 *c, vf32 *d) {
  *a = v_load(p);
  *b = v_load(p + v_lanes());
  *c = v_load(p + 2 * v_lanes());
  *d = v_load(p + 3 * v_lanes());
}

INLINE void v_store4(float *p, vf32 a, vf32 b, vf32 c, vf32 d) {
  v_store(p, a);
  v_store(p + v_lanes(), b);
  v_store(p + 2 * v_lanes(), c);
  v_store(p + 3 * v_lanes(), d);
}
#endif

#ifndef v_load_unaligned
#define v_load_unaligned v_load
#define v_store_unaligned v_store
#endif

#ifndef V_OVERLAPS_BLOCKS
#define V_OVERLAPS_BLOCKS 0
#endif

#ifndef v_max_number
#define v_max_number v_max
#endif

#ifdef v_stream
#define V_STREAMS 1
#else
#define V_STREAMS 0
static inline void v_stream(float *p, vf32 v) { v_store(p, v); }
static inline void v_stream_end(void) {}
#endif
