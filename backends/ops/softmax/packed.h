// Short lines that lie close together. One line's steps would each wait for the last, so each step
// is a pass of its own over the batch: maxima, terms, sums and output.
//
// If the lines' maxima are alike, they take a common frame. Then a term does not depend on its
// line, and all are made in the order of memory, with no tails. softmax guesses that frame, and so
// saves the pass for the maxima.
#pragma once

#include "backends/layout/choice.h"
#include "backends/ops/softmax/batch.h"

// A pass that takes each element to another, given some values of its line.
typedef struct {
  enum { TO_TERMS, TO_OUTPUT, TO_LIFTED_OUTPUT } step;
  const float *values[3]; // by line: shift, anchor and floor; or else normaliser and peak
} line_map;

INLINE size_t values_of(const softmax_variant *variant, line_map map) {
  return map.step == TO_TERMS ? 3 : 1 + variant->logarithm;
}

// The values from `w.line` on serve the vector's lanes, or for a row the first serves all.
INLINE vf32 mapped(const softmax_variant *variant, line_map map, window w, vf32 v) {
  vf32 first = load_per_line(w, map.values[0]);
  vf32 second = values_of(variant, map) > 1 ? load_per_line(w, map.values[1]) : first;
  if (map.step == TO_TERMS) {
    vf32 floor = load_per_line(w, map.values[2]);
    const frame f = {.shifts = true, .shift = &first, .anchor = &second, .floor = &floor};
    return term_of(variant, f, (accumulator){0}, v);
  }
  const bool lifted = map.step == TO_LIFTED_OUTPUT;
  first = v_mul(first, v_set(lifted ? LIFT : 1));
  return normalised(variant,
                    (summed_strip){.lifted = lifted, .normaliser = &first, .peak = &second}, v);
}

// A contiguous run: along the row `w.line`, or across the columns from there on. The last vector
// overlaps the one before, and so is read before that is written.
INLINE void map_run(const softmax_variant *variant, line_map map, window w, const float *from,
                    float *to, size_t count) {
  const size_t last = count - v_lanes();
  const size_t step = is_row(w.kind) ? 0 : 1;
  const vf32 end = mapped(variant, map, (window){.kind = w.kind, .line = w.line + step * last},
                          v_load(from + last));
#pragma GCC unroll 1
  for (size_t at = 0; at < last; at += v_lanes()) {
    v_store(to + at, mapped(variant, map, (window){.kind = w.kind, .line = w.line + step * at},
                            v_load(from + at)));
  }
  v_store(to + last, end);
}

// log_softmax holds back the largest term of each lane.
INLINE vf32 unheld(const softmax_variant *variant, vf32 *held, vf32 term) {
  if (variant->logarithm) {
    order(&term, held);
  }
  return term;
}

// Sums a strip of terms, but for *held and for two sums that it leaves in f32: one of up to two
// terms, and one of up to one.
INLINE void sum_made_terms(const softmax_variant *variant, wide_sum sum, strip terms, vf32 *held,
                           vf32 *pair, vf32 *single) {
  const size_t advance = strip_advance(terms);
  const size_t end = (terms.length - 1) & -advance;
  *held = strip_tail(terms) ? strip_load_or(terms, end, true, 0) : strip_load(terms, end, false);
  *sum.low = *sum.high = w_set(-0.0);
  *pair = *single = v_set(-0.0f);
  size_t at = 0;
#pragma GCC unroll 1
  for (; at + 4 * advance <= end; at += 4 * advance) {
    vf32 a, b, c, d;
    strip_load4(terms, at, &a, &b, &c, &d);
    if (variant->logarithm) {
      order(&a, &b);
      order(&c, &d);
      order(&b, &d);
    }
    sum_add_pairs(sum, variant->adds_pairs, v_add(a, b), v_add(c, unheld(variant, held, d)));
  }
  if (at + 2 * advance <= end) {
    *pair = unheld(variant, held, strip_load(terms, at, false));
    *pair = v_add(*pair, unheld(variant, held, strip_load(terms, at + advance, false)));
    at += 2 * advance;
  }
  if (at < end) {
    *single = unheld(variant, held, strip_load(terms, at, false));
  }
}

// The passes for one way that lines may lie. `terms` is dense.
typedef struct {
  void (*find_maxima)(const packed_batch *b, float *maxima);
  void (*map)(const softmax_variant *variant, line_map map, const packed_batch *b);
  void (*sum)(const packed_batch *b, const float *terms, line_state *state);
  bool rows;
} packed_passes;

// The batch as it goes from x to the terms, or from those to y.
INLINE packed_batch to_terms(packed_batch b, bool rows, float *terms) {
  b.y = terms;
  b.y_stride = (ptrdiff_t)(rows ? b.length : b.width);
  return b;
}

INLINE packed_batch from_terms(packed_batch b, bool rows, const float *terms) {
  b.x = terms;
  b.x_stride = (ptrdiff_t)(rows ? b.length : b.width);
  return b;
}

// This is softmax's sum pass. Its sum is left unused, and so is not computed. Returns false at an
// element above the ceiling.
static bool make_common_terms(const softmax_variant *variant, term_range range, float centre,
                              const packed_batch *b, float *terms) {
  const softmax_variant plain = {.method = variant->method,
                                 .adds_pairs = true,
                                 .rough_ln2 = variant->rough_ln2,
                                 .mixes_lines = true};
  DECLARE_FRAME(f, variant, false, range, v_set(centre));
  vf64 unused = w_set(0);
  const accumulator sum = {.total = {.low = &unused, .high = &unused}};
  const bool gapless = b->width == 1 || b->x_stride == (ptrdiff_t)b->width;
  for (size_t run = 0; run < (gapless ? 1 : b->length); run++) {
    strip s = row_strip(b->x + (ptrdiff_t)run * b->x_stride, terms + run * b->width,
                        gapless ? b->slabs * b->length * b->width : b->width);
    sum_blocks(&plain, f, sum, &s, (neighbours){0});
    if (is_stopped(f, s, true)) {
      return false;
    }
    sum_rest(&plain, f, sum, s, NULL);
  }
  return true;
}

// Whether some line lies too far below the centre, by its peak or else by its sum.
INLINE bool any_too_low(bool by_peak, const line_state *state, size_t count, float centre) {
  const vf32 least = by_peak ? v_set(centre) : two_to(v_set(state->range.octaves - 1));
  vmask below = v_less(least, least);
  for (size_t line = 0; line < count; line += v_lanes()) {
    vf64 low = w_set(0), high = low;
    if (!by_peak) {
      w_load(state->sum + line, &low, &high);
    }
    const vf32 size = by_peak ? v_load(state->peak + line) : v_narrow(low, high);
    below = v_either(below, v_less(size, least));
  }
  return v_any(below);
}

INLINE void find_peaks(packed_passes passes, const packed_batch *b, line_state *state) {
  passes.find_maxima(b, state->peak);
  v_store(state->peak + b->slabs * b->width, v_set(state->peak[0]));
}

INLINE void sum_terms(const softmax_variant *variant, packed_passes passes, const packed_batch *b,
                      const float *terms, line_state *state) {
  if (variant->logarithm) {
    find_tops(variant, state, b->slabs * b->width);
  }
  passes.sum(b, terms, state);
  pad_lines(variant, state, b->slabs * b->width);
}

// Around the largest of the first few elements, the lines' maxima have about 20 of room below and
// 40 above. Returns whether that sufficed.
INLINE bool sum_by_guess(const softmax_variant *variant, packed_passes passes,
                         const packed_batch *b, guess_record *guesses, float *terms,
                         line_state *state) {
  const size_t count = b->slabs * b->width;
  const float centre = v_reduce_max(v_load(b->x)) - state->range.above / 3;
  if (!(__builtin_fabsf(centre) < FARTHEST_GUESS) || !may_guess(guesses)) {
    return false;
  }
  if (make_common_terms(variant, state->range, centre, b, terms)) {
    if (variant->logarithm) {
      find_peaks(passes, b, state);
      for (size_t line = 0; line < count; line += v_lanes()) {
        v_store(state->centre + line, v_set(centre));
      }
    }
    sum_terms(variant, passes, b, terms, state);
    if (!any_too_low(variant->logarithm, state, count, centre)) {
      return true;
    }
  }
  note_miss(guesses);
  return false;
}

// Each line in the frame of its own maximum.
INLINE void make_own_terms(const softmax_variant *variant, packed_passes passes,
                           const packed_batch *b, float *terms, line_state *state) {
  line_entries shifts, anchors, floors;
  for (size_t line = 0; line < b->slabs * b->width; line += v_lanes()) {
    DECLARE_FRAME(f, variant, true, state->range, v_load(state->peak + line));
    v_store(state->centre + line, v_load(state->peak + line));
    v_store(shifts + line, *f.shift);
    v_store(anchors + line, *f.anchor);
    v_store(floors + line, *f.floor);
  }
  const packed_batch making = to_terms(*b, passes.rows, terms);
  passes.map(variant, (line_map){.step = TO_TERMS, .values = {shifts, anchors, floors}}, &making);
}

// If the least of the maxima suits all as a centre, makes the terms and returns true.
INLINE bool make_terms_if_alike(const softmax_variant *variant, const packed_batch *b, float *terms,
                                line_state *state) {
  const size_t count = b->slabs * b->width;
  vf32 least = v_load(state->peak), most = least;
  for (size_t line = v_lanes(); line < count; line += v_lanes()) {
    least = v_min(least, v_load(state->peak + line));
    most = v_max(most, v_load(state->peak + line));
  }
  const float centre = -v_reduce_max(v_sub(v_set(0), least));
  for (size_t line = 0; variant->logarithm && line < count; line += v_lanes()) {
    v_store(state->centre + line, v_set(centre));
  }
  return __builtin_fabsf(centre) < FARTHEST_GUESS &&
         v_reduce_max(most) - centre < state->range.above &&
         !any_too_low(true, state, count, centre) && // a NaN may have hidden the least
         make_common_terms(variant, state->range, centre, b, terms);
}

INLINE void softmax_packed(const softmax_variant *variant, packed_passes passes,
                           const packed_batch *b, guess_record *guesses) {
  _Alignas(64) float terms[MOST_PACKED_ELEMENTS];
  line_state state;
  const size_t count = b->slabs * b->width;
  state.range = range_for(variant, b->length);
  state.sum[0] = state.peak[0] = state.centre[0] = 0; // GCC cannot see that they are written
  if (!sum_by_guess(variant, passes, b, guesses, terms, &state)) {
    find_peaks(passes, b, &state);
    if (!make_terms_if_alike(variant, b, terms, &state)) {
      make_own_terms(variant, passes, b, terms, &state);
    }
    sum_terms(variant, passes, b, terms, &state);
  }
  if (variant->logarithm) {
    take_logarithms(variant, passes.rows, &state, count);
  } else {
    take_reciprocals(variant, &state, count);
  }
  const packed_batch output = variant->logarithm ? *b : from_terms(*b, passes.rows, terms);
  line_map map = {.step = TO_OUTPUT, .values = {state.normaliser, state.peak}};
  if (!variant->logarithm && subnormals_stall()) {
    map.step = TO_LIFTED_OUTPUT;
    passes.map(variant, map, &output);
    __asm__ volatile(""); // or Clang would merge the two calls, and test the step in their loop
  } else {
    passes.map(variant, map, &output);
  }
}
