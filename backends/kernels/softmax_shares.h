// Joins lines that were summed in shares, as for threads. Each share stands in the batch as a line
// does, and share i belongs to line i % lines. The order of the additions is fixed.
#pragma once

#include "backends/kernels/softmax_batch.h"

// Gives each share its line's entry.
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

// Of what log_softmax held out of the shares, only each line's maximum stays out. Leaves in
// `second` how many elements of the share are at that maximum.
INLINE void release_shares(const softmax_recipe *recipe, walk kind, const frame *guess,
                           const batch *b, size_t lines) {
  line_state *state = b->state;
  float *held = state->first; // not yet in use
  pad_lines(recipe, guess, state, b->count);
  for (size_t i = 0; i < b->count; i += v_lanes()) {
    v_store(held + i, v_load(state->peak + i));
  }
  share_maxima(state->peak, lines, b->count);
  for (size_t i = 0; i < b->count; i += v_lanes()) {
    const vmask largest = v_equal(v_load(held + i), v_load(state->peak + i));
    const vf32 count = v_add(is_row(kind) ? v_load(state->second + i) : v_set(0), v_set(1));
    const vf32 released = v_select(largest, v_set(0), count);
    vf32 power;
    const vf32 excess = split_in_lines(recipe, guess, state, i, v_load(held + i), &power);
    const vf32 small = v_mul(power, excess);
    const vf64 term_low = w_add(v_widen_low(power), v_widen_low(small));
    const vf64 term_high = w_add(v_widen_high(power), v_widen_high(small));
    vf64 low, high;
    w_load(state->sum + i, &low, &high);
    w_store(state->sum + i, w_mul_add(term_low, v_widen_low(released), low),
            w_mul_add(term_high, v_widen_high(released), high));
    v_store(state->second + i, v_sub(count, released));
  }
}

// As finish_lines, for shares of `lines` lines of `length` elements.
INLINE bool finish_shares(const softmax_recipe *recipe, walk kind, const frame *guess,
                          const batch *b, size_t lines, size_t length) {
  line_state *state = b->state;
  if (recipe->logarithm) {
    release_shares(recipe, kind, guess, b, lines);
  }
  add_shares(state->sum, lines, b->count);
  for (size_t i = b->count; recipe->logarithm && i-- > lines;) {
    state->second[i - lines] += state->second[i];
  }
  for (size_t i = 0; recipe->logarithm && i < lines; i++) {
    state->second[i] -= 1; // the ties
  }
  const bool suited = finish_lines(recipe, true, guess, state, lines, length);
  spread_entries(state->first, lines, b->count);
  if (!keeps_terms(recipe)) {
    spread_entries(recipe->logarithm ? state->peak : state->centre, lines, b->count);
  }
  if (recipe->precise) {
    spread_entries(state->second, lines, b->count);
  }
  return suited;
}
