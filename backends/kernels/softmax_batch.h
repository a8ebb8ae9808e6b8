// Takes lines through the passes a batch at a time. One line's reductions and division then overlap
// the next line's work, and the work per line is itself vectorised across the batch.
#pragma once

#include "backends/kernels/nest.h"
#include "backends/kernels/softmax_finish.h"
#include "backends/kernels/softmax_passes.h"

enum { BUFFER_TERMS = 4096 }; // half of a small first-level cache

// Element i of line j is at base[i * along + j * across].
typedef struct {
  float *base;
  ptrdiff_t along, across;
  uint32_t narrow_type; // as in a strip
  bool streams;
} grid;

// `count` lines of `length` elements.
typedef struct {
  grid x, y;
  size_t length, count;
  float *scratch; // for the terms of a long row, if y is narrow or streamed
  float scale;    // of 8-bit results
  bool must_not_guess;

} panel;

typedef void panel_function(const panel *lines);

typedef struct {
  grid x, terms, y;
  size_t length, count;
  size_t segment; // columns: how far down each strip goes before the one beside it takes its turn
  line_state *state;
  float scale;
  float spare;  // as in a strip
  size_t first; // columns: how many elements of each an earlier batch has covered
} batch;

INLINE float *grid_at(grid g, size_t element, size_t line) {
  return advanced(g.base, g.narrow_type, (ptrdiff_t)element * g.along + (ptrdiff_t)line * g.across);
}

// Where a strip lies in its batch.
typedef struct {
  walk kind;
  size_t line, start, length;
} window;

INLINE strip strip_of(const batch *b, grid from, grid to, window w) {
  if (!is_row(w.kind)) {
    from.across = to.across = 1;
  }
  return (strip){w.kind,
                 grid_at(from, w.start, w.line),
                 grid_at(to, w.start, w.line),
                 from.along,
                 to.along,
                 w.length,
                 b->count - w.line,
                 from.narrow_type,
                 to.narrow_type,
                 to.streams,
                 b->spare};
}

INLINE vf32 state_load(window w, const float *entries) {
  return is_row(w.kind) ? v_set(entries[w.line]) : v_load(entries + w.line);
}

INLINE summed_strip summed_strip_of(const softmax_recipe *recipe, const batch *b, window w,
                                    vf32 *peak, vf32 *first, vf32 *second) {
  *peak = keeps_terms(recipe)
              ? v_set(0)
              : state_load(w, recipe->logarithm ? b->state->peak : b->state->centre);
  *first = state_load(w, b->state->first);
  *second = recipe->precise ? state_load(w, b->state->second) : v_set(0);
  return (summed_strip){true,   strip_of(b, keeps_terms(recipe) ? b->terms : b->x, b->y, w),
                        peak,   first,
                        second, b->scale};
}

INLINE void sum_strip(const softmax_recipe *recipe, frame f, const batch *b, const batch *riding,
                      window w) {
  line_state *state = b->state;
  strip s = strip_of(b, b->x, b->terms, w);
  vf64 low = w_set(0);
  vf64 high = w_set(0);
  vf32 held = v_set(0);
  _Alignas(64) float pending[V_MAX_LANES];
  v_store(pending, v_set(0));
  const tally sum = {&low, &high, &held, pending};
  if (w.start) {
    w_load(state->sum + w.line, &low, &high);
    held = recipe->logarithm ? v_load(state->peak + w.line) : held;
  } else if (recipe->logarithm) {
    hold_last(sum, &s);
  }
  vf32 peak, first, second;
  summed_strip earlier = {0};
  if (riding) {
    earlier = summed_strip_of(recipe, riding, w, &peak, &first, &second);
  }
  int at_peak = 1;
  sum_pass(recipe, f, sum, s, earlier, &at_peak);
  if (is_row(w.kind)) {
    state->sum[w.line] = w_reduce_add(low, high);
  } else {
    w_store(state->sum + w.line, low, high);
  }
  if (recipe->logarithm && is_row(w.kind)) {
    v_scatter(state->peak + w.line, 1, 1, held);
    state->second[w.line] = (float)(at_peak - 1);
  } else if (recipe->logarithm) {
    v_store(state->peak + w.line, held);
  }
}

INLINE void max_strip(const batch *b, window w) {
  float *centre = b->state->centre + w.line;
  const vf32 largest = strip_max(strip_of(b, b->x, b->y, w), NULL);
  if (is_row(w.kind)) {
    *centre = v_reduce_max(largest);
  } else {
    v_store(centre, w.start ? v_max(v_load(centre), largest) : largest);
  }
}

INLINE void exact_sum_strip(const softmax_recipe *recipe, const batch *b, window w) {
  DECLARE_FRAME(f, recipe, true, state_load(w, b->state->centre));
  sum_strip(recipe, f, b, NULL, w);
}

INLINE void output_strip(const softmax_recipe *recipe, const batch *b, window w) {
  vf32 peak, first, second;
  output_pass(recipe, summed_strip_of(recipe, b, w, &peak, &first, &second));
}

// Calls visit(arguments..., window) for each strip of a batch. A row is one strip of its own kind.
#define SWEEP(kind, b, visit, ...)                                                                 \
  do {                                                                                             \
    const size_t depth = is_row(kind) ? (b)->length : (b)->segment;                                \
    const size_t width = is_row(kind) ? 1 : v_lanes();                                             \
    for (size_t start = is_row(kind) ? 0 : (b)->first; start < (b)->length; start += depth) {      \
      window w = {kind, 0, is_row(kind) ? 0 : start, at_most((b)->length - start, depth)};         \
      for (; w.line + width <= (b)->count; w.line += width) {                                      \
        visit(__VA_ARGS__, w);                                                                     \
      }                                                                                            \
      if (!is_row(kind) && w.line < (b)->count) {                                                  \
        visit(__VA_ARGS__, (window){FEW_COLUMNS, w.line, w.start, w.length});                      \
      }                                                                                            \
    }                                                                                              \
  } while (0)

INLINE void sum_exactly(const softmax_recipe *recipe, walk kind, const batch *b) {
  SWEEP(kind, b, max_strip, b);
  SWEEP(kind, b, exact_sum_strip, recipe, b);
  finish_lines(recipe, is_row(kind), NULL, b->state, b->count, b->length);
}

// The largest of the batch's first few elements.
INLINE float guess_centre(walk kind, const batch *b) {
  const bool partial = (is_row(kind) ? b->length : b->count) < v_lanes();
  if (b->x.narrow_type) {
    return v_reduce_max(load_as_floats(b->x.narrow_type, b->x.base));
  }
  if (kind == SPREAD_ROW) {
    return v_reduce_max(
        v_gather(b->x.base, b->x.along, at_most(b->length, v_lanes()), -V_INFINITY));
  }
  return v_reduce_max(
      partial ? v_load_first(b->x.base, is_row(kind) ? b->length : b->count, -V_INFINITY)
              : v_load(b->x.base));
}

// Saves the pass for the maximum, unless the guess turns out wrong. Outputs `earlier` on the way.
INLINE bool sum_by_guess(const softmax_recipe *recipe, walk kind, batch *b, const batch *earlier,
                         float centre) {
  b->spare = centre; // which is in range
  DECLARE_FRAME(guess, recipe, false, v_set(centre));
  if (kind == ROW && earlier) {
    for (size_t line = 0; line < b->count; line++) {
      sum_strip(recipe, guess, b, earlier, (window){ROW, line, 0, b->length});
    }
  } else {
    SWEEP(kind, b, sum_strip, recipe, guess, b, NULL);
  }
  return finish_lines(recipe, is_row(kind), &guess, b->state, b->count, b->length);
}

// A wrong guess must leave x intact. `terms` is where they wait for the output.
INLINE bool may_guess(const softmax_recipe *recipe, const float *x, const float *terms) {
  return !recipe->precise && (recipe->logarithm || x != terms);
}

// After each miss, ever more batches go without a guess.
typedef struct {
  size_t misses, pause;
} guess_record;

static inline void note_no_guess(guess_record *guesses, bool missed) {
  guesses->pause = missed ? 2 * guesses->misses++ : guesses->pause - (guesses->pause > 0);
}

// Such an output cannot hold the terms on the way.
INLINE bool is_write_only(grid y) { return y.narrow_type || y.streams; }

// Lays out the first batch, with its terms in `buffer` if they fit. Returns the lines per batch.
INLINE size_t plan_batches(const softmax_recipe *recipe, walk kind, const panel *p, batch *b,
                           float *buffer) {
  const size_t padded = is_row(kind) ? (p->length + v_lanes() - 1) & -v_lanes() : p->length;
  size_t lines = p->count == 1
                     ? padded <= BUFFER_TERMS
                     : at_most((uint32_t)BUFFER_TERMS / (uint32_t)at_most(padded, BUFFER_TERMS + 1),
                               BATCH_LINES);
  lines = is_row(kind) && lines < v_lanes() ? lines : lines & -v_lanes();
  b->terms = is_row(kind) ? (grid){buffer, 1, .across = (ptrdiff_t)padded}
                          : (grid){buffer, (ptrdiff_t)lines, .across = 1};
  // At a long step, a strip's vectors compete for few cache sets; so sweep across, 8 deep.
  const bool long_step = magnitude(p->x.along) >= BATCH_LINES;
  b->segment = long_step ? 8 : 64;
  if (is_row(kind) ? lines == 0 : lines < at_most(p->count, long_step ? 64 : 1)) {
    b->terms =
        (grid){is_write_only(b->y) ? p->scratch : p->y.base, p->y.along, .across = p->y.across};
    lines = is_row(kind) ? 1 : BATCH_LINES;
  }
  b->terms.base = keeps_terms(recipe) ? b->terms.base : buffer;
  return lines;
}

// `narrow_type` is that of both x and y, or 0.
INLINE void softmax_lines(const softmax_recipe *recipe, walk kind, uint32_t narrow_type,
                          bool streams, const panel *p) {
  _Alignas(64) float buffer[BUFFER_TERMS];
  line_state state;

  batch next = {.x = p->x, .y = p->y, .length = p->length, .state = &state, .scale = p->scale};
  next.x.narrow_type = next.y.narrow_type = narrow_type;
  next.y.streams = streams;
  const batch whole = next;
  const size_t lines = plan_batches(recipe, kind, p, &next, buffer);
  const bool buffered = is_write_only(next.y) | (next.terms.base == buffer);
  const bool can_guess = !p->must_not_guess && may_guess(recipe, p->x.base, next.terms.base);
  guess_record record = {0};
  batch earlier = next;
  earlier.count = 0;
  for (size_t line = 0;; line += next.count) {
    next.count = at_most(p->count - line, lines);
    next.x.base = next.count ? grid_at(whole.x, 0, line) : NULL;
    next.y.base = next.count ? grid_at(whole.y, 0, line) : NULL;
    next.terms.base = buffered ? next.terms.base : next.y.base;
    const float centre = next.count && can_guess && !record.pause ? guess_centre(kind, &next) : FAR;
    const bool guesses = __builtin_fabsf(centre) < FAR;
    const bool rides = kind == ROW && guesses && earlier.count == next.count;
    if (!rides) {
      SWEEP(kind, &earlier, output_strip, recipe, &earlier);
    }
    if (!next.count) {
      return;
    }
    if (!guesses || !sum_by_guess(recipe, kind, &next, rides ? &earlier : NULL, centre)) {
      note_no_guess(&record, guesses);
      sum_exactly(recipe, kind, &next);
    }
    earlier = next;
  }
}
