// The vector layer on RISC-V's V 1.0, at any vector length, and with no other extension.
//
// Every instruction takes v_lanes() elements, so no lane past those is ever read, whatever an
// agnostic tail leaves there. A vf64 has as many lanes as a vf32, in twice the registers: as with
// one lane, both halves are the whole, and the compiler computes them once.
#pragma once

#include <riscv_vector.h>

#include "backends/simd/rvv/grouping.h"
#include "backends/simd/rvv/scalar_operands.h"

#ifndef V_MAX_LANES
#define V_MAX_LANES 64
#endif
#define V_FAST_GATHER 1
#define V_MAX_KEEPS_NAN 0

typedef OF_32(vfloat32, _t) vf32;
typedef OF_32(vuint32, _t) vu32;
typedef OF_32(vint32, _t) vs32;
typedef OF_64(vfloat64, _t) vf64;
typedef __typeof__(__riscv_vmfeq(*(vf32 *)0, 0.0f, 0)) vmask;

// A longer register is used only in part. Both lengths are powers of two, so this is the lesser.
#define VL OF_32(__riscv_vsetvl_e32)(V_MAX_LANES)

// The mask changes nothing, but tells the compiler that a remainder needs no division.
INLINE size_t v_lanes(void) {
  const size_t lanes = VL & -VL;
  __builtin_assume(lanes >= 4 * RVV_LMUL && lanes <= V_MAX_LANES);
  return lanes;
}

INLINE vu32 bits_of(vf32 v) { return OF_32(__riscv_vreinterpret_u32)(v); }
INLINE vs32 signed_bits_of(vf32 v) { return OF_32(__riscv_vreinterpret_i32)(v); }
#define FROM_BITS OF_32(__riscv_vreinterpret_f32)

#include "backends/simd/rvv/arithmetic.h"

INLINE vf32 v_load(const float *p) { return OF_32(__riscv_vle32_v_f32)(p, VL); }
INLINE void v_store(float *p, vf32 v) { __riscv_vse32(p, v, VL); }

// These move bytes, because an element that is not aligned may trap. QEMU lets it pass.
#define AS_BYTES(v) OF_32(__riscv_vreinterpret_u8)(bits_of(v))
#define FROM_BYTES(v) FROM_BITS(OF_32(__riscv_vreinterpret_u32)(v))
INLINE vf32 v_load_first(const void *p, size_t n, float fill) {
  return FROM_BYTES(__riscv_vle8_tu(AS_BYTES(v_set(fill)), p, 4 * n));
}
INLINE void v_store_first(void *p, size_t n, vf32 v) { __riscv_vse8(p, AS_BYTES(v), 4 * n); }
#define v_load_unaligned(p) FROM_BYTES(OF_32(__riscv_vle8_v_u8)((const void *)(p), 4 * VL))
#define v_store_unaligned(p, v) v_store_first(p, VL, v)

INLINE vf32 v_gather(const float *p, ptrdiff_t stride, size_t n, float fill) {
  return __riscv_vlse32_tu(v_set(fill), p, 4 * stride, n);
}
INLINE void v_scatter(float *p, ptrdiff_t stride, size_t n, vf32 v) {
  __riscv_vsse32(p, 4 * stride, v, n);
}

INLINE void v_load_quads(const float *p, ptrdiff_t stride, vf32 *q0, vf32 *q1, vf32 *q2, vf32 *q3) {
  const OF_32(vfloat32, x4_t) quads = OF_32(__riscv_vlsseg4e32_v_f32, x4)(p, 4 * stride, VL);
  *q0 = OF_32(__riscv_vget_f32)(quads, 0);
  *q1 = OF_32(__riscv_vget_f32)(quads, 1);
  *q2 = OF_32(__riscv_vget_f32)(quads, 2);
  *q3 = OF_32(__riscv_vget_f32)(quads, 3);
}
INLINE void v_store_quads(float *p, ptrdiff_t stride, vf32 q0, vf32 q1, vf32 q2, vf32 q3) {
  __riscv_vssseg4e32(p, 4 * stride, OF_32(__riscv_vcreate_v_f32, x4)(q0, q1, q2, q3), VL);
}

INLINE vmask v_either(vmask a, vmask b) { return __riscv_vmor(a, b, VL); }
INLINE vmask v_unordered(vf32 a, vf32 b) {
  return v_either(__riscv_vmfne(a, a, VL), __riscv_vmfne(b, b, VL));
}
INLINE bool v_any(vmask mask) { return __riscv_vfirst(mask, VL) >= 0; }
INLINE int v_count(vmask mask) { return (int)__riscv_vcpop(mask, VL); }

INLINE vf32 v_neg(vf32 v) { return __riscv_vfneg(v, VL); }
INLINE vf32 v_abs(vf32 v) { return __riscv_vfabs(v, VL); }

#define v_max_number(a, b) __riscv_vfmax(a, b, VL)
INLINE float v_reduce_max(vf32 v) {
  return __riscv_vfmv_f(__riscv_vfredmax(v, FIRST_REGISTER(f32, v), VL));
}

// The order of a sum is the processor's choice, which in double is too fine to matter.
#define NO_SUM __riscv_vfmv_s_f_f64m1(-0.0, 1)
INLINE float v_reduce_add(vf32 v) {
  return (float)__riscv_vfmv_f(__riscv_vfwredusum(v, NO_SUM, VL));
}

INLINE vf32 v_bits_shift_left(vf32 v, int count) {
  return FROM_BITS(__riscv_vsll(bits_of(v), (size_t)count, VL));
}
INLINE vf32 v_bits_shift_right(vf32 v, int count) {
  return FROM_BITS(__riscv_vsrl(bits_of(v), (size_t)count, VL));
}
INLINE vf32 v_bits_to_float(vf32 v) { return __riscv_vfcvt_f(signed_bits_of(v), VL); }
INLINE bool v_bits_any(vf32 v, uint32_t bits) {
  return v_any(__riscv_vmsne(__riscv_vand(bits_of(v), bits, VL), 0, VL));
}

INLINE vf32 v_lookup8(const uint32_t table[8], vf32 v) {
  const vu32 offsets = __riscv_vsll(__riscv_vand(bits_of(v), 7, VL), 2, VL);
  return FROM_BITS(__riscv_vluxei32(table, offsets, VL));
}

INLINE vf32 v_load_u16(const uint16_t *p) {
  return FROM_BITS(__riscv_vzext_vf2(OF_16(__riscv_vle16_v_u16)(p, VL), VL));
}
INLINE vf32 v_load_u8(const uint8_t *p) {
  return FROM_BITS(__riscv_vzext_vf4(OF_8(__riscv_vle8_v_u8)(p, VL), VL));
}
INLINE vf32 v_load_s8(const int8_t *p) {
  return FROM_BITS(__riscv_vsext_vf4(OF_8(__riscv_vle8_v_i8)(p, VL), VL));
}
INLINE void v_store_u16(uint16_t *p, vf32 v) {
  __riscv_vse16(p, __riscv_vncvt_x(bits_of(v), VL), VL);
}
INLINE void v_store_u8(uint8_t *p, vf32 v) {
  __riscv_vse8(p, __riscv_vncvt_x(__riscv_vncvt_x(bits_of(v), VL), VL), VL);
}

// A half's fields, moved to a float's places, make 2^-112 of its value, even if it is subnormal.
INLINE vf32 v_load_f16(const uint16_t *p) {
  const vs32 half = __riscv_vsext_vf2(OF_16(__riscv_vle16_v_i16)((const int16_t *)p, VL), VL);
  const vs32 moved = __riscv_vsll(half, 13, VL);
  const vf32 finite = __riscv_vfmul(FROM_BITS(__riscv_vand(moved, ~0x70000000, VL)), 0x1p112f, VL);
  const vmask is_special = __riscv_vmseq(__riscv_vand(half, 0x7c00, VL), 0x7c00, VL);
  return FROM_BITS(__riscv_vor_mu(is_special, signed_bits_of(finite), moved, 0x70000000, VL));
}

// Adding 2^13 times the size's binade rounds it to a half's spacing, and leaves a count of those in
// the low bits. The addend's own low bits hold the rest of the half's exponent.
INLINE void v_store_f16(uint16_t *p, vf32 v) {
  enum { LEAST_EXPONENT = 127 - 14 };
  const vf32 size = __riscv_vfmin(v_abs(v), 0x1p16f, VL); // NaN becomes infinity, for now
  const vu32 exponent = __riscv_vmaxu(__riscv_vsrl(bits_of(size), 23, VL), LEAST_EXPONENT, VL);
  const vu32 rounder = __riscv_vadd(__riscv_vmul(exponent, (1 << 23) + (1 << 10), VL),
                                    (13 << 23) - (LEAST_EXPONENT << 10), VL);
  vu32 half = bits_of(v_add(size, FROM_BITS(rounder)));
  half = __riscv_vor_mu(__riscv_vmfne(v, v, VL), half, half, 0x200, VL);
  half = __riscv_vor_mu(__riscv_vmslt(signed_bits_of(v), 0, VL), half, half, 0x8000, VL);
  v_store_u16(p, FROM_BITS(half));
}

typedef vmask wmask;

INLINE size_t w_lanes(void) { return v_lanes(); }
INLINE vf64 w_load_one(const double *p) { return OF_64(__riscv_vle64_v_f64)(p, VL); }
INLINE void w_store_one(double *p, vf64 v) { __riscv_vse64(p, v, VL); }
INLINE bool w_all(wmask mask) { return __riscv_vcpop(mask, VL) == VL; }
INLINE double w_reduce_max(vf64 v) {
  return __riscv_vfmv_f(__riscv_vfredmax(v, __riscv_vlmul_trunc_f64m1(v), VL));
}
INLINE vf64 w_bits_shift_left(vf64 v, int count) {
  return OF_64(__riscv_vreinterpret_f64)(
      __riscv_vsll(OF_64(__riscv_vreinterpret_u64)(v), (size_t)count, VL));
}

INLINE vf64 v_widen_low(vf32 v) { return __riscv_vfwcvt_f(v, VL); }
INLINE vf64 v_widen_high(vf32 v) { return v_widen_low(v); }
INLINE vf32 v_narrow(vf64 low, vf64 high) {
  (void)high;
  return __riscv_vfncvt_f(low, VL);
}
INLINE void w_load(const double *p, vf64 *low, vf64 *high) { *low = *high = w_load_one(p); }
INLINE void w_store(double *p, vf64 low, vf64 high) {
  (void)high;
  w_store_one(p, low);
}
INLINE double w_reduce_add(vf64 low, vf64 high) {
  (void)high;
  return __riscv_vfmv_f(__riscv_vfredusum(low, NO_SUM, VL));
}

#include "backends/simd/rvv/integers.h"
