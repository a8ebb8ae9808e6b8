// cap tanh(scale x / cap), within 4 ULP in all. A tanh of 3 ULP would leave no room for the steps
// around it, so below the cap the result is a correction to scale x. Constants come from
// scripts/sollya.
#pragma once

#include "backends/layout/strip.h"
#include "backends/math/exp_core.h"

// The results are too small by the factor `gain`, so that scale x overflows only where tanh is 1.
typedef struct {
  bool applies;
  float scale, cap, gain;
} softcap;

static inline softcap softcap_of(double scale, double cap) {
  const double gain = cap > 0x1p120 && __builtin_fabs(scale) > 1 ? 16 : 1;
  return (softcap){.applies = true,
                   .scale = (float)(scale / gain),
                   .cap = (float)(cap / gain),
                   .gain = (float)gain};
}

// For t = w / cap in [-1, 1].
INLINE vf32 capped_below(vf32 w, vf32 t) {
  const vf32 square = v_mul(t, t);
  vf32 p = linear(square, 0x1.155a94p-10f, -0x1.9a297p-8f);
  p = v_fma(p, square, v_set(0x1.4d8f32p-6f));
  p = v_fma(p, square, v_set(-0x1.b641dcp-5f));
  p = v_fma(p, square, v_set(0x1.10ecb2p-3f));
  p = v_fma(p, square, v_set(-0x1.55546cp-2f));
  return v_fma(w, v_mul(p, square), w);
}

// Further out, tanh |t| = 1 - 2 / (e^2|t| + 1).
INLINE vf32 capped(vf32 w, vf32 cap) {
  const vf32 t = v_div(w, cap);
  const vf32 size = v_min(v_set(10), v_abs(t));
  const vf32 grown = exp_scaled(&EXP_FAST, v_add(size, size), v_set(exp_anchor(&EXP_FAST, 0)));
  const vf32 above = v_fma(v_div(v_set(-2), v_add(grown, v_set(1))), cap, cap);
  return v_select(v_less(size, v_set(1)), capped_below(w, t),
                  v_bits_or(above, v_bits_and(w, v_set(-0.0f))));
}

// The output has room for whole vectors. Most scores lie below the cap, and need no exponential.
static void cap_row(softcap c, strip s) {
  const size_t whole = s.length - strip_tail(s);
  const vf32 scale = v_set(c.scale);
  const vf32 cap = v_set(c.cap);
  for (size_t start = 0, end = 0; start < whole; start = end) {
    end = at_most(start + 16 * v_lanes(), whole);
    vf32 largest = v_set(0);
#pragma GCC unroll 2
    for (size_t at = start; at < end; at += v_lanes()) {
      largest = v_max_number(largest, v_abs(strip_load(s, at, false)));
    }
    const bool is_below = v_reduce_max(largest) * __builtin_fabsf(c.scale) < c.cap;
#pragma GCC unroll 1
    for (size_t at = start; is_below && at < end; at += v_lanes()) {
      const vf32 w = v_mul(strip_load(s, at, false), scale);
      strip_store(s, at, false, capped_below(w, v_div(w, cap)));
    }
#pragma GCC unroll 1
    for (size_t at = start; !is_below && at < end; at += v_lanes()) {
      strip_store(s, at, false, capped(v_mul(strip_load(s, at, false), scale), cap));
    }
  }
  if (strip_tail(s)) {
    strip_store(s, whole, false, capped(v_mul(strip_load_or(s, whole, true, 0), scale), cap));
  }
}
