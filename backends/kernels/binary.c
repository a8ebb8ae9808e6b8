// The binary kernels of a backend that has floats.
#include "backends/kernels/binary_integers.h"
#include "backends/kernels/binary_pow.h"
#include "backends/kernels/binary_rows.h"

// To a half's spacing, by adding and subtracting 1.5 * 2^13 times the binade. Overflow is left to
// the conversion.
INLINE vf32 round_to_f16(vf32 v) {
  const vf32 binade =
      v_min(v_max(v_bits_and(v, v_set(V_INFINITY)), v_set(0x1p-14f)), v_set(0x1p16f));
  const vf32 rounded = v_fma(binade, v_set(-0x1.8p13f), v_fma(binade, v_set(0x1.8p13f), v));
  return v_bits_or(rounded, v_bits_and(v, v_set(-0.0f)));
}

// A float has over twice a half's digits, so rounding to it first changes no exact operation.
INLINE vf32 float_arithmetic(binary_op op, uint32_t type, vf32 a, vf32 b) {
  switch (op) {
  case BINARY_add:
    return v_add(a, b);
  case BINARY_sub:
    return v_sub(a, b);
  case BINARY_mul:
    return v_mul(a, b);
  case BINARY_squared_diff: {
    const vf32 distance = type == ULPB_F16 ? round_to_f16(v_sub(a, b)) : v_sub(a, b);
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

INLINE void float_block(binary_op op, uint32_t type, const void *a, const void *b, void *y) {
  if (type == ULPB_F32) {
    v_store(y, float_arithmetic(op, type, v_load(a), v_load(b)));
    return;
  }
  for (size_t half = 0; half < 2; half++) {
    const size_t at = half * v_lanes();
    const vf32 result = float_arithmetic(op, type, v_load_f16((const uint16_t *)a + at),
                                         v_load_f16((const uint16_t *)b + at));
    v_store_f16((uint16_t *)y + at,
                V_F16_TIES_TO_EVEN || op == BINARY_pow ? result : round_to_f16(result));
  }
}

INLINE vintn flags_of(vmask mask) {
  return n_bits_of(v_select(mask, v_bits_set(UINT32_MAX), v_set(0)));
}

// Taking an extreme both ways round brings in both zeros, and any NaN.
INLINE vintn f32_order(binary_op op, uint32_t type, const void *left, const void *right) {
  (void)type;
  const vf32 a = v_load(left);
  const vf32 b = v_load(right);
  switch (op) {
  case BINARY_max:
    return n_or(n_bits_of(v_bits_and(v_max(a, b), v_max(b, a))), flags_of(v_unordered(a, b)));
  case BINARY_min:
    return n_bits_of(v_bits_or(v_min(a, b), v_min(b, a)));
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

// Dividing by 0 or -1 is multiplying by it.
INLINE vintn floor_quotient(vintn a, vintn b) {
  const vintn is_factor = n_equal(4, b, is_negative(4, b));
  const vintn quotient =
      n_select(4, is_factor, a, n_divide(a, n_select(4, is_factor, n_set(4, 1), b)));
  const vintn product = n_mul(4, quotient, b);
  const vintn rounded_up = n_and(inverted(n_equal(4, product, a)), is_negative(4, n_xor(a, b)));
  return n_select(4, is_factor, product, n_add(4, quotient, rounded_up));
}

#define DEFINE_FLOAT(op, type, ...)                                                                \
  DEFINE_BINARY(binary_##op##_##type, float_block(BINARY_##op, TYPE_##type, a, b, y))
#define DEFINE_F32_ORDER(op, type, ...) DEFINE_BINARY_FROM(f32_order, op, type)

BINARY_FLOAT_KERNELS(DEFINE_FLOAT)
BINARY_F32_ORDER_KERNELS(DEFINE_F32_ORDER)
BINARY_F16_ORDER_KERNELS(DEFINE_IN_INTEGER_LANES)
BINARY_INTEGER_KERNELS(DEFINE_IN_INTEGER_LANES)
DEFINE_BINARY(binary_div_s32, n_store(y, floor_quotient(n_load(a), n_load(b))))
