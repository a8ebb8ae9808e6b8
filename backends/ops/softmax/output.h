// The output pass of softmax and log_softmax over one strip.
#pragma once

#include "backends/layout/strip.h"
#include "backends/layout/subnormals.h"
#include "backends/ops/softmax/terms.h"

// A strip that awaits its output. The normaliser is the reciprocal or the logarithm of its sum;
// if precise, it has a low part too.
typedef struct {
  bool lifted; // softmax: the normaliser is LIFT times too large, so that no product underflows
  strip s;
  vf32 *peak, *normaliser, *normaliser_low;
  float scale; // of 8-bit results
} summed_strip;

INLINE vf32 precise_logarithm(summed_strip by, vf32 x) {
  const vf64 low = w_add(v_widen_low(*by.normaliser), v_widen_low(*by.normaliser_low));
  const vf64 high = w_add(v_widen_high(*by.normaliser), v_widen_high(*by.normaliser_low));
  return v_narrow(w_sub(w_sub(v_widen_low(x), v_widen_low(*by.peak)), low),
                  w_sub(w_sub(v_widen_high(x), v_widen_high(*by.peak)), high));
}

INLINE vf32 precise_ratio(const softmax_variant *variant, summed_strip by, vf32 x) {
  DECLARE_FRAME(f, variant, true, range_for(variant, 0), *by.peak);
  vf32 power;
  const vf32 excess = term_split(variant, f, x, &power);
  const vf32 small = v_mul(power, v_fma(excess, *by.normaliser, *by.normaliser_low));
  return v_fma(power, *by.normaliser, small);
}

// From a term if they are kept, or else from x.
INLINE vf32 normalised(const softmax_variant *variant, summed_strip by, vf32 v) {
  if (variant->logarithm) {
    return variant->precise ? precise_logarithm(by, v) : v_sub(v_sub(v, *by.peak), *by.normaliser);
  }
  const vf32 ratio = variant->precise ? precise_ratio(variant, by, v) : v_mul(v, *by.normaliser);
  return by.lifted ? lowered(ratio, lowering_for(*by.normaliser)) : ratio;
}

INLINE vf32 output_of(const softmax_variant *variant, summed_strip by, vf32 v) {
  const bool to_bytes = by.s.y_type == ULPB_S8 || by.s.y_type == ULPB_U8;
  const vf32 result = normalised(variant, by, v);
  return to_bytes ? v_mul(result, v_set(by.scale)) : result;
}

INLINE void output_four(const softmax_variant *variant, summed_strip by) {
  vf32 a, b, c, d;
  strip_load4(by.s, 0, &a, &b, &c, &d);
  strip_store4(by.s, 0, output_of(variant, by, a), output_of(variant, by, b),
               output_of(variant, by, c), output_of(variant, by, d));
}

// Of fewer than four whole vectors.
INLINE void output_rest(const softmax_variant *variant, summed_strip by) {
  size_t at = 0;
#pragma GCC unroll 1
  for (; at + strip_advance(by.s) <= by.s.length; at += strip_advance(by.s)) {
    strip_store(by.s, at, false, output_of(variant, by, strip_load(by.s, at, false)));
  }
  if (strip_tail(by.s)) {
    strip_store(by.s, at, true, output_of(variant, by, strip_load(by.s, at, true)));
  }
}

// Streaming needs whole aligned vectors. Writes what lies before and after the blocks of those.
INLINE void output_edges(const softmax_variant *variant, summed_strip *by) {
  if (!by->s.streams || !by->s.length) {
    return;
  }
  summed_strip edge = *by;
  edge.s.length = -(uintptr_t)by->s.y / sizeof(float) % v_lanes();
  output_rest(variant, edge);
  strip_skip(&by->s, edge.s.length);
  by->s.length -= edge.s.length;
  edge.s = by->s;
  edge.s.length %= 4 * v_lanes();
  by->s.length -= edge.s.length;
  strip_skip(&edge.s, by->s.length);
  output_rest(variant, edge);
}

// From the end, which the sum has just left in the cache.
INLINE void output_backward(const softmax_variant *variant, summed_strip by) {
  const size_t four = 4 * v_lanes();
  size_t fours = by.s.length / four;
  strip_skip(&by.s, fours * four);
  by.s.length %= four;
  output_rest(variant, by);
  for (; fours; fours--) {
    strip_skip(&by.s, -four);
    output_four(variant, by);
  }
}

INLINE void output_forward(const softmax_variant *variant, summed_strip by) {
  const size_t four = 4 * strip_advance(by.s);
  for (size_t fours = by.s.length / four; fours; fours--) {
    output_four(variant, by);
    strip_skip(&by.s, four);
  }
  by.s.length %= four;
  output_rest(variant, by);
}

INLINE void output_pass(const softmax_variant *variant, summed_strip by) {
  if (by.s.kind == ROW && !by.s.streams) {
    output_backward(variant, by);
  } else {
    output_edges(variant, &by);
    output_forward(variant, by);
  }
}
