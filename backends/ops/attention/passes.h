// The three passes of attention_softmax over a row: its scores w and their maximum; their terms and
// the sum of those; and the output. Between passes the row is whole vectors of floats.
//
// The errors are softmax's: the same exponential, terms added in fours and then in double, and one
// rounded reciprocal.
#pragma once

#include <float.h>

#include "backends/layout/prefetch.h"
#include "backends/layout/strip.h"
#include "backends/math/exp_16_bits.h"
#include "backends/math/peak_frame.h"
#include "backends/math/sum.h"

typedef struct {
  const void *x, *mask;
  void *y;
  float *w;
  size_t kept;       // the columns that `causal` leaves
  size_t start, end; // whole vectors, outside which every result is 0
} attention_row;

enum { NO_MASK = 0 }; // in place of its type

// The first `count` lanes.
INLINE vmask lanes_before(size_t count) {
  static const float EDGE[2 * V_MAX_LANES] = {[V_MAX_LANES... 2 * V_MAX_LANES - 1] = 1};
  return v_equal(v_load(EDGE + V_MAX_LANES - count), v_set(0));
}

INLINE vf32 score_at(strip x, strip mask, vf32 scale, size_t at, bool tail) {
  const vf32 v = strip_load_or(x, at, tail, 0);
  return mask.x_type == NO_MASK ? v_mul(v, scale)
                                : v_fma(v, scale, strip_load_or(mask, at, tail, 0));
}

// The strips are the whole row. The maximum may miss a NaN, which the sum will not.
INLINE float score_pass(strip x, strip mask, vf32 scale, const attention_row *row) {
  const size_t lanes = v_lanes();
  const size_t kept = row->kept;
  float *w = row->w;
  vf32 even = v_set(-FLT_MAX);
  vf32 odd = even;
  size_t at = 0;
  for (; at + 4 * lanes <= kept; at += 4 * lanes) {
    const vf32 a = score_at(x, mask, scale, at, false);
    const vf32 b = score_at(x, mask, scale, at + lanes, false);
    const vf32 c = score_at(x, mask, scale, at + 2 * lanes, false);
    const vf32 d = score_at(x, mask, scale, at + 3 * lanes, false);
    v_store4(w + at, a, b, c, d);
    even = v_max(even, v_max(a, b));
    odd = v_max(odd, v_max(c, d));
  }
#pragma GCC unroll 1
  for (; at + lanes <= kept; at += lanes) {
    const vf32 a = score_at(x, mask, scale, at, false);
    v_store(w + at, a);
    even = v_max(even, a);
  }
  if (at < kept) {
    const vf32 all = at + lanes <= x.length ? score_at(x, mask, scale, at, false)
                                            : score_at(x, mask, scale, at, true);
    const vf32 a = v_select(lanes_before(kept - at), all, v_set(-V_INFINITY));
    v_store(w + at, a);
    odd = v_max(odd, a);
  }
  return v_reduce_max(v_max(even, odd));
}

INLINE bool all_below(const float *w, float limit) {
  return v_count(v_less(v_load(w), v_set(limit))) == (int)v_lanes();
}

// Leaves out the vectors at either end whose results are all below the least normal number, as
// padding, a window and ALiBi make them.
INLINE void trim_row(attention_row *row, float peak) {
  const float *w = row->w;
  const float limit = peak - 88;
  size_t start = 0;
  size_t end = (row->kept + v_lanes() - 1) & -v_lanes();
  if (end && (w[0] < limit || w[row->kept - 1] < limit)) {
    while (start < end && all_below(w + start, limit)) {
      start += v_lanes();
    }
    while (start < end && all_below(w + end - v_lanes(), limit)) {
      end -= v_lanes();
    }
  }
  row->start = start;
  row->end = end;
}

// Memory that a later pass will need, fetched during the arithmetic of this one.
typedef struct {
  const char *x, *mask, *y;
  size_t width, mask_width; // of an element
} lookahead;

// `narrow` is for a result of 16 bits.
INLINE vf32 term_of(bool narrow, vf32 w, vf32 floor, vf32 anchor) {
  return narrow ? exp_16_bits(v_max(floor, w), anchor)
                : peak_term(&EXP_IN_PROPORTION, w, floor, anchor);
}

// Turns the scores into their terms, and appends the sum of each four vectors to `fours`. Returns
// the end of those. Widening them here would make the loop's dependency chain too long.
INLINE float *term_pass(bool narrow, const attention_row *row, vf32 floor, vf32 anchor,
                        lookahead next, float *fours) {
  float *w = row->w;
  const size_t end = row->end;
  size_t at = row->start;
  for (; at + 4 * v_lanes() <= end; at += 4 * v_lanes(), fours += v_lanes()) {
    vf32 a, b, c, d;
    v_load4(w + at, &a, &b, &c, &d);
    prefetch_four(next.x + at * next.width);
    prefetch_four(next.mask + at * next.mask_width);
    prefetch_four(next.y + at * next.width);
    a = term_of(narrow, a, floor, anchor);
    b = term_of(narrow, b, floor, anchor);
    c = term_of(narrow, c, floor, anchor);
    d = term_of(narrow, d, floor, anchor);
    v_store4(w + at, a, b, c, d);
    v_store(fours, v_add(v_add(a, b), v_add(c, d)));
  }
  if (at == end) {
    return fours;
  }
  vf32 rest = v_set(0);
#pragma GCC unroll 1
  for (; at < end; at += v_lanes()) {
    const vf32 a = term_of(narrow, v_load(w + at), floor, anchor);
    v_store(w + at, a);
    rest = v_add(rest, a);
  }
  v_store(fours, rest);
  return fours + v_lanes();
}

INLINE double total_of(const float *fours, const float *end) {
  vf64 low = w_set(0), high = low, odd_low = low, odd_high = low;
#pragma GCC unroll 1
  for (; fours + v_lanes() < end; fours += 2 * v_lanes()) {
    sum_add((wide_sum){.low = &low, .high = &high}, v_load(fours));
    sum_add((wide_sum){.low = &odd_low, .high = &odd_high}, v_load(fours + v_lanes()));
  }
  if (fours < end) {
    sum_add((wide_sum){.low = &low, .high = &high}, v_load(fours));
  }
  return w_reduce_add(w_add(low, odd_low), w_add(high, odd_high));
}

// A product that underflows is slow, so such a result is made 0 beforehand.
INLINE vf32 probability(const float *term, vf32 least, vf32 reciprocal) {
  return v_mul(v_select(v_less(v_load(term), least), v_set(0), v_load(term)), reciprocal);
}

// These results are inexact, and never NaN, so bf16 can do with ties away from zero.
INLINE void store_probability(strip y, size_t at, vf32 v) {
  if (y.y_type == ULPB_BF16) {
    v_store_u16(strip_output(y, at), v_bits_shift_right(v_bits_add(v, v_bits_set(0x8000)), 16));
  } else {
    strip_store(y, at, false, v);
  }
}

INLINE void fill_vectors(strip y, size_t at, size_t end, vf32 v) {
#pragma GCC unroll 4
  for (; at < end; at += v_lanes()) {
    strip_store(y, at, false, v);
  }
}

INLINE void output_pass(strip y, const attention_row *row, vf32 least, vf32 reciprocal) {
  const float *w = row->w;
  const size_t whole = y.length - strip_tail(y);
  const size_t end = at_most(row->end, whole);
  const vf32 outside = v_mul(reciprocal, v_set(0));
  if (strip_tail(y)) {
    const bool counts = row->start <= whole && whole < row->end;
    strip_store(y, whole, true, counts ? probability(w + whole, least, reciprocal) : outside);
  }
  size_t at = at_most(row->start, whole);
  fill_vectors(y, 0, at, outside);
  for (; at + 4 * v_lanes() <= end; at += 4 * v_lanes()) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
      store_probability(y, at + i * v_lanes(),
                        probability(w + at + i * v_lanes(), least, reciprocal));
    }
  }
#pragma GCC unroll 1
  for (; at < end; at += v_lanes()) {
    store_probability(y, at, probability(w + at, least, reciprocal));
  }
  fill_vectors(y, end, whole, outside);
}
