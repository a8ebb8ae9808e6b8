// Finding each line's centre: guessed from a sample, or its maximum. If a guess was too low, the
// sum stops where that shows. Then the centre rises to the maximum, what was summed is scaled to
// match, and the sum goes on. So no exponential is computed twice.
#pragma once

#include "backends/ops/softmax/neighbours.h"
#include "backends/ops/softmax/state.h"

enum {
  LONGEST_UNGUESSED = 16, // a line of so many vectors is not worth a guess
  MOST_SAMPLED = 4096,    // elements, which are then in the cache for the sum
};

// The part of a window that has not been summed, or that has. It may be empty.
INLINE window unsummed_part(const line_state *state, window w) {
  const size_t end = w.start + w.length;
  const size_t summed = at_most(state->summed[w.line], end);
  w.start = summed > w.start ? summed : w.start;
  w.length = end - w.start;
  return w;
}

INLINE window summed_part(const line_state *state, window w) {
  w.length -= unsummed_part(state, w).length;
  return w;
}

// The largest of a short strip of at least a vector, whose last vector may overlap the one before.
INLINE vf32 short_max(strip x) {
  const size_t advance = strip_advance(x);
  vf32 largest = strip_load(x, x.length - advance, false);
  vf32 other = strip_load(x, 0, false);
  size_t at = advance;
#pragma GCC unroll 1
  for (; at + 2 * advance < x.length; at += 2 * advance) {
    largest = v_max_number(largest, strip_load(x, at, false));
    other = v_max_number(other, strip_load(x, at + advance, false));
  }
  if (at + advance < x.length) {
    other = v_max_number(other, strip_load(x, at, false));
  }
  return v_max_number(largest, other);
}

INLINE bool is_short(strip s) { return s.length <= LONGEST_UNGUESSED * strip_advance(s); }

// The largest in each lane: of all a short strip, and else of a sample. A row's sample takes in all
// that follows its last whole block, which gets no other test, and a sixteenth from its start.
INLINE vf32 sample_max(strip s) {
  if (is_short(s)) {
    return s.length < strip_advance(s) ? strip_load(s, 0, true) : short_max(s);
  }
  const size_t block = 4 * v_lanes();
  vf32 a, b, c, d;
  strip_load4(s, is_row(s.kind) ? s.length - block : 1, &a, &b, &c, &d);
  vf32 largest = v_max_number(max_of_four(a, b, c, d), strip_load(s, 0, false));
  const size_t sampled = s.kind == ROW ? at_most(s.length / 16, MOST_SAMPLED) : 0;
#pragma GCC unroll 1
  for (size_t at = 0; at + block <= sampled; at += block) {
    strip_load4(s, at, &a, &b, &c, &d);
    largest = v_max_number(largest, max_of_four(a, b, c, d));
  }
  return largest;
}

// The maximum of a row of at least a block, of which some blocks have been scanned.
INLINE float finish_scan(later_row row) {
  while (row.s.length > 4 * v_lanes()) {
    scan_block(&row);
  }
  if (row.s.length) {
    strip_skip(&row.s, row.s.length - 4 * v_lanes());
    scan_block(&row);
  }
  return v_reduce_max(*row.largest);
}

INLINE void raise_centre(line_state *state, window w, bool is_first, vf32 largest) {
  float *centre = state->centre + w.line;
  if (is_row(w.kind)) {
    const float most = v_reduce_max(largest);
    *centre = is_first || most > *centre ? most : *centre;
  } else {
    v_store(centre, is_first ? largest : v_max(v_load(centre), largest));
  }
}

INLINE void sample_strip(line_state *state, const batch *b, window w) {
  raise_centre(state, w, true, sample_max(strip_of(b, b->x, b->y, w)));
  state->summed[w.line] = 0;
}

INLINE void max_strip(line_state *state, bool resumes, const batch *b, window w) {
  if (resumes) {
    w = unsummed_part(state, w);
  } else {
    state->summed[w.line] = 0;
  }
  const strip s = strip_of(b, b->x, b->y, w);
  if (s.length) {
    raise_centre(state, w, !resumes && !w.start, is_short(s) ? sample_max(s) : strip_max(s, NULL));
  }
}

// Whether every centre is less than `limit` in size.
INLINE bool centres_within(const line_state *state, size_t count, float limit) {
  bool within = true;
  size_t line = 0;
  for (; line + v_lanes() <= count; line += v_lanes()) {
    within &= v_count(v_less(v_abs(v_load(state->centre + line)), v_set(limit))) == (int)v_lanes();
  }
  for (; line < count; line++) {
    within &= __builtin_fabsf(state->centre[line]) < limit;
  }
  return within;
}

// 2^k, for a whole k from -126 to 127.
INLINE vf32 two_to(vf32 k) { return v_bits_shift_left(v_add(k, v_set(0x1.8p23f + 127)), 23); }

// Also clears the entries past the last line, which might be slow to scale.
INLINE void keep_guesses(line_state *state, size_t count) {
  v_store(state->centre + count, v_set(0));
  w_store(state->sum + count, w_set(0), w_set(0));
  for (size_t line = 0; line < count; line += v_lanes()) {
    v_store(state->octaves + line, v_load(state->centre + line));
  }
}

// Turns the guesses, which wait in `octaves`, into the rise from them to the centres, and scales
// the sums. After 250 octaves nothing of the old terms is left.
INLINE void scale_sums(line_state *state, size_t count) {
  for (size_t line = 0; line < count; line += v_lanes()) {
    const vf32 centre = v_load(state->centre + line);
    const vf32 rise = v_sub(whole_octaves(centre), whole_octaves(v_load(state->octaves + line)));
    const vf32 k = v_select(v_less(centre, v_set(NEAR_PEAK)), v_min(rise, v_set(250)), v_set(250));
    v_store(state->octaves + line, k);
    const vf32 some = v_min(k, v_set(125));
    const vf32 first = two_to(v_sub(v_set(0), some));
    const vf32 second = two_to(v_sub(some, k));
    vf64 low, high;
    w_load(state->sum + line, &low, &high);
    w_store(state->sum + line, w_mul(w_mul(low, v_widen_low(first)), v_widen_low(second)),
            w_mul(w_mul(high, v_widen_high(first)), v_widen_high(second)));
  }
}

// Takes the rise from each term's exponent, and stops at the least normal number.
INLINE void scale_terms(const line_state *state, const batch *b, window w) {
  const vf32 rise = load_per_line(w, state->octaves);
  const vf32 least = two_to(v_sub(rise, v_set(126)));
  const vf32 exponent = v_bits_sub(least, v_set(0x1p-126f));
  const strip s = strip_of(b, b->kept, b->kept, summed_part(state, w));
  if (!v_any(v_less(v_set(0), rise))) {
    return;
  }
  size_t at = 0;
#pragma GCC unroll 4
  for (; at + strip_advance(s) <= s.length; at += strip_advance(s)) {
    strip_store(s, at, false, v_bits_sub(v_max(least, strip_load(s, at, false)), exponent));
  }
  if (strip_tail(s)) {
    strip_store(s, at, true, v_bits_sub(v_max(least, strip_load(s, at, true)), exponent));
  }
}
