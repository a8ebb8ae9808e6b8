// The vector layer on SVE, at any vector length.
#pragma once

#include <arm_sve.h>

#define V_MAX_LANES 64
#define V_FAST_GATHER 1
#define V_MAX_KEEPS_NAN 1

typedef svfloat32_t vf32;
typedef svfloat64_t vf64;
typedef svbool_t vmask;

static inline svbool_t all_lanes(void) { return svptrue_b32(); }
static inline svbool_t first_lanes(size_t n) { return svwhilelt_b32_u64(0, n); }
static inline svuint32_t bits_of(vf32 v) { return svreinterpret_u32(v); }

static inline size_t v_lanes(void) { return svcntw(); }
static inline vf32 v_set(float x) { return svdup_f32(x); }
static inline vf32 v_load(const float *p) { return svld1(all_lanes(), p); }
static inline void v_store(float *p, vf32 v) { svst1(all_lanes(), p, v); }

// Hides where p came from, or Clang would keep a pointer for each vector.
#define v_load4 v_load4
static inline void v_load4(const float *p, vf32 *a, vf32 *b, vf32 *c, vf32 *d) {
  __asm__("" : "+r"(p));
  *a = svld1_vnum(all_lanes(), p, 0);
  *b = svld1_vnum(all_lanes(), p, 1);
  *c = svld1_vnum(all_lanes(), p, 2);
  *d = svld1_vnum(all_lanes(), p, 3);
}
static inline void v_store4(float *p, vf32 a, vf32 b, vf32 c, vf32 d) {
  __asm__("" : "+r"(p));
  svst1_vnum(all_lanes(), p, 0, a);
  svst1_vnum(all_lanes(), p, 1, b);
  svst1_vnum(all_lanes(), p, 2, c);
  svst1_vnum(all_lanes(), p, 3, d);
}

static inline vf32 v_load_first(const float *p, size_t n, float fill) {
  return svsel(first_lanes(n), svld1(first_lanes(n), p), v_set(fill));
}
static inline void v_store_first(float *p, size_t n, vf32 v) { svst1(first_lanes(n), p, v); }

// Half a vector at a time, since only 64-bit lanes hold every offset.
static inline vf32 v_gather(const float *p, ptrdiff_t stride, size_t n, float fill) {
  const uint32_t *bits = (const uint32_t *)p;
  const svbool_t active = first_lanes(n);
  const svuint64_t low = svld1uw_gather_index_u64(svunpklo(active), bits, svindex_s64(0, stride));
  const svuint64_t high = svld1uw_gather_index_u64(svunpkhi(active), bits,
                                                   svindex_s64((int64_t)svcntd() * stride, stride));
  return svsel(active, svuzp1(svreinterpret_f32(low), svreinterpret_f32(high)), v_set(fill));
}

static inline void v_scatter(float *p, ptrdiff_t stride, size_t n, vf32 v) {
  uint32_t *bits = (uint32_t *)p;
  const svbool_t active = first_lanes(n);
  svst1w_scatter_index(svunpklo(active), bits, svindex_s64(0, stride), svunpklo(bits_of(v)));
  svst1w_scatter_index(svunpkhi(active), bits, svindex_s64((int64_t)svcntd() * stride, stride),
                       svunpkhi(bits_of(v)));
}

#include "backends/simd/portable/gathered_quads.h"

static inline vf32 v_add(vf32 a, vf32 b) { return svadd_x(all_lanes(), a, b); }
static inline vf32 v_sub(vf32 a, vf32 b) { return svsub_x(all_lanes(), a, b); }
static inline vf32 v_mul(vf32 a, vf32 b) { return svmul_x(all_lanes(), a, b); }
static inline vf32 v_div(vf32 a, vf32 b) { return svdiv_x(all_lanes(), a, b); }
static inline vf32 v_neg(vf32 v) { return svneg_x(all_lanes(), v); }
static inline vf32 v_abs(vf32 v) { return svabs_x(all_lanes(), v); }
static inline vf32 v_fma(vf32 a, vf32 b, vf32 c) { return svmad_x(all_lanes(), a, b, c); }
static inline vf32 v_max(vf32 a, vf32 b) { return svmax_x(all_lanes(), a, b); }
static inline vf32 v_min(vf32 a, vf32 b) { return svmin_x(all_lanes(), a, b); }
static inline float v_reduce_max(vf32 v) { return svmaxv(all_lanes(), v); }
static inline float v_reduce_add(vf32 v) { return svaddv(all_lanes(), v); }

static inline vmask v_less(vf32 a, vf32 b) { return svcmplt(all_lanes(), a, b); }
static inline vmask v_equal(vf32 a, vf32 b) { return svcmpeq(all_lanes(), a, b); }
static inline vmask v_unordered(vf32 a, vf32 b) { return svcmpuo(all_lanes(), a, b); }
static inline vmask v_either(vmask a, vmask b) { return svorr_z(all_lanes(), a, b); }
static inline bool v_any(vmask mask) { return svptest_any(all_lanes(), mask); }
static inline int v_count(vmask mask) { return (int)svcntp_b32(all_lanes(), mask); }
static inline bool v_bits_any(vf32 v, uint32_t bits) {
  return v_any(svcmpne(all_lanes(), svand_x(all_lanes(), bits_of(v), bits), 0));
}
static inline vf32 v_select(vmask mask, vf32 yes, vf32 no) { return svsel(mask, yes, no); }

static inline vf32 v_bits_set(uint32_t bits) { return svreinterpret_f32(svdup_u32(bits)); }
static inline vf32 v_bits_add(vf32 a, vf32 b) {
  return svreinterpret_f32(svadd_x(all_lanes(), bits_of(a), bits_of(b)));
}
static inline vf32 v_bits_sub(vf32 a, vf32 b) {
  return svreinterpret_f32(svsub_x(all_lanes(), bits_of(a), bits_of(b)));
}
static inline vf32 v_bits_or(vf32 a, vf32 b) {
  return svreinterpret_f32(svorr_x(all_lanes(), bits_of(a), bits_of(b)));
}
static inline vf32 v_bits_shift_left(vf32 v, int count) {
  return svreinterpret_f32(svlsl_x(all_lanes(), bits_of(v), (uint32_t)count));
}
static inline vf32 v_bits_min(vf32 a, vf32 b) {
  return svreinterpret_f32(svmin_x(all_lanes(), svreinterpret_s32(a), svreinterpret_s32(b)));
}
static inline vf32 v_bits_to_float(vf32 v) {
  return svcvt_f32_x(all_lanes(), svreinterpret_s32(v));
}

// The shortest vector holds only four entries.
static inline vf32 v_lookup8(const uint32_t table[8], vf32 v) {
  const svuint32_t entry = svand_x(all_lanes(), bits_of(v), 3);
  const svbool_t upper = svcmpne(all_lanes(), svand_x(all_lanes(), bits_of(v), 4), 0);
  return svreinterpret_f32(svsel(upper, svtbl(svld1rq(all_lanes(), table + 4), entry),
                                 svtbl(svld1rq(all_lanes(), table), entry)));
}

static inline vf32 v_fexpa(vf32 v) { return svexpa(bits_of(v)); }

// The halves are the even and the odd lanes, because FCVT reads and writes the even ones.
static inline vf64 v_widen_low(vf32 v) { return svcvt_f64_x(all_lanes(), v); }
static inline vf64 v_widen_high(vf32 v) { return svcvt_f64_x(all_lanes(), svtrn2(v, v)); }
static inline vf32 v_narrow(vf64 low, vf64 high) {
  return svtrn1(svcvt_f32_x(all_lanes(), low), svcvt_f32_x(all_lanes(), high));
}

static inline vf64 w_set(double x) { return svdup_f64(x); }
static inline void w_load(const double *p, vf64 *low, vf64 *high) {
  const svfloat64x2_t both = svld2(svptrue_b64(), p);
  *low = svget2(both, 0);
  *high = svget2(both, 1);
}
static inline void w_store(double *p, vf64 low, vf64 high) {
  svst2(svptrue_b64(), p, svcreate2(low, high));
}
static inline vf64 w_add(vf64 a, vf64 b) { return svadd_x(svptrue_b64(), a, b); }
static inline vf64 w_sub(vf64 a, vf64 b) { return svsub_x(svptrue_b64(), a, b); }
static inline vf64 w_mul(vf64 a, vf64 b) { return svmul_x(svptrue_b64(), a, b); }
static inline vf64 w_div(vf64 a, vf64 b) { return svdiv_x(svptrue_b64(), a, b); }
static inline double w_reduce_add(vf64 low, vf64 high) {
  return svaddv(svptrue_b64(), w_add(low, high));
}

static inline vf32 v_bits_and(vf32 a, vf32 b) {
  return svreinterpret_f32(svand_x(all_lanes(), bits_of(a), bits_of(b)));
}
static inline vf32 v_bits_shift_right(vf32 v, int count) {
  return svreinterpret_f32(svlsr_x(all_lanes(), bits_of(v), (uint32_t)count));
}

static inline vf32 v_load_u16(const uint16_t *p) {
  return svreinterpret_f32(svld1uh_u32(all_lanes(), p));
}
static inline vf32 v_load_u8(const uint8_t *p) {
  return svreinterpret_f32(svld1ub_u32(all_lanes(), p));
}
static inline vf32 v_load_s8(const int8_t *p) {
  return svreinterpret_f32(svld1sb_s32(all_lanes(), p));
}
static inline void v_store_u16(uint16_t *p, vf32 v) { svst1h(all_lanes(), p, bits_of(v)); }
static inline void v_store_u8(uint8_t *p, vf32 v) { svst1b(all_lanes(), p, bits_of(v)); }

static inline vf32 v_load_f16(const uint16_t *p) {
  return svcvt_f32_x(all_lanes(), svreinterpret_f16(v_load_u16(p)));
}
static inline void v_store_f16(uint16_t *p, vf32 v) {
  v_store_u16(p, svreinterpret_f32(svcvt_f16_x(all_lanes(), v)));
}

typedef svbool_t wmask;

static inline size_t w_lanes(void) { return svcntd(); }
static inline vf64 w_load_one(const double *p) { return svld1(svptrue_b64(), p); }
static inline void w_store_one(double *p, vf64 v) { svst1(svptrue_b64(), p, v); }
static inline wmask w_less(vf64 a, vf64 b) { return svcmplt(svptrue_b64(), a, b); }
static inline wmask w_equal(vf64 a, vf64 b) { return svcmpeq(svptrue_b64(), a, b); }
static inline bool w_all(wmask mask) {
  return !svptest_any(svptrue_b64(), svnot_z(svptrue_b64(), mask));
}
static inline vf64 w_select(wmask mask, vf64 yes, vf64 no) { return svsel(mask, yes, no); }
static inline vf64 w_max(vf64 a, vf64 b) { return svmax_x(svptrue_b64(), a, b); }
static inline vf64 w_min(vf64 a, vf64 b) { return svmin_x(svptrue_b64(), a, b); }
static inline double w_reduce_max(vf64 v) { return svmaxv(svptrue_b64(), v); }
static inline vf64 w_mul_add(vf64 a, vf64 b, vf64 c) { return svmad_x(svptrue_b64(), a, b, c); }
static inline vf64 w_bits_shift_left(vf64 v, int count) {
  return svreinterpret_f64(svlsl_x(svptrue_b64(), svreinterpret_u64(v), (uint64_t)count));
}

#include "backends/simd/sve/integers.h"
