// The two passes of softmax and log_softmax over one strip: the sum, and the output.
#pragma once

#include "backends/kernels/softmax_terms.h"
#include "backends/kernels/strip.h"

// A strip that awaits its output. `first + second` is the logarithm or the reciprocal of its sum.
typedef struct {
  bool exists;
  strip s;
  vf32 *peak, *first, *second;
  float scale; // of 8-bit results
} summed_strip;

INLINE vf32 normalised(const softmax_recipe *recipe, summed_strip by, vf32 v) {
  if (keeps_terms(recipe)) {
    return v_mul(v, *by.first);
  }
  if (!recipe->precise) {
    return v_sub(v_sub(v, *by.peak), *by.first);
  }
  if (recipe->logarithm) {
    const vf64 low = w_add(v_widen_low(*by.first), v_widen_low(*by.second));
    const vf64 high = w_add(v_widen_high(*by.first), v_widen_high(*by.second));
    return v_narrow(w_sub(w_sub(v_widen_low(v), v_widen_low(*by.peak)), low),
                    w_sub(w_sub(v_widen_high(v), v_widen_high(*by.peak)), high));
  }
  DECLARE_FRAME(f, recipe, true, *by.peak);
  vf32 power;
  const vf32 excess = term_split(recipe, f, frame_shift(f, v), &power);
  const vf32 small = v_mul(power, v_fma(excess, *by.first, *by.second));
  return v_mul(v_fma(power, *by.first, small), v_set(1 / PRECISE_LIFT));
}

INLINE vf32 output_of(const softmax_recipe *recipe, summed_strip by, vf32 v) {
  const bool to_bytes = by.s.y_type == ULPB_S8 || by.s.y_type == ULPB_U8;
  return to_bytes ? v_mul(normalised(recipe, by, v), v_set(by.scale)) : normalised(recipe, by, v);
}

INLINE void output_four(const softmax_recipe *recipe, summed_strip by) {
  vf32 a, b, c, d;
  strip_load4(by.s, 0, &a, &b, &c, &d);
  strip_store4(by.s, 0, output_of(recipe, by, a), output_of(recipe, by, b),
               output_of(recipe, by, c), output_of(recipe, by, d));
}

// Of fewer than four whole vectors.
INLINE void output_rest(const softmax_recipe *recipe, summed_strip by) {
  size_t at = 0;
#pragma GCC unroll 1
  for (; at + strip_advance(by.s) <= by.s.length; at += strip_advance(by.s)) {
    strip_store(by.s, at, false, output_of(recipe, by, strip_load(by.s, at, false)));
  }
  if (strip_tail(by.s)) {
    strip_store(by.s, at, true, output_of(recipe, by, strip_load(by.s, at, true)));
  }
}

// Streaming needs whole aligned vectors, so the elements before the first of them go on their own.
INLINE void align_output(const softmax_recipe *recipe, summed_strip *by) {
  if (by->s.streams) {
    summed_strip head = *by;
    head.s.length = -(uintptr_t)by->s.y / sizeof(float) % v_lanes();
    output_rest(recipe, head);
    strip_skip(&by->s, head.s.length);
    by->s.length -= head.s.length;
  }
}

// Starts where the sum has just been, and has left the data in the cache.
INLINE void output_backward(const softmax_recipe *recipe, summed_strip by) {
  const size_t four = 4 * v_lanes();
  size_t fours = by.s.length / four;
  strip_skip(&by.s, fours * four);
  by.s.length %= four;
  output_rest(recipe, by);
  for (; fours; fours--) {
    strip_skip(&by.s, -four);
    output_four(recipe, by);
  }
}

INLINE void output_pass(const softmax_recipe *recipe, summed_strip by) {
  if (by.s.kind == ROW && !by.s.streams) {
    output_backward(recipe, by);
    return;
  }
  align_output(recipe, &by);
  const size_t four = 4 * strip_advance(by.s);
  for (size_t fours = by.s.length / four; fours; fours--) {
    output_four(recipe, by);
    strip_skip(&by.s, four);
  }
  by.s.length %= four;
  output_rest(recipe, by);
}

INLINE vf32 term_at(const softmax_recipe *recipe, frame f, tally sum, strip s, size_t at,
                    bool tail) {
  const vf32 term =
      term_anywhere(recipe, f, sum, tally_admit(recipe, f, sum, strip_load(s, at, tail)));
  if (keeps_terms(recipe)) {
    strip_store(s, at, tail, term);
  }
  return term;
}

// Starts `held` from the strip's last vector, and leaves the strip the whole vectors before it.
INLINE void hold_last(tally sum, strip *s) {
  const size_t tail = strip_tail(*s);
  const size_t last = s->length - (tail ? tail : strip_advance(*s));
  *sum.held = tail ? strip_load(*s, last, true) : strip_load(*s, last, false);
  s->length = last;
}

// What a row's lanes held, but for those at the row's maximum. Leaves that in `held`.
INLINE vf32 release_held(const softmax_recipe *recipe, frame f, tally sum, int *at_peak) {
  const vf32 peak = v_set(v_reduce_max(*sum.held));
  const vmask largest = v_equal(*sum.held, peak);
  vf32 power;
  const vf32 excess = term_split(recipe, f, frame_shift(f, *sum.held), &power);
  *at_peak = v_count(largest);
  *sum.held = peak;
  return term_join(recipe, sum, v_select(largest, v_set(0), power), excess);
}

// x86 widens a vector at half the cost if it comes from memory, so it waits there for a turn. That
// also shortens the chain that the processor must look past.
INLINE bool tallies_late(const softmax_recipe *recipe) {
  return V_MAX_LANES >= 8 && !recipe->adds_pairs;
}

INLINE void keep_four(const softmax_recipe *recipe, tally sum, strip s, vf32 a, vf32 b, vf32 c,
                      vf32 d) {
  if (keeps_terms(recipe)) {
    strip_store4(s, 0, a, b, c, d);
  }
  if (!tallies_late(recipe)) {
    tally_add_pairs(sum, recipe->adds_pairs, v_add(a, b), v_add(c, d));
  } else {
    __asm__("" : "+m"(*(float(*)[V_MAX_LANES])sum.pending)); // keeps them in memory
    tally_add(sum, v_load(sum.pending));
    v_store(sum.pending, v_add(v_add(a, b), v_add(c, d)));
  }
}

// One test stands in for eight clamps, and vectors that are wholly masked cost no exponential.
// Returns whether they were: the next then likely are, and log_softmax need not even admit them.
INLINE bool sum_four(const softmax_recipe *recipe, frame f, tally sum, strip s, bool after_mask) {
  vf32 a, b, c, d;
  strip_load4(s, 0, &a, &b, &c, &d);
  if (recipe->logarithm && __builtin_expect(after_mask, 0) &&
      all_vanish(frame_floor(recipe, f), frame_shift(f, a), frame_shift(f, b), frame_shift(f, c),
                 frame_shift(f, d))) {
    return true;
  }
  a = tally_admit(recipe, f, sum, a);
  b = tally_admit(recipe, f, sum, b);
  c = tally_admit(recipe, f, sum, c);
  d = tally_admit(recipe, f, sum, d);
  const vf32 ta = exp_round(recipe->method, a, *f.anchor);
  const vf32 tb = exp_round(recipe->method, b, *f.anchor);
  const vf32 tc = exp_round(recipe->method, c, *f.anchor);
  const vf32 td = exp_round(recipe->method, d, *f.anchor);
  const vf32 all_bits = v_bits_or(v_bits_or(ta, tb), v_bits_or(tc, td));
  if (__builtin_expect(!v_bits_any(all_bits, exp_out_of_range(recipe->method)), 1)) {
    keep_four(recipe, sum, s, term_in_range(recipe, f, sum, a, ta),
              term_in_range(recipe, f, sum, b, tb), term_in_range(recipe, f, sum, c, tc),
              term_in_range(recipe, f, sum, d, td));
  } else if (all_vanish(frame_floor(recipe, f), a, b, c, d)) {
    if (keeps_terms(recipe)) {
      strip_store4(s, 0, v_set(0), v_set(0), v_set(0), v_set(0));
    }
    return true;
  } else {
    keep_four(recipe, sum, s, term_anywhere(recipe, f, sum, a), term_anywhere(recipe, f, sum, b),
              term_anywhere(recipe, f, sum, c), term_anywhere(recipe, f, sum, d));
  }
  return false;
}

// The output of an `earlier` strip of the same length rides along: its loads and stores fit in the
// shadow of this one's arithmetic. Its terms may lie where this strip's will go.
INLINE void sum_pass(const softmax_recipe *recipe, frame f, tally sum, strip s,
                     summed_strip earlier, int *at_peak) {
  const size_t advance = strip_advance(s);
  align_output(recipe, &earlier);
  bool masked = false;
  for (size_t fours = s.length / (4 * advance); fours; fours--) {
    if (earlier.s.streams &&
        earlier.s.length < 4 * advance) { // aligning it took from the last four
      output_rest(recipe, earlier);
      earlier.s.length = 0;
    } else if (earlier.exists) {
      output_four(recipe, earlier);
      strip_skip(&earlier.s, 4 * advance);
      earlier.s.length -= earlier.s.streams ? 4 * advance : 0; // or else after the loop
    }
    const strip four = s;
    strip_skip(&s, 4 * advance);
    masked = sum_four(recipe, f, sum, four, masked);
  }
  if (tallies_late(recipe) && s.length >= 4 * advance) {
    tally_add(sum, v_load(sum.pending));
  }

  earlier.s.length -= earlier.s.streams ? 0 : s.length - s.length % (4 * advance);
  s.length %= 4 * advance;
  if (earlier.exists) {
    output_rest(recipe, earlier);
  }
  size_t at = 0;
  const bool releases = recipe->logarithm && is_row(s.kind);
  if (at == s.length && !releases) {
    return;
  }
  vf32 pair = v_set(0);
  vf32 rest = v_set(0);
  if (at + 2 * advance <= s.length) {
    pair = term_at(recipe, f, sum, s, at, false);
    pair = v_add(pair, term_at(recipe, f, sum, s, at + advance, false));
    at += 2 * advance;
  }
  if (at + advance <= s.length) {
    rest = term_at(recipe, f, sum, s, at, false);
    at += advance;
  }
  if (releases) {
    rest = v_add(rest, release_held(recipe, f, sum, at_peak));
  } else if (strip_tail(s)) {
    rest = v_add(rest, term_at(recipe, f, sum, s, at, true));
  }
  tally_add_pairs(sum, recipe->adds_pairs, pair, rest);
}
