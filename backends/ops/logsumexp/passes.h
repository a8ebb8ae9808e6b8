// logsumexp = peak + ln(1 + rest / top), where top is the peak's term, and rest the sum of the
// others.
//
// From a peak of 2 in size, a ULP is at least 4 u. So the sum may lose 6 u, and loses 2.3 in its
// terms and 2 by adding them in fours. Nearer to 0 the logarithm must keep its own digits. There
// the terms are precise, to 1.1 u, are added in double, and leave out those that tie with the top.
#pragma once

#include "backends/layout/batch.h"
#include "backends/math/log.h"
#include "backends/math/peak_frame.h"
#include "backends/math/sum.h"

enum { LINE_ENTRIES = BATCH_LINES + V_MAX_LANES }; // with room for a whole vector at the last line

// Each entry is a line's, or a share's.
typedef struct {
  _Alignas(64) double sum[LINE_ENTRIES];
  double ties[LINE_ENTRIES]; // how many terms were left out
  float peak[LINE_ENTRIES];  // NaN if the line has one; and at last the result
  float shift[LINE_ENTRIES], floor[LINE_ENTRIES], anchor[LINE_ENTRIES]; // of the quick terms
  float power[LINE_ENTRIES], excess[LINE_ENTRIES]; // the top is power (1 + excess)
} logsumexp_state;
_Static_assert(sizeof(logsumexp_state) <= BATCH_STATE_BYTES, "it is a batch's state");

INLINE void peak_strip(logsumexp_state *state, const batch *b, window w) {
  vmask nan;
  vf32 peak = strip_max(strip_of(b, b->x, b->x, w), &nan);
  if (is_row(w.kind)) {
    state->peak[w.line] = v_any(nan) ? __builtin_nanf("") : v_reduce_max(peak);
    return;
  }
  const vf32 above = w.start ? v_load(state->peak + w.line) : peak;
  peak = v_select(nan, v_set(__builtin_nanf("")), peak);
  v_store(state->peak + w.line, v_select(v_unordered(above, above), above, v_max(above, peak)));
}

// In a loop of its own, this work overlaps from line to line, and is not repeated for each strip.
static inline void set_frames(logsumexp_state *state, size_t count) {
  for (size_t line = 0; line < count; line += v_lanes()) {
    const vf32 peak = v_load(state->peak + line);
    const vf32 centre = v_sub(peak, peak_shift(peak));
    const vf32 anchor = peak_anchor(&EXP_PRECISE, centre);
    vf32 power;
    v_store(state->excess + line,
            exp_split(&EXP_PRECISE, centre, exp_round(centre, anchor), anchor, &power));
    v_store(state->power + line, power);
    v_store(state->shift + line, peak_shift(peak));
    v_store(state->floor + line, peak_floor(centre));
    v_store(state->anchor + line, peak_anchor(&EXP_FAST, centre));
  }
}

// These point to locals, since vectors may be sizeless.
typedef struct {
  vf32 *peak, *shift, *floor, *anchor;
  wide_sum total;
  vf32 *ties; // as integers
} term_sum;

INLINE vf32 quick_term(term_sum sum, vf32 x) {
  return peak_term(&EXP_FAST, v_sub(x, *sum.shift), *sum.floor, *sum.anchor);
}

// Here and below, a term is widened an iteration late, which shortens the dependency chain.
INLINE void add_quickly(term_sum sum, strip s) {
  const size_t advance = strip_advance(s);
  const size_t whole = s.length - strip_tail(s);
  vf32 pending = strip_tail(s) ? quick_term(sum, strip_load_tail_unordered(s)) : v_set(0);
  size_t at = whole % (4 * advance);
#pragma GCC unroll 1
  for (size_t first = 0; first < at; first += advance) {
    sum_add(sum.total, pending);
    pending = quick_term(sum, strip_load(s, first, false));
  }
  for (; at < whole; at += 4 * advance) {
    vf32 a, b, c, d;
    strip_load4(s, at, &a, &b, &c, &d);
    sum_add(sum.total, pending);
    pending = v_add(v_add(quick_term(sum, a), quick_term(sum, b)),
                    v_add(quick_term(sum, c), quick_term(sum, d)));
  }
  sum_add(sum.total, pending);
}

// Or 0, if it ties with the top.
INLINE vf32 precise_term(term_sum sum, vf32 x) {
  const vmask ties = v_equal(x, *sum.peak);
  *sum.ties = v_bits_sub(*sum.ties, v_select(ties, v_bits_set(UINT32_MAX), v_set(0)));
  return v_select(ties, v_set(0),
                  peak_term(&EXP_PRECISE, v_sub(x, *sum.shift), *sum.floor, *sum.anchor));
}

INLINE void add_precisely(term_sum sum, strip s) {
  const size_t whole = s.length - strip_tail(s);
  vf32 pending = strip_tail(s) ? precise_term(sum, strip_load_tail_unordered(s)) : v_set(0);
#pragma GCC unroll 1
  for (size_t at = 0; at < whole; at += strip_advance(s)) {
    sum_add(sum.total, pending);
    pending = precise_term(sum, strip_load(s, at, false));
  }
  sum_add(sum.total, pending);
}

// Columns go on from where the strip above them stopped.
INLINE void add_to_lines(double *totals, window w, vf64 low, vf64 high) {
  if (is_row(w.kind)) {
    totals[w.line] = w_reduce_add(low, high);
    return;
  }
  vf64 above_low = w_set(0), above_high = above_low;
  if (w.start) {
    w_load(totals + w.line, &above_low, &above_high);
  }
  w_store(totals + w.line, w_add(low, above_low), w_add(high, above_high));
}

INLINE void sum_strip(logsumexp_state *state, const batch *b, window w) {
  const strip s = strip_of(b, b->x, b->x, w);
  vf32 peak = load_per_line(w, state->peak);
  vf32 shift = load_per_line(w, state->shift);
  vf32 floor = load_per_line(w, state->floor);
  vf32 anchor = load_per_line(w, state->anchor);
  vf32 ties = v_set(0);
  vf64 low = w_set(0), high = low;
  const term_sum sum = {.peak = &peak,
                        .shift = &shift,
                        .floor = &floor,
                        .anchor = &anchor,
                        .total = {.low = &low, .high = &high},
                        .ties = &ties};
  const bool is_precise = v_any(v_less(v_abs(peak), v_set(2)));
  if (is_precise) {
    anchor = peak_anchor(&EXP_PRECISE, v_sub(peak, shift));
    add_precisely(sum, s);
  } else {
    add_quickly(sum, s);
  }
  ties = v_bits_to_float(ties);
  add_to_lines(state->sum, w, low, high);
  if (is_row(w.kind) && !is_precise) {
    state->ties[w.line] = 0;
  } else {
    add_to_lines(state->ties, w, v_widen_low(ties), v_widen_high(ties));
  }
}

INLINE vf64 half_of(bool high, vf32 v) { return high ? v_widen_high(v) : v_widen_low(v); }

// The sum and the ties may count the top, which is power (1 + excess).
INLINE vf64 half_result(bool high, vf64 sum, vf64 ties, vf32 peak, vf32 power, vf32 excess,
                        vf32 octaves) {
  const vf64 top = w_mul_add(half_of(high, power), half_of(high, excess), half_of(high, power));
  const vf64 rest = w_mul_add(w_sub(ties, w_set(1)), top, sum);
  const vf64 k = half_of(high, octaves);
  const vf64 two_to_k = w_bits_shift_left(w_add(k, w_set(0x1p52 + 1023)), 52);
  return w_add(half_of(high, peak), log_of_ratio(rest, top, k, two_to_k));
}

// A peak that is not finite is itself the result.
static inline void take_logarithms(logsumexp_state *state, size_t count) {
  const vf32 rounder = v_set(0x1.8p23f);
  for (size_t line = 0; line < count; line += v_lanes()) {
    const vf32 peak = v_load(state->peak + line);
    const vf32 power = v_load(state->power + line);
    const vf32 excess = v_load(state->excess + line);
    vf64 low, high, ties_low, ties_high;
    w_load(state->sum + line, &low, &high);
    w_load(state->ties + line, &ties_low, &ties_high);
    const vf32 ties = v_narrow(ties_low, ties_high);
    const vf32 top = v_fma(power, excess, power);
    const vf32 bits = v_bits_to_float(v_bits_sub(v_fma(ties, top, v_narrow(low, high)), top));
    const vf32 octaves = v_sub(v_fma(bits, v_set(0x1p-23f), rounder), rounder);
    const vf32 result = v_narrow(half_result(false, low, ties_low, peak, power, excess, octaves),
                                 half_result(true, high, ties_high, peak, power, excess, octaves));
    v_store(state->peak + line, v_select(v_less(v_abs(peak), v_set(V_INFINITY)), result, peak));
  }
}
