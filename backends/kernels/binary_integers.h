// The binary operations that need only integer lanes: those on integers, and the order of floats.
#pragma once

#include "backends/kernels/binary_walk.h"

typedef enum {
  BINARY_add,
  BINARY_sub,
  BINARY_mul,
  BINARY_squared_diff,
  BINARY_prelu,
  BINARY_div,
  BINARY_pow,
  BINARY_max,
  BINARY_min,
  BINARY_equal, // the comparisons come last
  BINARY_not_equal,
  BINARY_greater,
  BINARY_greater_equal,
  BINARY_less,
  BINARY_less_equal,
} binary_op;

enum {
  TYPE_f32 = ULPB_F32,
  TYPE_f16 = ULPB_F16,
  TYPE_s32 = ULPB_S32,
  TYPE_s16 = ULPB_S16,
  TYPE_s8 = ULPB_S8,
  TYPE_u8 = ULPB_U8,
};

INLINE vint inverted(vint flags) { return i_xor(flags, i_set(4, UINT32_MAX)); }
INLINE vint is_negative(size_t width, vint v) { return i_greater(width, i_set(width, 0), v); }

INLINE vint integer_arithmetic(binary_op op, size_t width, vint a, vint b) {
  switch (op) {
  case BINARY_add:
    return i_add(width, a, b);
  case BINARY_sub:
    return i_sub(width, a, b);
  case BINARY_mul:
    return i_mul(width, a, b);
  case BINARY_squared_diff:
    return i_mul(width, i_sub(width, a, b), i_sub(width, a, b));
  case BINARY_prelu:
    return i_select(width, is_negative(width, a), i_mul(width, a, b), a);
  case BINARY_max:
    return i_max(width, a, b);
  default:
    return i_min(width, a, b);
  }
}

INLINE vint integer_comparison(binary_op op, size_t width, vint a, vint b) {
  switch (op) {
  case BINARY_equal:
    return i_equal(width, a, b);
  case BINARY_not_equal:
    return inverted(i_equal(width, a, b));
  case BINARY_greater:
    return i_greater(width, a, b);
  case BINARY_greater_equal:
    return inverted(i_greater(width, b, a));
  case BINARY_less:
    return i_greater(width, b, a);
  default:
    return inverted(i_greater(width, a, b));
  }
}

INLINE vint float_size(size_t width, vint v) {
  return i_and(v, i_set(width, width == 2 ? INT16_MAX : INT32_MAX));
}

INLINE vint either_is_nan(size_t width, vint a, vint b) {
  return i_greater(width, i_max(width, float_size(width, a), float_size(width, b)),
                   i_set(width, width == 2 ? 0x7c00 : 0x7f800000));
}

// An integer that sorts as the float does; both zeros give 0.
INLINE vint float_rank(size_t width, vint v) {
  return i_select(width, is_negative(width, v), i_sub(width, i_set(width, 0), float_size(width, v)),
                  v);
}

// As integers, floats are in order unless both are negative. A lane of all ones is NaN.
INLINE vint extreme_by_bits(binary_op op, size_t width, vint a, vint b) {
  const vint high = i_max(width, a, b);
  const vint low = i_min(width, a, b);
  const vint reversed = is_negative(width, high);
  return i_or(either_is_nan(width, a, b), op == BINARY_max ? i_select(width, reversed, low, high)
                                                           : i_select(width, reversed, high, low));
}

INLINE vint comparison_by_bits(binary_op op, size_t width, vint a, vint b) {
  const vint flags = integer_comparison(op, width, float_rank(width, a), float_rank(width, b));
  const vint nan = either_is_nan(width, a, b);
  return op == BINARY_not_equal ? i_or(flags, nan) : i_and(flags, inverted(nan));
}

// The result for one vector of each input: numbers, or flags of the inputs' width.
typedef vint vector_function(binary_op op, uint32_t type, const void *a, const void *b);

INLINE vint in_integer_lanes(binary_op op, uint32_t type, const void *left, const void *right) {
  const size_t width = type_bytes(type);
  const vint bias = i_set(1, type == ULPB_U8 ? 0x80 : 0); // makes unsigned bytes signed
  const vint a = i_xor(i_load(left), bias);
  const vint b = i_xor(i_load(right), bias);
  if (type == ULPB_F32 || type == ULPB_F16) {
    return op < BINARY_equal ? extreme_by_bits(op, width, a, b)
                             : comparison_by_bits(op, width, a, b);
  }
  return op < BINARY_equal ? integer_arithmetic(op, width, a, b)
                           : integer_comparison(op, width, a, b);
}

INLINE vint packed_pair(vector_function *function, binary_op op, uint32_t type, const char *a,
                        const char *b) {
  return i_pack_flags(function(op, type, a, b), function(op, type, a + i_bytes(), b + i_bytes()));
}

INLINE vint output_vector(vector_function *function, binary_op op, uint32_t type, const char *a,
                          const char *b) {
  if (op < BINARY_equal || type_bytes(type) == 1) {
    return function(op, type, a, b);
  }
  const vint low = packed_pair(function, op, type, a, b);
  return type_bytes(type) == 2
             ? low
             : i_pack_flags(low,
                            packed_pair(function, op, type, a + 2 * i_bytes(), b + 2 * i_bytes()));
}

#define DEFINE_BINARY_FROM(function, op, type)                                                     \
  DEFINE_BINARY(binary_##op##_##type,                                                              \
                i_store(y, output_vector(function, BINARY_##op, TYPE_##type, a, b)))

#define DEFINE_IN_INTEGER_LANES(op, type, ...) DEFINE_BINARY_FROM(in_integer_lanes, op, type)
