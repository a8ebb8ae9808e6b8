// The binary kernels of an instruction set that has floats.
#include "backends/math/pow.h"
#include "backends/ops/binary/integers.h"

// Rounds to f16's spacing, by adding and subtracting 1.5 * 2^13 times the binade. Overflow is left
// to the conversion.
INLINE vf32 round_to_f16(vf32 v) {
  const vf32 binade =
      v_min(v_max(v_bits_and(v, v_set(V_INFINITY)), v_set(0x1p-14f)), v_set(0x1p16f));
  const vf32 rounded = v_fma(binade, v_set(-0x1.8p13f), v_fma(binade, v_set(0x1.8p13f), v));
  return v_bits_or(rounded, v_bits_and(v, v_set(-0.0f)));
}

// True on every processor. Bochs 2.7 rounds ties up, so there round_to_f16 goes first.
static inline bool converts_ties_to_even(void) {
  const volatile float tie = 1 + 0x1p-11f;
  uint16_t halves[V_MAX_LANES];
  v_store_f16(halves, v_set(tie));
  return halves[0] % 2 == 0;
}

INLINE void store_halves(bool rounds_first, uint16_t *p, vf32 v) {
  v_store_f16(p, rounds_first ? round_to_f16(v) : v);
}

INLINE vf32 as_halves(bool rounds_first, vf32 v) {
  uint16_t halves[V_MAX_LANES];
  store_halves(rounds_first, halves, v);
  return v_load_f16(halves);
}

// f32 has 2 * 11 + 2 digits, so +, -, * and / round to f16 through it as they would directly.
INLINE vf32 float_arithmetic(binary_op op, uint32_t type, bool rounds_first, vf32 a, vf32 b) {
  switch (op) {
  case BINARY_add:
    return v_add(a, b);
  case BINARY_sub:
    return v_sub(a, b);
  case BINARY_mul:
    return v_mul(a, b);
  case BINARY_squared_diff: {
    const vf32 distance = type == ULPB_F16 ? as_halves(rounds_first, v_sub(a, b)) : v_sub(a, b);
    return v_mul(distance, distance);
  }
  case BINARY_prelu:
    return v_select(v_less(v_set(0), a), a, v_mul(a, b));
  case BINARY_div:
    return v_div(a, b);
  default:
    // For halves, a little low: a result that rounded up to 65520 as a float would overflow.
    return v_mul(float_pow(a, b), v_set(type == ULPB_F16 ? 1 - 0x1p-23f : 1));
  }
}

INLINE void f16_block(binary_op op, bool rounds_first, const uint16_t *a, const uint16_t *b,
                      uint16_t *y) {
  for (size_t half = 0; half < 2; half++) {
    const size_t at = half * v_lanes();
    store_halves(
        rounds_first, y + at,
        float_arithmetic(op, ULPB_F16, rounds_first, v_load_f16(a + at), v_load_f16(b + at)));
  }
}

INLINE vint flags_of(vmask mask) {
  return i_bits_of(v_select(mask, v_bits_set(UINT32_MAX), v_set(0)));
}

// v_max and v_min may return either of two zeros, and may drop a NaN. Combining the bits of both
// operand orders gives max(-0, +0) = +0 and min(-0, +0) = -0, and keeps the NaN.
INLINE vint f32_order(binary_op op, uint32_t type, const void *left, const void *right) {
  (void)type;
  const vf32 a = v_load(left);
  const vf32 b = v_load(right);
  switch (op) {
  case BINARY_max:
    return n_or(i_bits_of(v_bits_and(v_max(a, b), v_max(b, a))), flags_of(v_unordered(a, b)));
  case BINARY_min:
    return i_bits_of(v_bits_or(v_min(a, b), v_min(b, a)));
  case BINARY_equal:
    return flags_of(v_equal(a, b));
  case BINARY_not_equal:
    return inverted(flags_of(v_equal(a, b)));
  case BINARY_greater:
    return flags_of(v_less(b, a));
  case BINARY_greater_equal:
    return flags_of(v_either(v_less(b, a), v_equal(a, b)));
  case BINARY_less:
    return flags_of(v_less(a, b));
  default:
    return flags_of(v_either(v_less(a, b), v_equal(a, b)));
  }
}

// a / 0 is defined as 0, and a / -1 must wrap. Both equal a * b, and never reach i_divide.
INLINE vint floor_quotient(vint a, vint b) {
  const vint is_0_or_minus_1 = n_equal(4, b, is_negative(4, b));
  const vint quotient =
      n_select(4, is_0_or_minus_1, a, i_divide(a, n_select(4, is_0_or_minus_1, i_set(1), b)));
  const vint product = i_mul(quotient, b);
  const vint rounded_up = n_and(inverted(n_equal(4, product, a)), is_negative(4, n_xor(a, b)));
  return n_select(4, is_0_or_minus_1, product, i_add(quotient, rounded_up));
}

// Where stepping three pointers would cost as much as the operation, inputs that are not broadcast
// go four blocks at a time.
INLINE void run_unrolled(binary_op op, block_loop *run, const char *a, size_t a_stride,
                         const char *b, size_t b_stride, char *y, size_t blocks) {
  const bool is_cheap = op == BINARY_add || op == BINARY_sub || op == BINARY_mul ||
                        op == BINARY_max || op == BINARY_min;
  size_t at = 0;
  for (; is_cheap && a_stride && b_stride && blocks >= 4; blocks -= 4) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++, at += n_bytes()) {
      run(a + at, 0, b + at, 0, y + at, 1);
    }
  }
  run(a + at, a_stride, b + at, b_stride, y + at, blocks);
}

#define DEFINE_UNROLLED(name, op, statement)                                                       \
  DEFINE_BLOCK_LOOP(name##_singly, statement)                                                      \
  static void name##_blocks(const char *a, size_t a_stride, const char *b, size_t b_stride,        \
                            char *y, size_t blocks) {                                              \
    run_unrolled(op, name##_singly, a, a_stride, b, b_stride, y, blocks);                          \
  }                                                                                                \
  void name(const ulpb_call *call) { map(call, name##_blocks); }

#define DEFINE_FLOAT(op, type, ...) DEFINE_##type(binary_##op##_##type, BINARY_##op)
#define DEFINE_f32(name, op)                                                                       \
  DEFINE_UNROLLED(name, op, v_store(y, float_arithmetic(op, ULPB_F32, false, v_load(a), v_load(b))))
#define DEFINE_f16(name, op)                                                                       \
  DEFINE_BLOCK_LOOP(name##_blocks, f16_block(op, false, a, b, y))                                  \
  DEFINE_BLOCK_LOOP(name##_rounded_blocks, f16_block(op, true, a, b, y))                           \
  void name(const ulpb_call *call) {                                                               \
    map(call, converts_ties_to_even() ? name##_blocks : name##_rounded_blocks);                    \
  }
#define DEFINE_F32_ORDER(op, type, ...)                                                            \
  DEFINE_UNROLLED(binary_##op##_##type, BINARY_##op,                                               \
                  n_store(y, output_vector(f32_order, BINARY_##op, TYPE_##type, a, b)))

BINARY_FLOAT_FUNCTIONS(DEFINE_FLOAT)
BINARY_F32_ORDER_FUNCTIONS(DEFINE_F32_ORDER)
BINARY_F16_ORDER_FUNCTIONS(DEFINE_IN_INTEGER_LANES)
BINARY_INTEGER_FUNCTIONS(DEFINE_IN_INTEGER_LANES)
DEFINE_BINARY(binary_div_s32, n_store(y, floor_quotient(n_load(a), n_load(b))))
