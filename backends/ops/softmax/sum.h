// The sum pass of softmax and log_softmax over one strip. It goes by blocks of four vectors, and
// does the same work whatever they hold, unless they are wholly masked.
#pragma once

#include "backends/ops/softmax/output.h"

// Leaves the lesser in *low and the greater in *high. A NaN stays in one of them.
INLINE void order(vf32 *low, vf32 *high) {
  const vf32 lesser = v_min(*high, *low);
  *high = v_max(*low, *high);
  *low = lesser;
}

INLINE vf32 term_at(const softmax_variant *variant, frame f, accumulator sum, strip s, size_t at,
                    bool tail) {
  vf32 x = strip_load(s, at, tail);
  if (variant->logarithm) {
    order(&x, sum.held);
  }
  const vf32 term = term_of(variant, f, sum, x);
  if (keeps_terms(variant)) {
    strip_store(s, at, tail, term);
  }
  return term;
}

// At a row's end, its maximum is the largest of the held elements. Returns the terms of the lesser
// ones, sets every lane of `held` to the maximum, and counts the lanes that had it in *at_peak.
INLINE vf32 release_held(const softmax_variant *variant, frame f, accumulator sum, int *at_peak) {
  const vf32 peak = v_set(v_reduce_max(*sum.held));
  const vmask largest = v_equal(*sum.held, peak);
  vf32 power;
  const vf32 excess = term_split(variant, f, *sum.held, &power);
  *at_peak = v_count(largest);
  *sum.held = peak;
  return term_join(variant, sum, v_select(largest, v_set(0), power), excess);
}

// On x86, widening to double costs half as much from memory. So a sum of four is stored, and added
// in the next iteration, which also shortens the dependency chain.
INLINE bool accumulates_late(const softmax_variant *variant) {
  return variant->adds_runs || (V_MAX_LANES >= 8 && !variant->adds_pairs);
}

// `ends_run` moves what is pending to the total first.
INLINE void add_block(const softmax_variant *variant, accumulator sum, bool ends_run, vf32 pair,
                      vf32 other_pair) {
  if (!accumulates_late(variant)) {
    sum_add_pairs(sum.total, variant->adds_pairs, pair, other_pair);
    return;
  }
  if (V_MAX_LANES >= 8) {
    __asm__("" : "+m"(*(float(*)[V_MAX_LANES])sum.pending)); // keeps them in memory
  }
  if (ends_run) {
    sum_add(sum.total, v_load(sum.pending));
    v_store(sum.pending, v_add(pair, other_pair));
  } else {
    v_store(sum.pending, v_add(v_load(sum.pending), v_add(pair, other_pair)));
  }
}

// Keeps the compiler from putting off the work on these until after the next step.
INLINE void compute_now(vf32 a, vf32 b, vf32 c, vf32 d) {
#ifdef __AVX__
  __asm__ volatile("" : : "v"(a), "v"(b), "v"(c), "v"(d));
#else
  (void)a, (void)b, (void)c, (void)d;
#endif
}

// Comes before a block's terms are stored, since they may go where the earlier ones lie.
INLINE void output_block(const softmax_variant *variant, summed_strip *earlier) {
  const size_t block = 4 * v_lanes();
  if (earlier->s.streams && earlier->s.length < block) { // align_output left it no whole block
    output_rest(variant, *earlier);
    earlier->s.length = 0;
  } else if (earlier->exists) {
    output_four(variant, *earlier);
    strip_skip(&earlier->s, block);
    earlier->s.length -= earlier->s.streams ? block : 0; // if not, once after the loop
  }
}

INLINE vf32 term_finish(const softmax_variant *variant, accumulator sum, vf32 r, vf32 t) {
  return term_join(variant, sum, variant->method->power(t), variant->method->excess(r, t));
}

// The earlier output fills the time that the exponentials spend waiting for their first halves.
INLINE void sum_block(const softmax_variant *variant, frame f, accumulator sum, strip s,
                      summed_strip *earlier, vf32 a, vf32 b, vf32 c, vf32 d) {
  vf32 ta, tb, tc, td;
  a = term_reduce(variant, f, a, &ta);
  b = term_reduce(variant, f, b, &tb);
  c = term_reduce(variant, f, c, &tc);
  d = term_reduce(variant, f, d, &td);
  compute_now(a, b, c, d);
  output_block(variant, earlier);
  a = term_finish(variant, sum, a, ta);
  b = term_finish(variant, sum, b, tb);
  c = term_finish(variant, sum, c, tc);
  d = term_finish(variant, sum, d, td);
  if (keeps_terms(variant)) {
    strip_store4(s, 0, a, b, c, d);
  }
  add_block(variant, sum, !variant->adds_runs || ++*sum.blocks % RUN_BLOCKS == 0, v_add(a, b),
            v_add(c, d));
}

// Of these, a NaN hides no other, unless the result is NaN.
INLINE vf32 max_in_turn(vf32 a, vf32 b, vf32 c, vf32 d) { return v_max(a, v_max(b, v_max(c, d))); }

// A far line's centre is its maximum, so there is nothing to test. A NaN may hide a larger element,
// which matters only if that is of another line.
INLINE bool exceeds_ceiling(const softmax_variant *variant, frame f, vf32 x) {
  return variant->mixes_lines ? v_count(v_less(x, *f.ceiling)) != (int)v_lanes()
                              : !f.shifts && v_any(v_less(*f.ceiling, x));
}

INLINE bool has_nan(frame f, vf32 a, vf32 b, vf32 c, vf32 d) {
  return v_any(v_either(v_unordered(frame_shift(f, a), frame_shift(f, b)),
                        v_unordered(frame_shift(f, c), frame_shift(f, d))));
}

// Returns false, having done nothing, if the block exceeds the ceiling.
INLINE bool take_block(const softmax_variant *variant, frame f, accumulator sum, strip s,
                       summed_strip *earlier) {
  vf32 a, b, c, d;
  strip_load4(s, 0, &a, &b, &c, &d);
  if (variant->logarithm) { // only the largest, d, may have to be held
    order(&a, &b);
    order(&c, &d);
    order(&b, &d);
  }
  const vf32 largest = variant->logarithm     ? d
                       : variant->mixes_lines ? max_in_turn(a, b, c, d)
                                              : v_max(v_max(a, b), v_max(c, d));
  if (__builtin_expect(exceeds_ceiling(variant, f, largest), 0)) {
    return false;
  }
  if (__builtin_expect(!v_any(v_less(*f.floor, frame_shift(f, largest))), 0) &&
      !has_nan(f, a, b, c, d)) {
    output_block(variant, earlier);
    if (keeps_terms(variant)) {
      strip_store4(s, 0, v_set(0), v_set(0), v_set(0), v_set(0));
    }
    return true;
  }
  if (variant->logarithm) {
    order(&d, sum.held);
  }
  sum_block(variant, f, sum, s, earlier, a, b, c, d);
  return true;
}

// Sums whole blocks up to one that exceeds the ceiling, and leaves the strip with what remains.
// Also writes all the output of an `earlier` row of the same length, if it exists.
INLINE void sum_blocks(const softmax_variant *variant, frame f, accumulator sum, strip *s,
                       summed_strip earlier) {
  const size_t block = 4 * strip_advance(*s);
  if (earlier.exists) {
    align_output(variant, &earlier);
  }
  size_t left = s->length / block;
  for (; left && take_block(variant, f, sum, *s, &earlier); left--) {
    strip_skip(s, block);
  }
  if (accumulates_late(variant) && s->length >= block) {
    sum_add(sum.total, v_load(sum.pending));
  }
  const size_t remaining = left * block + s->length % block;
  if (earlier.exists) {
    earlier.s.length -= earlier.s.streams ? 0 : s->length - remaining;
    output_forward(variant, earlier);
  }
  s->length = remaining;
}

// Of what sum_blocks left: whether it has a block that exceeds the ceiling, or if the caller
// `tests_rest`, any element that does.
INLINE bool is_stopped(const softmax_variant *variant, frame f, strip s, bool tests_rest) {
  bool stopped = s.length >= 4 * strip_advance(s);
  if (!stopped && tests_rest && s.length) {
    vmask saw_nan;
    stopped = exceeds_ceiling(variant, f, strip_max(s, &saw_nan)) ||
              (variant->mixes_lines && v_any(saw_nan));
  }
  return stopped;
}

// Sums less than a block, which is under the ceiling. This ends a row.
INLINE void sum_rest(const softmax_variant *variant, frame f, accumulator sum, strip s,
                     int *at_peak) {
  const size_t advance = strip_advance(s);
  const bool releases = variant->logarithm && is_row(s.kind);
  if (!s.length && !releases) {
    return;
  }
  vf32 pair = v_set(0);
  vf32 rest = v_set(0);
  size_t at = 0;
  if (at + 2 * advance <= s.length) {
    pair = term_at(variant, f, sum, s, at, false);
    pair = v_add(pair, term_at(variant, f, sum, s, at + advance, false));
    at += 2 * advance;
  }
  if (at + advance <= s.length) {
    rest = term_at(variant, f, sum, s, at, false);
    at += advance;
  }
  if (releases) {
    rest = v_add(rest, release_held(variant, f, sum, at_peak));
  } else if (strip_tail(s)) {
    rest = v_add(rest, term_at(variant, f, sum, s, at, true));
  }
  sum_add_pairs(sum.total, variant->adds_pairs, pair, rest);
}
