// The primitives of floats.h that can take a constant from a scalar register.
#pragma once

typedef union {
  float value;
  uint32_t bits;
} float_bits;

INLINE vf32 splat_float(float x) { return OF_32(__riscv_vfmv_v_f_f32)(x, VL); }
INLINE vf64 splat_double(double x) { return OF_64(__riscv_vfmv_v_f_f64)(x, VL); }
#define SCALAR_OF_splat_float (float)
#define SCALAR_OF_splat_double (double)
#define v_set(x) MARKED(splat_float, x)
#define w_set(x) MARKED(splat_double, x)
#define v_bits_set(u) v_set((float_bits){.bits = (u)}.value)

// An instruction takes a scalar only as its second operand, so `reversed` serves for a scalar a.
#define EITHER_SCALAR(result, name, vector, scalar, plain, reversed)                               \
  OVERLOADED result name(vector a, vector b) { return __riscv_##plain(a, b, VL); }                 \
  OVERLOADED result name(vector a, scalar b) { return __riscv_##plain(a, b, VL); }                 \
  OVERLOADED result name(scalar a, vector b) { return __riscv_##reversed(b, a, VL); }              \
  OVERLOADED result name(scalar a, scalar b) { return name(splat_##scalar(a), b); }

// The maximum and the minimum go by a mask, because vfmax and vfmin drop NaN.
#define DEFINE_ARITHMETIC(vector, scalar)                                                          \
  EITHER_SCALAR(vector, rvv_add, vector, scalar, vfadd, vfadd)                                     \
  EITHER_SCALAR(vector, rvv_sub, vector, scalar, vfsub, vfrsub)                                    \
  EITHER_SCALAR(vector, rvv_mul, vector, scalar, vfmul, vfmul)                                     \
  EITHER_SCALAR(vector, rvv_div, vector, scalar, vfdiv, vfrdiv)                                    \
  EITHER_SCALAR(vmask, rvv_less, vector, scalar, vmflt, vmfgt)                                     \
  EITHER_SCALAR(vmask, rvv_equal, vector, scalar, vmfeq, vmfeq)                                    \
  OVERLOADED vector rvv_select(vmask mask, vector yes, vector no) {                                \
    return __riscv_vmerge(no, yes, mask, VL);                                                      \
  }                                                                                                \
  OVERLOADED vector rvv_select(vmask mask, scalar yes, vector no) {                                \
    return __riscv_vfmerge(no, yes, mask, VL);                                                     \
  }                                                                                                \
  OVERLOADED vector rvv_max(vector a, vector b) { return rvv_select(rvv_less(b, a), a, b); }       \
  OVERLOADED vector rvv_max(scalar a, vector b) { return rvv_select(rvv_less(b, a), a, b); }       \
  OVERLOADED vector rvv_min(vector a, vector b) { return rvv_select(rvv_less(a, b), a, b); }       \
  OVERLOADED vector rvv_min(scalar a, vector b) { return rvv_select(rvv_less(a, b), a, b); }       \
  OVERLOADED vector rvv_fma(vector a, vector b, vector c) { return __riscv_vfmadd(a, b, c, VL); }  \
  OVERLOADED vector rvv_fma(vector a, scalar b, vector c) { return __riscv_vfmadd(a, b, c, VL); }
DEFINE_ARITHMETIC(vf32, float)
DEFINE_ARITHMETIC(vf64, double)

#define v_add(a, b) rvv_add(OPERAND(a), OPERAND(b))
#define v_sub(a, b) rvv_sub(OPERAND(a), OPERAND(b))
#define v_mul(a, b) rvv_mul(OPERAND(a), OPERAND(b))
#define v_div(a, b) rvv_div(OPERAND(a), OPERAND(b))
#define v_less(a, b) rvv_less(OPERAND(a), OPERAND(b))
#define v_equal(a, b) rvv_equal(OPERAND(a), OPERAND(b))
#define v_select(mask, yes, no) rvv_select(mask, OPERAND(yes), no)
#define v_max(a, b) rvv_max(OPERAND(a), b)
#define v_min(a, b) rvv_min(OPERAND(a), b)
#define v_fma(a, b, c) rvv_fma(a, OPERAND(b), c)

#define w_add v_add
#define w_sub v_sub
#define w_mul v_mul
#define w_div v_div
#define w_less v_less
#define w_equal v_equal
#define w_select v_select
#define w_max v_max
#define w_min v_min
#define w_mul_add v_fma

OVERLOADED vu32 word_of(vf32 v) { return bits_of(v); }
OVERLOADED uint32_t word_of(float x) { return (float_bits){.value = x}.bits; }
#define BITWISE_STEP(instruction, a, b) FROM_BITS(instruction(bits_of(a), word_of(OPERAND(b)), VL))
#define v_bits_add(a, b) BITWISE_STEP(__riscv_vadd, a, b)
#define v_bits_sub(a, b) BITWISE_STEP(__riscv_vsub, a, b)
#define v_bits_and(a, b) BITWISE_STEP(__riscv_vand, a, b)
#define v_bits_or(a, b) BITWISE_STEP(__riscv_vor, a, b)
INLINE vf32 v_bits_min(vf32 a, vf32 b) {
  return FROM_BITS(__riscv_vmin(signed_bits_of(a), signed_bits_of(b), VL));
}
