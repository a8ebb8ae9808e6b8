// The binary operations that need only integer lanes: those on integers, and the order of floats.
#pragma once

#include "backends/layout/map.h"
#include "backends/ops/binary/table.h"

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

INLINE vint inverted(vint flags) { return n_xor(flags, n_set(4, UINT32_MAX)); }
INLINE vint is_negative(size_t width, vint v) { return n_greater(width, n_set(width, 0), v); }

INLINE vint integer_arithmetic(binary_op op, size_t width, vint a, vint b) {
  switch (op) {
  case BINARY_add:
    return n_add(width, a, b);
  case BINARY_sub:
    return n_sub(width, a, b);
  case BINARY_mul:
    return n_mul(width, a, b);
  case BINARY_squared_diff:
    return n_mul(width, n_sub(width, a, b), n_sub(width, a, b));
  case BINARY_prelu:
    return n_select(width, is_negative(width, a), n_mul(width, a, b), a);
  case BINARY_max:
    return n_max(width, a, b);
  default:
    return n_min(width, a, b);
  }
}

INLINE vint integer_comparison(binary_op op, size_t width, vint a, vint b) {
  switch (op) {
  case BINARY_equal:
    return n_equal(width, a, b);
  case BINARY_not_equal:
    return inverted(n_equal(width, a, b));
  case BINARY_greater:
    return n_greater(width, a, b);
  case BINARY_greater_equal:
    return inverted(n_greater(width, b, a));
  case BINARY_less:
    return n_greater(width, b, a);
  default:
    return inverted(n_greater(width, a, b));
  }
}

INLINE vint float_magnitude(size_t width, vint v) {
  return n_and(v, n_set(width, width == 2 ? INT16_MAX : INT32_MAX));
}

INLINE vint either_is_nan(size_t width, vint a, vint b) {
  return n_greater(width, n_max(width, float_magnitude(width, a), float_magnitude(width, b)),
                   n_set(width, width == 2 ? 0x7c00 : 0x7f800000));
}

// An integer that sorts as the float does; both zeros give 0.
INLINE vint float_rank(size_t width, vint v) {
  return n_select(width, is_negative(width, v),
                  n_sub(width, n_set(width, 0), float_magnitude(width, v)), v);
}

// As integers, floats are in order unless both are negative. A lane of all ones is NaN.
INLINE vint extreme_by_bits(binary_op op, size_t width, vint a, vint b) {
  const vint high = n_max(width, a, b);
  const vint low = n_min(width, a, b);
  const vint reversed = is_negative(width, high);
  return n_or(either_is_nan(width, a, b), op == BINARY_max ? n_select(width, reversed, low, high)
                                                           : n_select(width, reversed, high, low));
}

INLINE vint comparison_by_bits(binary_op op, size_t width, vint a, vint b) {
  const vint flags = integer_comparison(op, width, float_rank(width, a), float_rank(width, b));
  const vint nan = either_is_nan(width, a, b);
  return op == BINARY_not_equal ? n_or(flags, nan) : n_and(flags, inverted(nan));
}

// The result for one vector of each input: numbers, or flags of the inputs' width.
typedef vint vector_function(binary_op op, uint32_t type, const void *a, const void *b);

INLINE vint in_integer_lanes(binary_op op, uint32_t type, const void *left, const void *right) {
  const size_t width = type_bytes(type);
  vint a = n_load(left);
  vint b = n_load(right);
  if (type == ULPB_U8) { // less 128, they are signed and in the same order
    a = n_xor(a, n_set(1, 0x80));
    b = n_xor(b, n_set(1, 0x80));
  }
  if (type == ULPB_F32 || type == ULPB_F16) {
    return op < BINARY_equal ? extreme_by_bits(op, width, a, b)
                             : comparison_by_bits(op, width, a, b);
  }
  return op < BINARY_equal ? integer_arithmetic(op, width, a, b)
                           : integer_comparison(op, width, a, b);
}

INLINE vint packed_pair(vector_function *function, binary_op op, uint32_t type, const char *a,
                        const char *b) {
  return n_pack_flags(function(op, type, a, b), function(op, type, a + n_bytes(), b + n_bytes()));
}

INLINE vint output_vector(vector_function *function, binary_op op, uint32_t type, const char *a,
                          const char *b) {
  if (op < BINARY_equal || type_bytes(type) == 1) {
    return function(op, type, a, b);
  }
  const vint low = packed_pair(function, op, type, a, b);
  return type_bytes(type) == 2
             ? low
             : n_pack_flags(low,
                            packed_pair(function, op, type, a + 2 * n_bytes(), b + 2 * n_bytes()));
}

// Takes a statement as DEFINE_BLOCK_LOOP does.
#define DEFINE_BINARY(name, statement)                                                             \
  DEFINE_BLOCK_LOOP(name##_blocks, statement)                                                      \
  void name(const ulpb_call *call) { map(call, name##_blocks); }

#define DEFINE_BINARY_FROM(function, op, type)                                                     \
  DEFINE_BINARY(binary_##op##_##type,                                                              \
                n_store(y, output_vector(function, BINARY_##op, TYPE_##type, a, b)))

#define DEFINE_IN_INTEGER_LANES(op, type, ...) DEFINE_BINARY_FROM(in_integer_lanes, op, type)
