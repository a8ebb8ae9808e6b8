// The part of the vector layer that C's vector extensions express, for any fixed V_MAX_LANES.
#pragma once

typedef float vf32 __attribute__((vector_size(4 * V_MAX_LANES)));
typedef uint32_t vu32 __attribute__((vector_size(4 * V_MAX_LANES)));
typedef int32_t vs32 __attribute__((vector_size(4 * V_MAX_LANES)));
typedef double vf64 __attribute__((vector_size(V_MAX_LANES > 1 ? 4 * V_MAX_LANES : 8)));
typedef vf32 vf32_in_memory __attribute__((aligned(4), may_alias));
typedef vf32 vf32_unaligned __attribute__((aligned(2), may_alias));
typedef vf64 vf64_in_memory __attribute__((aligned(8), may_alias));

static inline size_t v_lanes(void) { return V_MAX_LANES; }

// Subtracting +0 spreads a scalar and changes no value.
static inline vf32 v_set(float x) { return x - (vf32){0}; }
static inline vf32 v_load(const float *p) { return *(const vf32_in_memory *)p; }
static inline void v_store(float *p, vf32 v) { *(vf32_in_memory *)p = v; }
#define v_load_unaligned(p) (*(const vf32_unaligned *)(p))
#define v_store_unaligned(p, v) (*(vf32_unaligned *)(p) = (v))

static inline vf32 v_gather(const float *p, ptrdiff_t stride, size_t n, float fill) {
  vf32 v = v_set(fill);
#pragma GCC unroll 16
  for (size_t i = 0; i < V_MAX_LANES; i++) {
    if (i == n) {
      break;
    }
    v[i] = p[(ptrdiff_t)i * stride];
  }
  return v;
}

static inline void v_scatter(float *p, ptrdiff_t stride, size_t n, vf32 v) {
#pragma GCC unroll 16
  for (size_t i = 0; i < V_MAX_LANES; i++) {
    if (i == n) {
      break;
    }
    p[(ptrdiff_t)i * stride] = v[i];
  }
}

static inline vf32 v_add(vf32 a, vf32 b) { return a + b; }
static inline vf32 v_sub(vf32 a, vf32 b) { return a - b; }
static inline vf32 v_mul(vf32 a, vf32 b) { return a * b; }
static inline vf32 v_div(vf32 a, vf32 b) { return a / b; }
static inline vf32 v_neg(vf32 v) { return -v; }
static inline vf32 v_abs(vf32 v) { return (vf32)((vu32)v & 0x7fffffff); }

static inline vf32 v_bits_set(uint32_t bits) { return (vf32)(bits + (vu32){0}); }
static inline vf32 v_bits_add(vf32 a, vf32 b) { return (vf32)((vu32)a + (vu32)b); }
static inline vf32 v_bits_sub(vf32 a, vf32 b) { return (vf32)((vu32)a - (vu32)b); }
static inline vf32 v_bits_and(vf32 a, vf32 b) { return (vf32)((vu32)a & (vu32)b); }
static inline vf32 v_bits_shift_right(vf32 v, int count) { return (vf32)((vu32)v >> count); }
static inline vf32 v_bits_or(vf32 a, vf32 b) { return (vf32)((vu32)a | (vu32)b); }
static inline vf32 v_bits_shift_left(vf32 v, int count) { return (vf32)((vu32)v << count); }
static inline vf32 v_bits_to_float(vf32 v) { return __builtin_convertvector((vs32)v, vf32); }

typedef uint16_t vu16_in_memory
    __attribute__((vector_size(2 * V_MAX_LANES), aligned(2), may_alias));
typedef uint8_t vu8_in_memory __attribute__((vector_size(V_MAX_LANES), aligned(1), may_alias));
typedef int8_t vs8_in_memory __attribute__((vector_size(V_MAX_LANES), aligned(1), may_alias));

static inline vf32 v_load_u16(const uint16_t *p) {
  return (vf32) __builtin_convertvector(*(const vu16_in_memory *)p, vu32);
}
static inline vf32 v_load_u8(const uint8_t *p) {
  return (vf32) __builtin_convertvector(*(const vu8_in_memory *)p, vu32);
}
static inline vf32 v_load_s8(const int8_t *p) {
  return (vf32) __builtin_convertvector(*(const vs8_in_memory *)p, vs32);
}
static inline void v_store_u16(uint16_t *p, vf32 v) {
  *(vu16_in_memory *)p = __builtin_convertvector((vu32)v, vu16_in_memory);
}
static inline void v_store_u8(uint8_t *p, vf32 v) {
  *(vu8_in_memory *)p = __builtin_convertvector((vu32)v, vu8_in_memory);
}

static inline vf64 w_set(double x) { return x - (vf64){0}; }
static inline void w_load(const double *p, vf64 *low, vf64 *high) {
  *low = *(const vf64_in_memory *)p;
  *high = *(const vf64_in_memory *)(p + V_MAX_LANES / 2);
}
static inline void w_store(double *p, vf64 low, vf64 high) {
  *(vf64_in_memory *)(p + V_MAX_LANES / 2) = high;
  *(vf64_in_memory *)p = low;
}
static inline vf64 w_add(vf64 a, vf64 b) { return a + b; }
static inline vf64 w_sub(vf64 a, vf64 b) { return a - b; }
static inline vf64 w_mul(vf64 a, vf64 b) { return a * b; }
static inline vf64 w_div(vf64 a, vf64 b) { return a / b; }

typedef int64_t wmask __attribute__((vector_size(sizeof(vf64))));
typedef uint64_t vu64 __attribute__((vector_size(sizeof(vf64))));

static inline size_t w_lanes(void) { return sizeof(vf64) / sizeof(double); }
static inline vf64 w_load_one(const double *p) { return *(const vf64_in_memory *)p; }
static inline void w_store_one(double *p, vf64 v) { *(vf64_in_memory *)p = v; }
static inline wmask w_less(vf64 a, vf64 b) { return (wmask)(a < b); }
static inline wmask w_equal(vf64 a, vf64 b) { return (wmask)(a == b); }
static inline bool w_all(wmask mask) {
  int64_t all = -1;
#pragma GCC unroll 8
  for (size_t i = 0; i < w_lanes(); i++) {
    all &= mask[i];
  }
  return all != 0;
}
static inline vf64 w_select(wmask mask, vf64 yes, vf64 no) {
  return (vf64)((mask & (wmask)yes) | (~mask & (wmask)no));
}
static inline vf64 w_max(vf64 a, vf64 b) { return w_select(w_less(b, a), a, b); }
static inline vf64 w_min(vf64 a, vf64 b) { return w_select(w_less(a, b), a, b); }
static inline vf64 w_bits_shift_left(vf64 v, int count) { return (vf64)((vu64)v << count); }

static inline double w_reduce_max(vf64 v) {
  double largest = v[0];
  for (size_t i = 1; i < w_lanes(); i++) {
    largest = v[i] > largest ? v[i] : largest;
  }
  return largest;
}
