// From the sums of a batch's lines to their reciprocals or logarithms, a vector of lines at a time.
#pragma once

#include "backends/layout/subnormals.h"
#include "backends/math/log.h"
#include "backends/ops/softmax/state.h"

// The entries past the last line repeat the first, so that they are neither slow nor out of range.
INLINE void pad_lines(const softmax_variant *variant, line_state *state, size_t count) {
  w_store(state->sum + count, w_set(state->sum[0]), w_set(state->sum[0]));
  if (variant->logarithm) {
    v_store(state->peak + count, v_set(state->peak[0]));
    v_store(state->ties + count, v_set(0));
    v_store(state->centre + count, v_set(state->centre[0]));
  }
}

INLINE void store_normalisers(const softmax_variant *variant, line_state *state, size_t line,
                              vf64 low, vf64 high) {
  const vf32 first = v_narrow(low, high);
  v_store(state->normaliser + line, first);
  if (variant->precise) {
    v_store(state->normaliser_low + line,
            v_narrow(w_sub(low, v_widen_low(first)), w_sub(high, v_widen_high(first))));
  }
}

INLINE void take_reciprocals(const softmax_variant *variant, line_state *state, size_t count) {
  const vf64 lift = w_set(variant->precise ? LIFT : 1);
  for (size_t line = 0; line < count; line += v_lanes()) {
    vf64 low, high;
    w_load(state->sum + line, &low, &high);
    store_normalisers(variant, state, line, w_div(lift, low), w_div(lift, high));
  }
}

// The term of x in the frame of the lines from `line` on, as term_split gives it.
INLINE vf32 split_in_lines(const softmax_variant *variant, const line_state *state, size_t line,
                           vf32 x, vf32 *power) {
  DECLARE_FRAME(f, variant, true, state->range, v_load(state->centre + line));
  return term_split(variant, f, x, power);
}

// The peak's term, as power (1 + excess). This, pick_octaves and take_logarithms are separate
// loops, since one loop's dependency chain would be too long for its iterations to overlap.
INLINE void find_tops(const softmax_variant *variant, line_state *state, size_t count) {
  for (size_t line = 0; line < count; line += v_lanes()) {
    vf32 power;
    v_store(state->excess + line,
            split_in_lines(variant, state, line, v_load(state->peak + line), &power));
    v_store(state->power + line, power);
  }
}

// The peak's term, rounded as every other.
INLINE vf32 top_term(const line_state *state, size_t line) {
  const vf32 power = v_load(state->power + line);
  return v_fma(v_load(state->excess + line), power, power);
}

// 2^23 log2(a / b), within 2^23 * 0.09.
INLINE vf32 rough_log_ratio(vf32 a, vf32 b) { return v_bits_to_float(v_bits_sub(a, b)); }

// Picks k = round(log2(sum / top)), and leaves the top term as `power + excess`.
INLINE void pick_octaves(const softmax_variant *variant, bool has_ties, line_state *state,
                         size_t count) {
  const vf32 rounder = v_set(0x1.8p23f);
  for (size_t line = 0; line < count; line += v_lanes()) {
    vf64 low, high;
    w_load(state->sum + line, &low, &high);
    const vf32 lesser = v_narrow(low, high);
    const vf32 top = top_term(state, line);
    const vf32 correction =
        variant->rough_ln2
            ? v_mul(top, v_mul(rough_log_ratio(lesser, top), v_set(-LN2_EXCESS * 0x1p-23f)))
            : v_set(0);
    v_store(state->excess + line,
            v_fma(v_load(state->excess + line), v_load(state->power + line), correction));
    const vf32 rest = has_ties ? v_fma(v_load(state->ties + line), top, lesser) : lesser;
    v_store(
        state->octaves + line,
        v_sub(v_fma(rough_log_ratio(v_add(rest, top), top), v_set(0x1p-23f), rounder), rounder));
  }
}

INLINE vf64 widen_half(bool high, const float *entries) {
  return high ? v_widen_high(v_load(entries)) : v_widen_low(v_load(entries));
}

INLINE vf64 half_logarithm(bool high, bool has_ties, const line_state *state, size_t line,
                           vf64 lesser) {
  const vf64 top =
      w_add(widen_half(high, state->power + line), widen_half(high, state->excess + line));
  const vf64 k = widen_half(high, state->octaves + line);
  return log_of_ratio(has_ties ? w_mul_add(widen_half(high, state->ties + line), top, lesser)
                               : lesser,
                      top, k, w_bits_shift_left(w_add(k, w_set(0x1p52 + 1023)), 52));
}

// ln(all terms / top term), from the sums of the lesser terms and what find_tops left.
INLINE void take_logarithms(const softmax_variant *variant, bool has_ties, line_state *state,
                            size_t count) {
  pick_octaves(variant, has_ties, state, count);
  for (size_t line = 0; line < count; line += v_lanes()) {
    vf64 low, high;
    w_load(state->sum + line, &low, &high);
    store_normalisers(variant, state, line, half_logarithm(false, has_ties, state, line, low),
                      half_logarithm(true, has_ties, state, line, high));
  }
}

// Only rows have ties, and need padding.
INLINE void finish_lines(const softmax_variant *variant, bool of_rows, line_state *state,
                         size_t count) {
  if (keeps_terms(variant) && of_rows && 2 * count < v_lanes()) {
    for (size_t line = 0; line < count; line++) {
      state->normaliser[line] = (float)(1 / state->sum[line]);
    }
    return;
  }
  if (of_rows) {
    pad_lines(variant, state, count);
  }
  if (variant->logarithm) {
    find_tops(variant, state, count);
    take_logarithms(variant, of_rows, state, count);
  } else {
    take_reciprocals(variant, state, count);
  }
}
