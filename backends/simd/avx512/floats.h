// The vector layer on AVX-512 F, DQ, BW and VL.
#pragma once

#include <immintrin.h>

#define V_MAX_LANES 16
#define V_REGISTER "v"
#define V_MAX_KEEPS_NAN 0
#define V_OVERLAPS_BLOCKS 1

#include "backends/simd/portable/floats.h"

typedef __mmask16 vmask;

static inline vmask first_lanes(size_t n) { return (vmask)((1u << n) - 1); }

static inline vf32 v_load_first(const float *p, size_t n, float fill) {
  return _mm512_mask_loadu_ps(v_set(fill), first_lanes(n), p);
}
static inline void v_store_first(float *p, size_t n, vf32 v) {
  _mm512_mask_storeu_ps(p, first_lanes(n), v);
}

#define v_stream _mm512_stream_ps
#define v_stream_end _mm_sfence

static inline vf32 v_load_blocks(const float *p, ptrdiff_t stride) {
  vf32 v = _mm512_castps128_ps512(_mm_loadu_ps(p));
  v = _mm512_insertf32x4(v, _mm_loadu_ps(p + stride), 1);
  v = _mm512_insertf32x4(v, _mm_loadu_ps(p + 2 * stride), 2);
  return _mm512_insertf32x4(v, _mm_loadu_ps(p + 3 * stride), 3);
}

static inline void v_store_blocks(float *p, ptrdiff_t stride, vf32 v) {
  _mm_storeu_ps(p, _mm512_castps512_ps128(v));
  _mm_storeu_ps(p + stride, _mm512_extractf32x4_ps(v, 1));
  _mm_storeu_ps(p + 2 * stride, _mm512_extractf32x4_ps(v, 2));
  _mm_storeu_ps(p + 3 * stride, _mm512_extractf32x4_ps(v, 3));
}

static inline vf32 v_zip_low(vf32 a, vf32 b) { return _mm512_unpacklo_ps(a, b); }
static inline vf32 v_zip_high(vf32 a, vf32 b) { return _mm512_unpackhi_ps(a, b); }
static inline vf32 v_pair_low(vf32 a, vf32 b) { return _mm512_shuffle_ps(a, b, 0x44); }
static inline vf32 v_pair_high(vf32 a, vf32 b) { return _mm512_shuffle_ps(a, b, 0xee); }

#include "backends/simd/portable/shuffled_quads.h"

static inline vf32 v_fma(vf32 a, vf32 b, vf32 c) { return _mm512_fmadd_ps(a, b, c); }
static inline vf32 v_max(vf32 a, vf32 b) { return _mm512_max_ps(a, b); }
static inline vf32 v_min(vf32 a, vf32 b) { return _mm512_min_ps(a, b); }

// Clang's _mm512_reduce_max_ps spends extra instructions on NaN, so the tree is written out.
static inline float v_reduce_max(vf32 v) {
  v = v_max(v, _mm512_shuffle_f32x4(v, v, 0x4e));
  v = v_max(v, _mm512_shuffle_f32x4(v, v, 0xb1));
  v = v_max(v, _mm512_permute_ps(v, 0x4e));
  return v_max(v, _mm512_permute_ps(v, 0xb1))[0];
}
static inline float v_reduce_add(vf32 v) { return _mm512_reduce_add_ps(v); }

static inline vmask v_less(vf32 a, vf32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
static inline vmask v_equal(vf32 a, vf32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
static inline vmask v_unordered(vf32 a, vf32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q); }
static inline vmask v_either(vmask a, vmask b) { return _kor_mask16(a, b); }
static inline bool v_any(vmask mask) { return mask != 0; }
static inline int v_count(vmask mask) { return __builtin_popcount(mask); }
static inline bool v_bits_any(vf32 v, uint32_t bits) {
  return _mm512_test_epi32_mask((__m512i)v, (__m512i)v_bits_set(bits)) != 0;
}
static inline vf32 v_bits_min(vf32 a, vf32 b) {
  return (vf32)_mm512_min_epi32((__m512i)a, (__m512i)b);
}
static inline vf32 v_select(vmask mask, vf32 yes, vf32 no) {
  return _mm512_mask_blend_ps(mask, no, yes);
}

static inline vf32 v_lookup8(const uint32_t table[8], vf32 v) {
  const __m512i twice = _mm512_broadcast_i32x8(_mm256_loadu_si256((const __m256i *)table));
  return _mm512_permutexvar_ps((__m512i)v, (vf32)twice);
}

#define v_scalef v_scalef
static inline vf32 v_scalef(vmask zero, vf32 v, vf32 n) {
  return _mm512_maskz_scalef_ps(_knot_mask16(zero), v, n);
}

// Both bits of the sign's control are set, so that -0 gives 1 and not -1.
#define v_significand v_significand
static inline vf32 v_significand(vf32 v) {
  return _mm512_getmant_ps(v, _MM_MANT_NORM_p75_1p5, _MM_MANT_SIGN_nan | _MM_MANT_SIGN_zero);
}
static inline vf32 v_exponent(vf32 v) { return _mm512_getexp_ps(v); }

static inline vf64 v_widen_low(vf32 v) { return _mm512_cvtps_pd(_mm512_castps512_ps256(v)); }
static inline vf64 v_widen_high(vf32 v) { return _mm512_cvtps_pd(_mm512_extractf32x8_ps(v, 1)); }
static inline vf32 v_narrow(vf64 low, vf64 high) {
  return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(low)), _mm512_cvtpd_ps(high), 1);
}
static inline double w_reduce_add(vf64 low, vf64 high) { return _mm512_reduce_add_pd(low + high); }

static inline vf64 w_mul_add(vf64 a, vf64 b, vf64 c) { return _mm512_fmadd_pd(a, b, c); }

// Hides where the floats came from, or Clang would compare them as halves, one lane at a time.
static inline vf32 v_load_f16(const uint16_t *p) {
  vf32 v = _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)p));
  __asm__("" : "+v"(v));
  return v;
}
static inline void v_store_f16(uint16_t *p, vf32 v) {
  _mm256_storeu_si256((__m256i *)p, _mm512_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
}

#include "backends/simd/avx512/integers.h"
