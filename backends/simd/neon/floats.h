// The vector layer on AArch64 Advanced SIMD.
#pragma once

#include <arm_neon.h>

#define V_MAX_LANES 4
#define V_REGISTER "w"
#define V_FAST_GATHER 1
#define V_MAX_KEEPS_NAN 1

#include "backends/simd/portable/floats.h"

typedef uint32x4_t vmask;

static inline vf32 v_load_first(const float *p, size_t n, float fill) {
  return v_gather(p, 1, n, fill);
}
static inline void v_store_first(float *p, size_t n, vf32 v) { v_scatter(p, 1, n, v); }

#define v_load4 v_load4
static inline void v_load4(const float *p, vf32 *a, vf32 *b, vf32 *c, vf32 *d) {
  const float32x4x4_t four = vld1q_f32_x4(p);
  *a = four.val[0];
  *b = four.val[1];
  *c = four.val[2];
  *d = four.val[3];
}
static inline void v_store4(float *p, vf32 a, vf32 b, vf32 c, vf32 d) {
  vst1q_f32_x4(p, ((float32x4x4_t){{a, b, c, d}}));
}

static inline vf32 v_load_blocks(const float *p, ptrdiff_t stride) {
  (void)stride;
  return v_load(p);
}
static inline void v_store_blocks(float *p, ptrdiff_t stride, vf32 v) {
  (void)stride;
  v_store(p, v);
}
static inline vf32 v_zip_low(vf32 a, vf32 b) { return vzip1q_f32(a, b); }
static inline vf32 v_zip_high(vf32 a, vf32 b) { return vzip2q_f32(a, b); }
static inline vf32 v_pair_low(vf32 a, vf32 b) { return (vf32)vzip1q_f64((vf64)a, (vf64)b); }
static inline vf32 v_pair_high(vf32 a, vf32 b) { return (vf32)vzip2q_f64((vf64)a, (vf64)b); }

#include "backends/simd/portable/shuffled_quads.h"

static inline vf32 v_fma(vf32 a, vf32 b, vf32 c) { return vfmaq_f32(c, a, b); }
static inline vf32 v_max(vf32 a, vf32 b) { return vmaxq_f32(a, b); }
static inline vf32 v_min(vf32 a, vf32 b) { return vminq_f32(a, b); }
static inline float v_reduce_max(vf32 v) { return vmaxvq_f32(v); }
static inline float v_reduce_add(vf32 v) { return vaddvq_f32(v); }

static inline vmask v_less(vf32 a, vf32 b) { return vcltq_f32(a, b); }
static inline vmask v_equal(vf32 a, vf32 b) { return vceqq_f32(a, b); }
static inline vmask v_unordered(vf32 a, vf32 b) { return ~(v_equal(a, a) & v_equal(b, b)); }
static inline vmask v_either(vmask a, vmask b) { return a | b; }
static inline bool v_any(vmask mask) { return vmaxvq_u32(mask) != 0; }
static inline int v_count(vmask mask) { return -vaddvq_s32((int32x4_t)mask); }
static inline bool v_bits_any(vf32 v, uint32_t bits) { return v_any((vu32)v & bits); }
static inline vf32 v_bits_min(vf32 a, vf32 b) {
  return (vf32)vminq_s32((int32x4_t)a, (int32x4_t)b);
}
static inline vf32 v_select(vmask mask, vf32 yes, vf32 no) { return vbslq_f32(mask, yes, no); }

// TBL indexes bytes: entry j is bytes 4j to 4j + 3.
static inline vf32 v_lookup8(const uint32_t table[8], vf32 v) {
  const vu32 bytes = ((vu32)v & 7) * 0x04040404 + 0x03020100;
  const uint8x16x2_t entries = {{(uint8x16_t)vld1q_u32(table), (uint8x16_t)vld1q_u32(table + 4)}};
  return (vf32)vqtbl2q_u8(entries, (uint8x16_t)bytes);
}

static inline vf64 v_widen_low(vf32 v) { return vcvt_f64_f32(vget_low_f32(v)); }
static inline vf64 v_widen_high(vf32 v) { return vcvt_high_f64_f32(v); }
static inline vf32 v_narrow(vf64 low, vf64 high) {
  return vcvt_high_f32_f64(vcvt_f32_f64(low), high);
}
static inline double w_reduce_add(vf64 low, vf64 high) { return vaddvq_f64(low + high); }

static inline vf64 w_mul_add(vf64 a, vf64 b, vf64 c) { return vfmaq_f64(c, a, b); }

static inline vf32 v_load_f16(const uint16_t *p) {
  return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(p)));
}
static inline void v_store_f16(uint16_t *p, vf32 v) {
  vst1_u16(p, vreinterpret_u16_f16(vcvt_f16_f32(v)));
}

#include "backends/simd/neon/integers.h"
