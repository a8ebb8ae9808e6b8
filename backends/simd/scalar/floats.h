// The vector layer with one lane, in portable C.
#pragma once

#define V_MAX_LANES 1
#define V_MAX_KEEPS_NAN 0

#include "backends/simd/portable/floats.h"
#include "backends/simd/portable/gathered_quads.h"

typedef bool vmask;

static inline vf32 v_load_first(const float *p, size_t n, float fill) {
  return v_gather(p, 1, n, fill);
}
static inline void v_store_first(float *p, size_t n, vf32 v) { v_scatter(p, 1, n, v); }

static inline vf32 v_fma(vf32 a, vf32 b, vf32 c) {
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__riscv_flen)
  return v_set(__builtin_fmaf(a[0], b[0], c[0]));
#else
  // The product is exact in double, and rounding twice adds at most 2^-29 ULP.
  return v_set((float)((double)a[0] * b[0] + c[0]));
#endif
}

static inline vf32 v_max(vf32 a, vf32 b) { return v_set(a[0] > b[0] ? a[0] : b[0]); }
static inline vf32 v_min(vf32 a, vf32 b) { return v_set(a[0] < b[0] ? a[0] : b[0]); }
static inline float v_reduce_max(vf32 v) { return v[0]; }
static inline float v_reduce_add(vf32 v) { return v[0]; }

static inline vmask v_less(vf32 a, vf32 b) { return a[0] < b[0]; }
static inline vmask v_equal(vf32 a, vf32 b) { return a[0] == b[0]; }
static inline vmask v_unordered(vf32 a, vf32 b) { return __builtin_isunordered(a[0], b[0]); }
static inline vmask v_either(vmask a, vmask b) { return a || b; }
static inline bool v_any(vmask mask) { return mask; }
static inline int v_count(vmask mask) { return mask; }
static inline bool v_bits_any(vf32 v, uint32_t bits) { return (((vu32)v)[0] & bits) != 0; }
static inline vf32 v_bits_min(vf32 a, vf32 b) { return ((vs32)a)[0] < ((vs32)b)[0] ? a : b; }
static inline vf32 v_select(vmask mask, vf32 yes, vf32 no) { return mask ? yes : no; }

static inline vf32 v_lookup8(const uint32_t table[8], vf32 v) {
  return v_bits_set(table[((vu32)v)[0] % 8]);
}

// Both halves are the one lane, so the compiler computes them once.
static inline vf64 v_widen_low(vf32 v) { return w_set(v[0]); }
static inline vf64 v_widen_high(vf32 v) { return v_widen_low(v); }
static inline double w_reduce_add(vf64 low, vf64 high) {
  (void)high;
  return low[0];
}
static inline vf32 v_narrow(vf64 low, vf64 high) { return v_set((float)w_reduce_add(low, high)); }

static inline vf64 w_mul_add(vf64 a, vf64 b, vf64 c) { return a * b + c; }

// A subnormal half is a count of 2^-24, which needs no subnormal float.
static inline vf32 v_load_f16(const uint16_t *p) {
  const uint32_t size = (uint32_t)(*p & 0x7fff) << 13;
  const vf32 finite =
      size < 0x00800000 ? v_set((float)(*p & 0x3ff) * 0x1p-24f) : v_bits_set(size + (112 << 23));
  const vf32 magnitude = size >= 0x0f800000 ? v_bits_set(size | 0x7f800000) : finite;
  return v_bits_or(magnitude, v_bits_set((uint32_t)(*p & 0x8000) << 16));
}

// Adding 2^13 times the value's binade rounds it to a half's spacing, and leaves a count of those.
static inline void v_store_f16(uint16_t *p, vf32 v) {
  const vf32 size = v_min(v_set(0x1p16f), v_abs(v));
  const uint32_t binade = ((vu32)v_max(v_set(0x1p-14f), size))[0] & 0x7f800000;
  const vf32 rounder = v_bits_set(binade + (13 << 23));
  const uint32_t bits =
      ((binade - 0x38800000) >> 13) + ((vu32)v_bits_sub(size + rounder, rounder))[0];
  *p = (uint16_t)((v_unordered(v, v) ? 0x7e00 : bits) | (((vu32)v)[0] >> 16 & 0x8000));
}

#include "backends/simd/scalar/integers.h"
