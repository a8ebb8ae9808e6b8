// Elements of f32, f16, bf16, s8 or u8, to and from floats.
#pragma once

#include "backends/layout/nest.h"
#include "backends/simd/simd.h"

INLINE vf32 load_as_floats(uint32_t type, const void *p) {
  switch (type) {
  case ULPB_F16:
    return v_load_f16(p);
  case ULPB_BF16:
    return v_bits_shift_left(v_load_u16(p), 16);
  case ULPB_S8:
    return v_bits_to_float(v_load_s8(p));
  case ULPB_U8:
    return v_bits_to_float(v_load_u8(p));
  default:
    return v_load(p);
  }
}

// To nearest even: add just under half of what is dropped, and the last bit that is kept.
INLINE vf32 round_to_bf16(vf32 v) {
  const vf32 odd = v_bits_and(v_bits_shift_right(v, 16), v_bits_set(1));
  const vf32 rounded = v_bits_add(v, v_bits_add(odd, v_bits_set(0x7fff)));
  const vf32 quieted = v_bits_or(v, v_bits_set(0x400000));
  return v_bits_shift_right(v_select(v_unordered(v, v), quieted, rounded), 16);
}

// Two vectors of bf16 as their even and odd elements, which need no shuffle.
INLINE void load_bf16_pairs(const void *p, vf32 *even, vf32 *odd) {
  *even = v_bits_shift_left(v_load_unaligned(p), 16);
  *odd = v_bits_and(v_load_unaligned(p), v_bits_set(0xffff0000));
}

// Cheaper than round_to_bf16: ties round away from zero, and NaN gets no test. That suits an
// inexact result of bf16 inputs, whose NaN has no low bits that could carry into the exponent.
INLINE void store_bf16_pairs(void *p, vf32 even, vf32 odd) {
  const vf32 half = v_bits_set(0x8000);
  v_store_unaligned(p, v_bits_or(v_bits_shift_right(v_bits_add(even, half), 16),
                                 v_bits_and(v_bits_add(odd, half), v_bits_set(0xffff0000))));
}

// One vector in order, rounded in the same way.
INLINE void store_bf16_quickly(void *p, vf32 v) {
  v_store_u16(p, v_bits_shift_right(v_bits_add(v, v_bits_set(0x8000)), 16));
}

// Adding 1.5 * 2^23 rounds, and leaves the integer in the low bits. NaN becomes 0.
INLINE vf32 round_to_byte(vf32 v, float least, float most) {
  const vf32 number = v_select(v_equal(v, v), v, v_set(0));
  return v_add(v_min(v_set(most), v_max(v_set(least), number)), v_set(0x1.8p23f));
}

INLINE void store_from_floats(uint32_t type, void *p, vf32 v) {
  switch (type) {
  case ULPB_F16:
    v_store_f16(p, v);
    break;
  case ULPB_BF16:
    v_store_u16(p, round_to_bf16(v));
    break;
  case ULPB_S8:
    v_store_u8(p, round_to_byte(v, -128, 127));
    break;
  case ULPB_U8:
    v_store_u8(p, round_to_byte(v, 0, 255));
    break;
  default:
    v_store(p, v);
  }
}

// Between `count` elements at a stride and dense floats, which need a vector's room past the count.
void to_floats(uint32_t type, const void *p, ptrdiff_t stride, size_t count, float *floats)
    PER_ISA(to_floats);
void from_floats(uint32_t type, void *p, ptrdiff_t stride, size_t count, const float *floats)
    PER_ISA(from_floats);
