// Makes the formulas that are included after it work on four vectors at once, a step at a time.
//
// A formula is a long chain of dependent steps. Four calls in a row fill the processor's scheduler
// with steps that wait, and compilers do not mingle them. So from here on a vf32 is four registers,
// and each primitive that formulas use takes its step in all four. Sizeless and scalar layers stay
// as they are, and get four calls.
#pragma once

#include "backends/simd/simd.h"

typedef vf32 vregister;

// Only if every lane of the four is below `bound` in size, and always if they are below half of it.
INLINE bool are_all_below(float bound, vf32 a, vf32 b, vf32 c, vf32 d) {
  if (v_lanes() == 1) { // where an FMA may be several steps
    const vf32 limit = v_set(bound);
    return v_any(v_less(v_abs(a), limit)) && v_any(v_less(v_abs(b), limit)) &&
           v_any(v_less(v_abs(c), limit)) && v_any(v_less(v_abs(d), limit));
  }
  const vf32 squares = v_fma(d, d, v_fma(c, c, v_fma(b, b, v_fma(a, a, v_set(1)))));
  return v_count(v_less(squares, v_set(bound * bound))) == (int)v_lanes();
}

#ifndef V_REGISTER

INLINE void apply_to_four(vf32 (*f)(vf32), vf32 *a, vf32 *b, vf32 *c, vf32 *d) {
  *a = f(*a);
  *b = f(*b);
  *c = f(*c);
  *d = f(*d);
}

#else

typedef struct {
  vf32 a, b, c, d;
} four_vectors;

typedef struct {
  vmask a, b, c, d;
} four_masks;

INLINE void apply_to_four(four_vectors (*f)(four_vectors), vf32 *a, vf32 *b, vf32 *c, vf32 *d) {
  const four_vectors y = f((four_vectors){*a, *b, *c, *d});
  *a = y.a;
  *b = y.b;
  *c = y.c;
  *d = y.d;
}

// Holds the compiler to the order of the source, with each step taken in all four before the next.
INLINE four_vectors in_step(four_vectors v) {
  __asm__ volatile(""
                   : "+" V_REGISTER(v.a), "+" V_REGISTER(v.b), "+" V_REGISTER(v.c),
                     "+" V_REGISTER(v.d));
  return v;
}

// Defines four_NAME. Its last argument is a macro that picks one register's arguments for v_NAME.
#define FOURFOLD(type, name, parameters, PICK)                                                     \
  INLINE type four_##name parameters {                                                             \
    return (type){v_##name(PICK(a)), v_##name(PICK(b)), v_##name(PICK(c)), v_##name(PICK(d))};     \
  }
#define PICK_CONSTANT(part) x
#define PICK_X(part) x.part
#define PICK_XY(part) x.part, y.part
#define PICK_XYZ(part) x.part, y.part, z.part
#define PICK_X_COUNT(part) x.part, count
#define PICK_TABLE_X(part) table, x.part
#define FOURFOLD_UNARY(name) FOURFOLD(four_vectors, name, (four_vectors x), PICK_X)
#define FOURFOLD_BINARY(type, name) FOURFOLD(type, name, (four_vectors x, four_vectors y), PICK_XY)

FOURFOLD(four_vectors, set, (float x), PICK_CONSTANT)
FOURFOLD(four_vectors, bits_set, (uint32_t x), PICK_CONSTANT)
FOURFOLD(four_vectors, fma, (four_vectors x, four_vectors y, four_vectors z), PICK_XYZ)
FOURFOLD(four_vectors, select, (four_masks x, four_vectors y, four_vectors z), PICK_XYZ)
FOURFOLD(four_vectors, bits_shift_left, (four_vectors x, int count), PICK_X_COUNT)
FOURFOLD(four_vectors, bits_shift_right, (four_vectors x, int count), PICK_X_COUNT)
FOURFOLD(four_vectors, lookup8, (const uint32_t table[8], four_vectors x), PICK_TABLE_X)
FOURFOLD_UNARY(abs)
FOURFOLD_UNARY(neg)
FOURFOLD_UNARY(bits_to_float)
FOURFOLD_BINARY(four_vectors, add)
FOURFOLD_BINARY(four_vectors, sub)
FOURFOLD_BINARY(four_vectors, mul)
FOURFOLD_BINARY(four_vectors, div)
FOURFOLD_BINARY(four_vectors, max)
FOURFOLD_BINARY(four_vectors, min)
FOURFOLD_BINARY(four_vectors, bits_add)
FOURFOLD_BINARY(four_vectors, bits_sub)
FOURFOLD_BINARY(four_vectors, bits_and)
FOURFOLD_BINARY(four_vectors, bits_or)
FOURFOLD_BINARY(four_vectors, bits_min)
FOURFOLD_BINARY(four_masks, less)
FOURFOLD_BINARY(four_masks, equal)

#define vf32 four_vectors
#define vmask four_masks
#define v_fma(x, y, z) in_step(four_fma(x, y, z))
#define v_set four_set
#define v_bits_set four_bits_set
#define v_select four_select
#define v_bits_shift_left four_bits_shift_left
#define v_bits_shift_right four_bits_shift_right
#define v_lookup8 four_lookup8
#define v_abs four_abs
#define v_neg four_neg
#define v_bits_to_float four_bits_to_float
#define v_add(x, y) in_step(four_add(x, y))
#define v_sub(x, y) in_step(four_sub(x, y))
#define v_mul(x, y) in_step(four_mul(x, y))
#define v_div(x, y) in_step(four_div(x, y))
#define v_max four_max
#define v_min four_min
#define v_bits_add four_bits_add
#define v_bits_sub four_bits_sub
#define v_bits_and four_bits_and
#define v_bits_or four_bits_or
#define v_bits_min four_bits_min
#define v_less four_less
#define v_equal four_equal

#ifdef v_scalef
FOURFOLD(four_vectors, scalef, (four_masks x, four_vectors y, four_vectors z), PICK_XYZ)
#undef v_scalef
#define v_scalef four_scalef
#endif

#ifdef v_significand
FOURFOLD_UNARY(significand)
FOURFOLD_UNARY(exponent)
#undef v_significand
#define v_significand four_significand
#define v_exponent four_exponent
#endif

#endif
