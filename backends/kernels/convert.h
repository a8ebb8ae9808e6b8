// Runs of f32, f16, bf16, s8 or u8, to and from dense floats.
#pragma once

#include "backends/kernels/nest.h"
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
  return v_bits_shift_right(v_select(v_unordered(v, v), v_bits_set(0x7fc00000), rounded), 16);
}

// Two vectors of bf16 as their even and odd elements, which need no shuffle.
INLINE void load_bf16_pairs(const float *p, vf32 *even, vf32 *odd) {
  *even = v_bits_shift_left(v_load(p), 16);
  *odd = v_bits_and(v_load(p), v_bits_set(0xffff0000));
}

// For inexact results computed from bf16 alone. Their ties may as well round away from zero, and
// their NaNs, an input's or the default one, have no low bits that could carry.
INLINE void store_bf16_pairs(float *p, vf32 even, vf32 odd) {
  const vf32 half = v_bits_set(0x8000);
  v_store(p, v_bits_or(v_bits_shift_right(v_bits_add(even, half), 16),
                       v_bits_and(v_bits_add(odd, half), v_bits_set(0xffff0000))));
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

INLINE void convert_vector(uint32_t type, bool inward, char *p, float *floats) {
  if (inward) {
    v_store(floats, load_as_floats(type, p));
  } else {
    store_from_floats(type, p, v_load(floats));
  }
}

// Elements at a step, and a run shorter than a vector, are packed in a buffer on the way.
INLINE void convert_packed(uint32_t type, bool inward, char *p, ptrdiff_t step, size_t count,
                           float *floats) {
  enum { PACKED = 256 };
  _Alignas(64) char packed[(PACKED + V_MAX_LANES) * sizeof(float)];
  const size_t width = type_bytes(type);
  for (size_t start = 0; start < count; start += PACKED) {
    const size_t length = at_most(count - start, PACKED);
    char *first = p + (ptrdiff_t)(start * width) * step;
    if (inward) {
      v_store((float *)(packed + (length & -v_lanes()) * width), v_set(0));
      for (size_t i = 0; i < length; i++) {
        __builtin_memcpy(packed + i * width, first + (ptrdiff_t)(i * width) * step, width);
      }
    }
    for (size_t at = 0; at < length; at += v_lanes()) {
      convert_vector(type, inward, packed + at * width, floats + start + at);
    }
    for (size_t i = 0; !inward && i < length; i++) {
      __builtin_memcpy(first + (ptrdiff_t)(i * width) * step, packed + i * width, width);
    }
  }
}

INLINE void convert_run(uint32_t type, bool inward, char *p, ptrdiff_t step, size_t count,
                        float *floats) {
  if (step != 1 || count < v_lanes()) {
    convert_packed(type, inward, p, step, count, floats);
    return;
  }
  const size_t last = count - v_lanes(); // overlaps the vector before it
#pragma GCC unroll 4
  for (size_t at = 0; at < last; at += v_lanes()) {
    convert_vector(type, inward, p + at * type_bytes(type), floats + at);
  }
  convert_vector(type, inward, p + last * type_bytes(type), floats + last);
}

INLINE void convert_any(uint32_t type, bool inward, char *p, ptrdiff_t step, size_t count,
                        float *floats) {
  switch (type) {
  case ULPB_F16:
    convert_run(ULPB_F16, inward, p, step, count, floats);
    break;
  case ULPB_BF16:
    convert_run(ULPB_BF16, inward, p, step, count, floats);
    break;
  case ULPB_S8:
    convert_run(ULPB_S8, inward, p, step, count, floats);
    break;
  case ULPB_U8:
    convert_run(ULPB_U8, inward, p, step, count, floats);
    break;
  default:
    convert_run(ULPB_F32, inward, p, step, count, floats);
  }
}

// Each may touch up to a vector of `floats` past the count.
static void to_floats(uint32_t type, const void *p, ptrdiff_t step, size_t count, float *floats) {
  convert_any(type, true, (char *)p, step, count, floats);
}

static void from_floats(uint32_t type, void *p, ptrdiff_t step, size_t count, const float *floats) {
  convert_any(type, false, p, step, count, (float *)floats);
}
