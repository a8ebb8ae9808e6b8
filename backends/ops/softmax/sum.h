// The sum pass of softmax and log_softmax over one strip. It goes by blocks of four vectors, and
// does the same work whatever they hold, unless they are wholly masked.
#pragma once

#include "backends/ops/softmax/neighbours.h"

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
  // Selecting 0 would become a masked load of it; see peak_shift.
  return term_join(variant, sum, v_sub(power, v_select(largest, power, v_set(0))), excess);
}

// A sum of four is widened in the next iteration, which shortens the dependency chain. With AVX2
// that costs half as much from memory.
INLINE bool accumulates_late(const softmax_variant *variant) {
  return variant->adds_runs || ((V_MAX_LANES == 8 || V_MAX_LANES == 16) && !variant->adds_pairs);
}

// `ends_run` moves what is pending to the total first.
INLINE void add_block(const softmax_variant *variant, accumulator sum, bool of_row, bool ends_run,
                      vf32 pair, vf32 other_pair) {
  if (!accumulates_late(variant)) {
    sum_add_pairs(sum.total, variant->adds_pairs, pair, other_pair);
    return;
  }
  if (V_MAX_LANES == 8) {
    __asm__("" : "+m"(*(float(*)[V_MAX_LANES])sum.pending)); // keeps them in memory
  }
  const vf32 pending = v_load(sum.pending);
  if (ends_run && of_row && V_MAX_LANES == 8) { // spares a register
    *sum.total.low = w_add(*sum.total.low, w_add(v_widen_low(pending), v_widen_high(pending)));
  } else if (ends_run) {
    sum_add(sum.total, pending);
  }
  v_store(sum.pending,
          ends_run ? v_add(pair, other_pair) : v_add(pending, v_add(pair, other_pair)));
}

// Keeps the compiler from putting off the work on these until after the next step.
INLINE void compute_now(vf32 a, vf32 b, vf32 c, vf32 d) {
#ifdef __AVX__
  __asm__ volatile("" : : "v"(a), "v"(b), "v"(c), "v"(d));
#else
  (void)a, (void)b, (void)c, (void)d;
#endif
}

INLINE vf32 term_finish(const softmax_variant *variant, accumulator sum, vf32 r, vf32 t) {
  return term_join(variant, sum, variant->method->power(t), variant->method->excess(r, t));
}

// Four vectors. These point to locals, since vectors may be sizeless.
typedef struct {
  vf32 *a, *b, *c, *d;
} vector_block;

#define DECLARE_BLOCK(name)                                                                        \
  vf32 name##_a, name##_b, name##_c, name##_d;                                                     \
  const vector_block name = {.a = &name##_a, .b = &name##_b, .c = &name##_c, .d = &name##_d}

// The first half of the terms: x becomes exp's r. The t are no block, since Clang would leave a
// sizeless vector in memory if it is read only as bits.
INLINE void reduce_block(const softmax_variant *variant, frame f, vector_block x, vf32 *ta,
                         vf32 *tb, vf32 *tc, vf32 *td) {
  *x.a = term_reduce(variant, f, *x.a, ta);
  *x.b = term_reduce(variant, f, *x.b, tb);
  *x.c = term_reduce(variant, f, *x.c, tc);
  *x.d = term_reduce(variant, f, *x.d, td);
  compute_now(*x.a, *x.b, *x.c, *x.d);
}

INLINE void finish_block(const softmax_variant *variant, accumulator sum, strip s, vector_block r,
                         vf32 ta, vf32 tb, vf32 tc, vf32 td) {
  const vf32 a = term_finish(variant, sum, *r.a, ta);
  const vf32 b = term_finish(variant, sum, *r.b, tb);
  const vf32 c = term_finish(variant, sum, *r.c, tc);
  const vf32 d = term_finish(variant, sum, *r.d, td);
  if (keeps_terms(variant)) {
    strip_store4(s, 0, a, b, c, d);
  }
  add_block(variant, sum, is_row(s.kind), !variant->adds_runs || ++*sum.blocks % RUN_BLOCKS == 0,
            v_add(a, b), v_add(c, d));
}

// Of these, a NaN hides no other, unless the result is NaN.
INLINE vf32 max_in_turn(vf32 a, vf32 b, vf32 c, vf32 d) { return v_max(a, v_max(b, v_max(c, d))); }

INLINE vmask above_ceiling(frame f, vf32 x) { return v_less(*f.ceiling, x); }

INLINE bool any_above_ceiling(frame f, vector_block x) {
  return v_any(v_either(v_either(above_ceiling(f, *x.a), above_ceiling(f, *x.b)),
                        v_either(above_ceiling(f, *x.c), above_ceiling(f, *x.d))));
}

INLINE bool has_nan(frame f, vector_block x) {
  return v_any(v_either(v_unordered(frame_shift(f, *x.a), frame_shift(f, *x.b)),
                        v_unordered(frame_shift(f, *x.c), frame_shift(f, *x.d))));
}

typedef enum { BLOCK_COUNTS, BLOCK_MASKED, BLOCK_TOO_HIGH } block_kind;

// In a row all lanes have one frame. If the maximum keeps NaN, one number then tells the kind.
INLINE block_kind kind_by_maximum(frame f, vf32 largest) {
  const float most = v_reduce_max(frame_shift(f, largest));
  const float floor = v_reduce_max(*f.floor);
  if (__builtin_expect(f.is_guess && most > v_reduce_max(*f.ceiling), 0)) {
    return BLOCK_TOO_HIGH;
  }
  return __builtin_expect(most <= floor, 0) ? BLOCK_MASKED : BLOCK_COUNTS;
}

INLINE block_kind kind_of(const softmax_variant *variant, frame f, bool one_frame, vector_block x) {
  const vf32 largest = variant->logarithm     ? *x.d
                       : variant->mixes_lines ? max_in_turn(*x.a, *x.b, *x.c, *x.d)
                                              : max_of_four(*x.a, *x.b, *x.c, *x.d);
  if (V_MAX_KEEPS_NAN && V_MAX_LANES == 4 && one_frame && !variant->mixes_lines) {
    return kind_by_maximum(f, largest);
  }
  // A NaN may hide a larger element, which matters only if that is of another line.
  if (variant->mixes_lines) {
    if (__builtin_expect(v_count(v_less(largest, *f.ceiling)) != (int)v_lanes(), 0)) {
      return any_above_ceiling(f, x) ? BLOCK_TOO_HIGH : BLOCK_COUNTS;
    }
  } else if (__builtin_expect(f.is_guess && v_any(above_ceiling(f, largest)), 0)) {
    return BLOCK_TOO_HIGH;
  }
  if (__builtin_expect(v_any(v_less(*f.floor, frame_shift(f, largest))), 1)) {
    return BLOCK_COUNTS;
  }
  __asm__ volatile(""); // or the compiler would look for NaN in every block
  return has_nan(f, x) ? BLOCK_COUNTS : BLOCK_MASKED;
}

// Loads the strip's first block.
INLINE block_kind load_block(const softmax_variant *variant, frame f, accumulator sum, strip s,
                             vector_block x) {
  strip_load4(s, 0, x.a, x.b, x.c, x.d);
  if (variant->logarithm) { // only the largest, d, may have to be held
    order(x.a, x.b);
    order(x.c, x.d);
    order(x.b, x.d);
  }
  const block_kind kind = kind_of(variant, f, is_row(s.kind), x);
  if (variant->logarithm && kind == BLOCK_COUNTS) {
    order(x.d, sum.held);
  }
  return kind;
}

// One at a time, since NEON's store of four would tie up four registers for the whole loop.
INLINE void clear_block(strip s) {
#pragma GCC unroll 4
  for (size_t i = 0; i < 4; i++) {
    strip_store(s, i * strip_advance(s), false, v_set(0));
  }
}

// Sums whole blocks up to one that exceeds the ceiling, and leaves the strip with what remains. A
// term is a long chain of steps, so where registers allow, a block is begun before the last ends.
INLINE void sum_blocks(const softmax_variant *variant, frame f, accumulator sum, strip *s,
                       neighbours rows) {
  const size_t block = 4 * strip_advance(*s);
  size_t left = s->length / block;
  for (; left; left--, strip_skip(s, block)) {
    DECLARE_BLOCK(x);
    const block_kind kind = load_block(variant, f, sum, *s, x);
    if (kind == BLOCK_TOO_HIGH) {
      break;
    }
    if (kind == BLOCK_MASKED) {
      serve_neighbours(variant, rows);
      if (keeps_terms(variant)) {
        clear_block(*s);
      }
      continue;
    }
    vf32 ta, tb, tc, td;
    reduce_block(variant, f, x, &ta, &tb, &tc, &td);
    for (; V_OVERLAPS_BLOCKS && s->kind == ROW && left > 1; left--, strip_skip(s, block)) {
      DECLARE_BLOCK(next);
      strip after = *s;
      strip_skip(&after, block);
      if (load_block(variant, f, sum, after, next) != BLOCK_COUNTS) {
        break;
      }
      vf32 ua, ub, uc, ud;
      reduce_block(variant, f, next, &ua, &ub, &uc, &ud);
      serve_neighbours(variant, rows);
      finish_block(variant, sum, *s, x, ta, tb, tc, td);
      *x.a = *next.a, *x.b = *next.b, *x.c = *next.c, *x.d = *next.d;
      ta = ua, tb = ub, tc = uc, td = ud;
    }
    serve_neighbours(variant, rows);
    finish_block(variant, sum, *s, x, ta, tb, tc, td);
  }
  if (accumulates_late(variant) && s->length >= block) {
    sum_add(sum.total, v_load(sum.pending));
  }
  s->length = left * block + s->length % block;
}

// Of what sum_blocks left: whether it has a block that exceeds the ceiling, or if the caller
// `tests_rest`, any element that does.
INLINE bool is_stopped(frame f, strip s, bool tests_rest) {
  const size_t advance = strip_advance(s);
  bool stopped = s.length >= 4 * advance;
  const size_t tested = tests_rest && !stopped ? s.length : 0;
#pragma GCC unroll 1
  for (size_t at = 0; at < tested; at += advance) {
    stopped |= v_any(above_ceiling(f, strip_load(s, at, at + advance > s.length)));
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
