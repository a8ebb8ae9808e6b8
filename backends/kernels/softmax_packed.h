// Short lines that lie close together. Under one guess a term does not depend on its line, so all
// of a batch's terms are made first, in the order of memory and with no tails. Then come the lines'
// sums.
#pragma once

#include "backends/kernels/softmax_shares.h"

enum {
  LONGEST_PACKED = 256, // see remove_tops
  MOST_PACKED_TERMS = 2 * BUFFER_TERMS,
};

// Lines lie side by side in slabs of `length` by `width`, and are numbered in that order. A slab of
// width 1 is a row.
typedef struct {
  const float *x;
  float *y;
  size_t slabs, length, width;
  ptrdiff_t x_step, y_step; // along the lines; but for rows, from one to the next
} packed_batch;

// Returns false, having written nothing, if the guess fails.
typedef bool packed_function(const packed_batch *b);

typedef struct {
  size_t slabs, width;
} batch_size;

// As many whole slabs as fit, or some columns of one. There are no slabs if packing does not suit,
// as where log_softmax would have to fetch x again to find the peaks.
static inline batch_size packed_batch_size(const softmax_recipe *recipe,
                                           const packed_batch *whole) {
  const size_t size = whole->length * whole->width;
  const bool rows = whole->width == 1;
  if (whole->length > at_most(32 * v_lanes(), LONGEST_PACKED) ||
      size < (rows ? 1 : 2) * v_lanes() || whole->slabs * size < 8 * v_lanes()) {
    return (batch_size){0};
  }
  const bool gapless =
      rows ? whole->x_step == (ptrdiff_t)size
           : whole->x_step == (ptrdiff_t)whole->width && whole->y_step == whole->x_step;
  if (gapless && size <= (recipe->logarithm ? BUFFER_TERMS : MOST_PACKED_TERMS) &&
      whole->width <= BATCH_LINES) {
    const size_t fit = at_most((uint32_t)BUFFER_TERMS / (uint32_t)size,
                               (uint32_t)BATCH_LINES / (uint32_t)whole->width);
    return (batch_size){fit < v_lanes() ? fit + !fit : fit & -v_lanes(), whole->width};
  }
  const size_t width =
      at_most((uint32_t)BUFFER_TERMS / (uint32_t)whole->length, BATCH_LINES) & -(4 * v_lanes());

  return (batch_size){!recipe->logarithm && width >= at_most(16 * v_lanes(), BATCH_LINES / 2) &&
                          whole->width >= width,
                      width};
}

// The batch that starts at a slab and a column. It never leaves less than two vectors of columns.
static inline packed_batch packed_part(const packed_batch *whole, batch_size most, size_t slab,
                                       size_t column) {
  const ptrdiff_t steps = (ptrdiff_t)(whole->width == 1 ? slab : slab * whole->length);
  const size_t left = whole->width - column;
  const size_t spared = left < most.width + 2 * v_lanes() ? 2 * v_lanes() : 0;
  return (packed_batch){whole->x + steps * whole->x_step + column,
                        whole->y + steps * whole->y_step + column,
                        at_most(whole->slabs - slab, most.slabs),
                        whole->length,
                        left <= most.width ? left : most.width - spared,
                        whole->x_step,
                        whole->y_step};
}

// The sum is left unused, and so is not computed.
INLINE void make_terms(const softmax_recipe *recipe, frame f, const float *x, float *terms,
                       size_t count) {
  vf64 sum = w_set(0);
  sum_pass(&(softmax_recipe){recipe->method, .adds_pairs = true, .tilted = recipe->tilted}, f,
           (tally){&sum, &sum}, (strip){ROW, x, terms, 1, 1, count}, (summed_strip){0}, NULL);
}

// Adds up a strip of terms, and finds the peak of the same strip of x. log_softmax adds only in
// double, so that it can take the top term out again.
INLINE vf32 sum_made_terms(const softmax_recipe *recipe, tally sum, strip terms, strip x) {
  const size_t advance = strip_advance(terms);
  const size_t whole = terms.length - strip_tail(terms);
  const vf32 last = strip_tail(terms) ? strip_load_or(terms, whole, true, 0)
                                      : strip_load(terms, whole - advance, false);
  const size_t end = strip_tail(terms) ? whole : whole - advance;
  vf32 peak = strip_load(x, x.length - advance, false);
  *sum.low = v_widen_low(last);
  *sum.high = v_widen_high(last);
  size_t at = 0;
#pragma GCC unroll 1
  for (; at + 4 * advance <= end; at += 4 * advance) {
    vf32 a, b, c, d;
    strip_load4(terms, at, &a, &b, &c, &d);
    if (!recipe->logarithm) {
      tally_add_pairs(sum, recipe->adds_pairs, v_add(a, b), v_add(c, d));
      continue;
    }
    *sum.low = w_add(*sum.low, w_add(w_add(v_widen_low(a), v_widen_low(b)),
                                     w_add(v_widen_low(c), v_widen_low(d))));
    *sum.high = w_add(*sum.high, w_add(w_add(v_widen_high(a), v_widen_high(b)),
                                       w_add(v_widen_high(c), v_widen_high(d))));
    strip_load4(x, at, &a, &b, &c, &d);
    peak = v_max(peak, v_max(v_max(a, b), v_max(c, d)));
  }
#pragma GCC unroll 1
  for (; at < end; at += advance) {
    tally_add(sum, strip_load(terms, at, false));
    peak = v_max(peak, strip_load(x, at, false));
  }
  return peak;
}

static double sum_without(const float *terms, size_t length, size_t width, size_t line, float top) {
  terms += line / width * length * width + line % width;
  double sum = 0;
  for (size_t at = 0; at < length; at++) {
    sum += terms[at * width] == top ? 0 : terms[at * width];
  }
  return sum;
}

// A term goes through fewer than 128 additions, which each err by 2^-53 of the sum. So while 2^-20
// of that is left without the top term, it is within u/4. Other lines are summed again.
INLINE void remove_tops(line_state *state, packed_batch b, const float *terms) {
  const size_t count = b.slabs * b.width;
  for (size_t line = 0; line < count; line += v_lanes()) {
    const vf32 top = top_term(state, line);
    vf64 low, high;
    w_load(state->sum + line, &low, &high);
    low = w_sub(low, v_widen_low(top));
    high = w_sub(high, v_widen_high(top));
    w_store(state->sum + line, low, high);
    if (__builtin_expect(!v_any(v_less(v_narrow(low, high), v_mul(top, v_set(0x1p-20f)))), 1)) {
      continue;
    }
    v_store(state->first + line, top);
    for (size_t i = line; i < at_most(line + v_lanes(), count); i++) {
      if (state->sum[i] < state->first[i] * 0x1p-20f) {
        state->sum[i] = sum_without(terms, b.length, b.width, i, state->first[i]);
      }
    }
  }
}

INLINE bool finish_packed(const softmax_recipe *recipe, frame guess, line_state *state,
                          packed_batch b, const float *terms) {
  const size_t count = b.slabs * b.width;
  pad_lines(recipe, &guess, state, count);
  if (!recipe->logarithm) {
    return take_reciprocals(recipe, state, count);
  }
  find_tops(recipe, &guess, state, count);
  remove_tops(state, b, terms);
  return take_logarithms(recipe, false, state, count, b.length);
}

// The entries of the lines that a run of output belongs to: one for a ROW, else one per element.
typedef struct {
  walk kind;
  const float *peak, *first;
} run_factors;

INLINE vf32 scaled_by(const softmax_recipe *recipe, run_factors by, size_t entry, vf32 v) {
  const window w = {by.kind, is_row(by.kind) ? 0 : entry};
  vf32 peak = recipe->logarithm ? state_load(w, by.peak) : v_set(0);
  vf32 first = state_load(w, by.first);
  return normalised(recipe, (summed_strip){.peak = &peak, .first = &first}, v);
}

// The last vector overlaps the one before, and so is read before that is written.
INLINE void output_run(const softmax_recipe *recipe, run_factors by, const float *from, float *y,
                       size_t count) {
  const size_t last = count - v_lanes();
  const vf32 end = scaled_by(recipe, by, last, v_load(from + last));
#pragma GCC unroll 1
  for (size_t at = 0; at < last; at += v_lanes()) {
    v_store(y + at, scaled_by(recipe, by, at, v_load(from + at)));
  }
  v_store(y + last, end);
}

#define DECLARE_PACKED_GUESS(name, recipe, b)                                                      \
  const float name##_value = v_reduce_max(v_load((b).x));                                          \
  if (!(__builtin_fabsf(name##_value) < FAR)) {                                                    \
    return false;                                                                                  \
  }                                                                                                \
  DECLARE_FRAME(name, recipe, false, v_set(name##_value))

INLINE bool softmax_packed_rows(const softmax_recipe *recipe, packed_batch b) {
  _Alignas(64) float terms[BUFFER_TERMS];
  line_state state;
  DECLARE_PACKED_GUESS(guess, recipe, b);
  make_terms(recipe, guess, b.x, terms, b.slabs * b.length);
  for (size_t line = 0, at = 0; line < b.slabs; line++, at += b.length) {
    vf64 low, high;
    const vf32 peak =
        sum_made_terms(recipe, (tally){&low, &high}, (strip){ROW, terms + at, .length = b.length},
                       (strip){ROW, b.x + at, .length = b.length});
    state.sum[line] = w_reduce_add(low, high);
    if (recipe->logarithm) {
      state.peak[line] = v_reduce_max(peak);
    }
  }
  if (!finish_packed(recipe, guess, &state, b, terms)) {
    return false;
  }
  const float *from = recipe->logarithm ? b.x : terms;
  for (size_t line = 0; line < b.slabs; line++, from += b.length, b.y += b.y_step) {
    output_run(recipe, (run_factors){ROW, state.peak + line, state.first + line}, from, b.y,
               b.length);
  }
  return true;
}

// Of one slab, whose first line is `line`. The last vector of columns overlaps the one before.
INLINE void sum_wide_slab(const softmax_recipe *recipe, packed_batch b, const float *terms,
                          line_state *state, size_t line) {
  for (size_t next = 0; next < b.width; next += v_lanes()) {
    const size_t column = at_most(next, b.width - v_lanes());
    vf64 low, high;
    const vf32 peak = sum_made_terms(
        recipe, (tally){&low, &high},
        (strip){COLUMNS, terms + column, .x_step = (ptrdiff_t)b.width, .length = b.length},
        (strip){COLUMNS, b.x + column, .x_step = b.x_step, .length = b.length});
    w_store(state->sum + line + column, low, high);
    if (recipe->logarithm) {
      v_store(state->peak + line + column, peak);
    }
  }
}

// The same where a vector spans several of the slab's rows. Each of its first `step` lanes then
// keeps to one line.
INLINE void sum_narrow_slab(const softmax_recipe *recipe, packed_batch b, const float *terms,
                            line_state *state, size_t line) {
  const uint32_t size = (uint32_t)(b.length * b.width);
  const uint32_t step = (uint32_t)v_lanes() / (uint32_t)b.width * (uint32_t)b.width;
  const size_t vectors = (size - (uint32_t)v_lanes()) / step + 1;
  const size_t end = vectors * step;
  vf64 low, high;
  vf32 peak = sum_made_terms(recipe, (tally){&low, &high},
                             (strip){COLUMNS, terms, .x_step = step, .length = vectors},
                             (strip){COLUMNS, b.x, .x_step = step, .length = vectors});
  if (end < size) {
    tally_add((tally){&low, &high}, v_load_first(terms + end, size - end, 0));
    peak = v_max(peak, v_load_first(b.x + end, size - end, -V_INFINITY));
  }
  w_store(state->sum + line, low, high);
  add_shares(state->sum + line, b.width, step);
  if (recipe->logarithm) {
    v_store(state->peak + line, peak);
    join_maxima(state->peak + line, b.width, step);
  }
}

// The lines' entries repeat along the slab, and each vector starts further on among them.
INLINE void output_narrow_slab(const softmax_recipe *recipe, packed_batch b, const float *from,
                               const line_state *state, size_t line) {
  float peaks[3 * V_MAX_LANES];
  float firsts[3 * V_MAX_LANES];
  const run_factors by = {COLUMNS, peaks, firsts};
  for (size_t at = 0; at < v_lanes() + b.width - 1; at += b.width) {
    v_store(firsts + at, v_load(state->first + line));
    if (recipe->logarithm) {
      v_store(peaks + at, v_load(state->peak + line));
    }
  }
  const size_t size = b.length * b.width;
  const size_t turn = (uint32_t)v_lanes() % (uint32_t)b.width;
  size_t entry = 0;
  size_t at = 0;
  for (; at + v_lanes() <= size; at += v_lanes()) {
    v_store(b.y + at, scaled_by(recipe, by, entry, v_load(from + at)));
    entry += entry + turn < b.width ? turn : turn - b.width;
  }
  if (at < size) {
    v_store_first(b.y + at, size - at,
                  scaled_by(recipe, by, entry, v_load_first(from + at, size - at, 0)));
  }
}

// Only a lone slab, of a vector's width or more, may have gaps between its rows.
INLINE bool softmax_packed_columns(const softmax_recipe *recipe, packed_batch b) {
  _Alignas(64) float terms[MOST_PACKED_TERMS];
  line_state state;
  DECLARE_PACKED_GUESS(guess, recipe, b);
  const size_t size = b.length * b.width;
  const bool gapless = b.x_step == (ptrdiff_t)b.width;
  for (size_t run = 0; run < (gapless ? 1 : b.length); run++) {
    make_terms(recipe, guess, b.x + (ptrdiff_t)run * b.x_step, terms + run * b.width,
               gapless ? b.slabs * size : b.width);
  }
  packed_batch slab = b;
  for (size_t i = 0; i < b.slabs; i++, slab.x += size) {
    if (b.width < v_lanes()) {
      sum_narrow_slab(recipe, slab, terms + i * size, &state, i * b.width);
    } else {
      sum_wide_slab(recipe, slab, terms + i * size, &state, i * b.width);
    }
  }
  if (!finish_packed(recipe, guess, &state, b, terms)) {
    return false;
  }
  const float *from = recipe->logarithm ? b.x : terms;
  const ptrdiff_t from_step = recipe->logarithm ? b.x_step : (ptrdiff_t)b.width;
  for (size_t line = 0; line < b.slabs * b.width; line += b.width) {
    if (b.width < v_lanes()) {
      output_narrow_slab(recipe, b, from, &state, line);
      from += size;
      b.y += size;
      continue;
    }
    for (size_t at = 0; at < b.length; at++, from += from_step, b.y += b.y_step) {
      output_run(recipe, (run_factors){COLUMNS, state.peak + line, state.first + line}, from, b.y,
                 b.width);
    }
  }
  return true;
}
