// The vector layer on AVX2 with FMA and F16C.
#pragma once

#include <immintrin.h>

#define V_MAX_LANES 8
#define V_REGISTER "v"
#define V_MAX_KEEPS_NAN 0

#include "backends/simd/portable/floats.h"

typedef __m256 vmask;

static inline __m256i first_lanes(size_t n) {
  static _Alignas(64) const int32_t EDGE[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
  return _mm256_loadu_si256((const __m256i *)(EDGE + 8 - n));
}

static inline vf32 v_load_first(const float *p, size_t n, float fill) {
  const __m256i mask = first_lanes(n);
  return _mm256_or_ps(_mm256_maskload_ps(p, mask), _mm256_andnot_ps((vf32)mask, v_set(fill)));
}

// In pieces, because AMD's masked store is microcoded.
static inline void v_store_first(float *p, size_t n, vf32 v) {
  __m128 part = _mm256_castps256_ps128(v);
  if (n & 4) {
    _mm_storeu_ps(p, part);
    part = _mm256_extractf128_ps(v, 1);
  }
  if (n & 2) {
    _mm_storeu_si64(p + (n & 4), (__m128i)part);
    part = _mm_movehl_ps(part, part);
  }
  if (n & 1) {
    _mm_store_ss(p + (n & 6), part);
  }
}

#define v_stream _mm256_stream_ps
#define v_stream_end _mm_sfence

static inline vf32 v_load_blocks(const float *p, ptrdiff_t stride) {
  return _mm256_loadu2_m128(p + stride, p);
}
static inline void v_store_blocks(float *p, ptrdiff_t stride, vf32 v) {
  _mm256_storeu2_m128(p + stride, p, v);
}
static inline vf32 v_zip_low(vf32 a, vf32 b) { return _mm256_unpacklo_ps(a, b); }
static inline vf32 v_zip_high(vf32 a, vf32 b) { return _mm256_unpackhi_ps(a, b); }
static inline vf32 v_pair_low(vf32 a, vf32 b) { return _mm256_shuffle_ps(a, b, 0x44); }
static inline vf32 v_pair_high(vf32 a, vf32 b) { return _mm256_shuffle_ps(a, b, 0xee); }

#include "backends/simd/portable/shuffled_quads.h"

static inline vf32 v_fma(vf32 a, vf32 b, vf32 c) { return _mm256_fmadd_ps(a, b, c); }
static inline vf32 v_max(vf32 a, vf32 b) { return _mm256_max_ps(a, b); }
static inline vf32 v_min(vf32 a, vf32 b) { return _mm256_min_ps(a, b); }

static inline float v_reduce_max(vf32 v) {
  __m128 part = _mm_max_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
  part = _mm_max_ps(part, _mm_movehl_ps(part, part));
  return _mm_max_ps(part, _mm_movehdup_ps(part))[0];
}

static inline float v_reduce_add(vf32 v) {
  __m128 part = _mm256_castps256_ps128(v) + _mm256_extractf128_ps(v, 1);
  part += _mm_movehl_ps(part, part);
  return part[0] + part[1];
}

static inline vmask v_less(vf32 a, vf32 b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
static inline vmask v_equal(vf32 a, vf32 b) { return _mm256_cmp_ps(a, b, _CMP_EQ_OQ); }
static inline vmask v_unordered(vf32 a, vf32 b) { return _mm256_cmp_ps(a, b, _CMP_UNORD_Q); }
static inline vmask v_either(vmask a, vmask b) { return _mm256_or_ps(a, b); }
static inline bool v_any(vmask mask) { return _mm256_movemask_ps(mask) != 0; }
static inline int v_count(vmask mask) { return __builtin_popcount(_mm256_movemask_ps(mask)); }
static inline bool v_bits_any(vf32 v, uint32_t bits) {
  return !_mm256_testz_si256((__m256i)v, (__m256i)v_bits_set(bits));
}
static inline vf32 v_bits_min(vf32 a, vf32 b) {
  return (vf32)_mm256_min_epi32((__m256i)a, (__m256i)b);
}
static inline vf32 v_select(vmask mask, vf32 yes, vf32 no) {
  return _mm256_blendv_ps(no, yes, mask);
}

static inline vf32 v_lookup8(const uint32_t table[8], vf32 v) {
  return _mm256_permutevar8x32_ps((vf32)_mm256_loadu_si256((const __m256i *)table), (__m256i)v);
}

static inline vf64 v_widen_low(vf32 v) { return _mm256_cvtps_pd(_mm256_castps256_ps128(v)); }
static inline vf64 v_widen_high(vf32 v) { return _mm256_cvtps_pd(_mm256_extractf128_ps(v, 1)); }
static inline vf32 v_narrow(vf64 low, vf64 high) {
  return _mm256_set_m128(_mm256_cvtpd_ps(high), _mm256_cvtpd_ps(low));
}

static inline double w_reduce_add(vf64 low, vf64 high) {
  const vf64 both = low + high;
  const __m128d part = _mm256_castpd256_pd128(both) + _mm256_extractf128_pd(both, 1);
  return part[0] + part[1];
}

static inline vf64 w_mul_add(vf64 a, vf64 b, vf64 c) { return _mm256_fmadd_pd(a, b, c); }

// Hides where the floats came from, or Clang would compare them as halves, one lane at a time.
static inline vf32 v_load_f16(const uint16_t *p) {
  vf32 v = _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)p));
  __asm__("" : "+v"(v));
  return v;
}
static inline void v_store_f16(uint16_t *p, vf32 v) {
  _mm_storeu_si128((__m128i *)p, _mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
}

#include "backends/simd/avx2/integers.h"
