// The part of the vector layer that C's vector extensions express, for any fixed V_MAX_LANES.
#pragma once

typedef float vf32 __attribute__((vector_size(4 * V_MAX_LANES)));
typedef uint32_t vu32 __attribute__((vector_size(4 * V_MAX_LANES)));
typedef int32_t vs32 __attribute__((vector_size(4 * V_MAX_LANES)));
typedef double vf64 __attribute__((vector_size(V_MAX_LANES > 1 ? 4 * V_MAX_LANES : 8)));
typedef vf32 vf32_in_memory __attribute__((aligned(4), may_alias));
typedef vf64 vf64_in_memory __attribute__((aligned(8), may_alias));

static inline size_t v_lanes(void) { return V_MAX_LANES; }

// Subtracting +0 spreads a scalar and changes no value.
static inline vf32 v_set(float x) { return x - (vf32){0}; }
static inline vf32 v_load(const float *p) { return *(const vf32_in_memory *)p; }
static inline void v_store(float *p, vf32 v) { *(vf32_in_memory *)p = v; }

static inline vf32 v_gather(const float *p, ptrdiff_t step, size_t n, float fill) {
  vf32 v = v_set(fill);
#pragma GCC unroll 16
  for (size_t i = 0; i < V_MAX_LANES; i++) {
    if (i == n) {
      break;
    }
    v[i] = p[(ptrdiff_t)i * step];
  }
  return v;
}

static inline void v_scatter(float *p, ptrdiff_t step, size_t n, vf32 v) {
#pragma GCC unroll 16
  for (size_t i = 0; i < V_MAX_LANES; i++) {
    if (i == n) {
      break;
    }
    p[(ptrdiff_t)i * step] = v[i];
  }
}

static inline vf32 v_add(vf32 a, vf32 b) { return a + b; }
static inline vf32 v_sub(vf32 a, vf32 b) { return a - b; }
static inline vf32 v_mul(vf32 a, vf32 b) { return a * b; }
static inline vf32 v_div(vf32 a, vf32 b) { return a / b; }
static inline vf32 v_abs(vf32 v) { return (vf32)((vu32)v & 0x7fffffff); }

static inline vf32 v_bits_set(uint32_t bits) { return (vf32)(bits + (vu32){0}); }
static inline vf32 v_bits_add(vf32 a, vf32 b) { return (vf32)((vu32)a + (vu32)b); }
static inline vf32 v_bits_sub(vf32 a, vf32 b) { return (vf32)((vu32)a - (vu32)b); }
static inline vf32 v_bits_or(vf32 a, vf32 b) { return (vf32)((vu32)a | (vu32)b); }
static inline vf32 v_bits_shift_left(vf32 v, int count) { return (vf32)((vu32)v << count); }
static inline vf32 v_bits_to_float(vf32 v) { return __builtin_convertvector((vs32)v, vf32); }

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
