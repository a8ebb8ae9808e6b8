// Joins the shares of lines. Share i belongs to line i % lines, and the order of the additions is
// fixed.
#pragma once

#include "backends/ops/softmax/finish.h"

// Copies each line's entry to all its shares.
static inline void spread_entries(float *entries, size_t lines, size_t shares) {
  for (size_t i = lines; i < shares; i++) {
    entries[i] = entries[i - lines];
  }
}

static inline void add_shares(double *sums, size_t lines, size_t shares) {
  for (size_t i = shares; i-- > lines;) {
    sums[i - lines] += sums[i];
  }
}

static inline void join_maxima(float *entries, size_t lines, size_t shares) {
  for (size_t i = shares; i-- > lines;) {
    entries[i - lines] = entries[i] > entries[i - lines] ? entries[i] : entries[i - lines];
  }
}

static inline void share_maxima(float *entries, size_t lines, size_t shares) {
  join_maxima(entries, lines, shares);
  spread_entries(entries, lines, shares);
}

// log_softmax has kept each share's maximum out of its sum, but only the line's maximum may stay
// out. Adds the terms of the others, and leaves in `ties` how many of each share's elements stay
// out.
INLINE void release_shares(const softmax_variant *variant, bool of_rows, const batch *b) {
  line_state *state = b->state;
  float *held = state->normaliser; // not yet in use
  pad_lines(variant, state, b->count);
  for (size_t i = 0; i < b->count; i += v_lanes()) {
    v_store(held + i, v_load(state->peak + i));
  }
  share_maxima(state->peak, b->shares->count, b->count);
  for (size_t i = 0; i < b->count; i += v_lanes()) {
    const vmask largest = v_equal(v_load(held + i), v_load(state->peak + i));
    const vf32 count = v_add(of_rows ? v_load(state->ties + i) : v_set(0), v_set(1));
    const vf32 released = v_select(largest, v_set(0), count);
    vf32 power;
    const vf32 excess = split_in_lines(variant, state, i, v_load(held + i), &power);
    const vf32 small = v_mul(power, excess);
    const vf64 term_low = w_add(v_widen_low(power), v_widen_low(small));
    const vf64 term_high = w_add(v_widen_high(power), v_widen_high(small));
    vf64 low, high;
    w_load(state->sum + i, &low, &high);
    w_store(state->sum + i, w_mul_add(term_low, v_widen_low(released), low),
            w_mul_add(term_high, v_widen_high(released), high));
    v_store(state->ties + i, v_sub(count, released));
  }
}

// Leaves the first entries of the state as if the lines had been summed whole.
INLINE void join_shares(const softmax_variant *variant, bool of_rows, const batch *b) {
  line_state *state = b->state;
  const size_t lines = b->shares->count;
  if (variant->logarithm) {
    release_shares(variant, of_rows, b);
    for (size_t i = b->count; i-- > lines;) {
      state->ties[i - lines] += state->ties[i];
    }
    for (size_t i = 0; i < lines; i++) {
      state->ties[i] -= 1; // the peak itself
    }
  }
  add_shares(state->sum, lines, b->count);
}

// Gives each share what the output pass needs of its line.
INLINE void spread_results(const softmax_variant *variant, const batch *b) {
  line_state *state = b->state;
  spread_entries(state->normaliser, b->shares->count, b->count);
  if (!keeps_terms(variant)) {
    spread_entries(variant->logarithm ? state->peak : state->centre, b->shares->count, b->count);
  }
  if (variant->precise) {
    spread_entries(state->normaliser_low, b->shares->count, b->count);
  }
}
