// Takes a batch of lines through each pass in turn. One line's reductions and division then overlap
// the next line's work, and the work per line is itself vectorised across the batch.
#pragma once

#include "backends/kernels/softmax_passes.h"

enum { BATCH_LINES = 256 };

// `count` lines of `length` elements.
typedef struct {
  const float *x;
  float *y;
  ptrdiff_t x_along, y_along;
  ptrdiff_t x_across, y_across;
  size_t length;
  size_t count;
  size_t segment; // columns: how far down each strip goes before the one beside it takes its turn
} panel;

// One entry per line, and room for a whole vector at the last.
typedef struct {
  _Alignas(64) float peak[BATCH_LINES + V_MAX_LANES];
  _Alignas(64) float first[BATCH_LINES + V_MAX_LANES]; // holds the ties until the sums are complete
  _Alignas(64) float second[BATCH_LINES + V_MAX_LANES];
  _Alignas(64) double sum[BATCH_LINES + V_MAX_LANES];
} line_state;

typedef enum { MAX_PASS, NEAR_SUM_PASS, FAR_SUM_PASS, OUTPUT_PASS } pass;

INLINE vf32 state_load(walk kind, const float *entry) {
  return is_row(kind) ? v_set(*entry) : v_load(entry);
}

INLINE void sums_store(double *entry, vf64 low, vf64 high) {
  w_store(entry + v_lanes() / 2, high);
  w_store(entry, low);
}

INLINE void sum_strip(softmax_recipe recipe, bool far, strip s, line_state *state, size_t line,
                      bool resumes) {
  DECLARE_FRAME(f, recipe, far, state_load(s.kind, state->peak + line));
  vf64 low = resumes ? w_load(state->sum + line) : w_set(0);
  vf64 high = resumes ? w_load(state->sum + line + v_lanes() / 2) : w_set(0);
  vf32 ties = v_set(0);
  sum_pass(recipe, f, (tally){&low, &high, &ties}, s);
  if (is_row(s.kind)) {
    state->sum[line] = w_reduce_add(low, high);
  } else {
    sums_store(state->sum + line, low, high);
  }
  if (recipe.logarithm && is_row(s.kind)) {
    state->first[line] = v_reduce_add(v_bits_to_float(ties));
  } else if (recipe.logarithm) {
    v_store(state->first + line, resumes ? v_bits_add(ties, v_load(state->first + line)) : ties);
  }
}

INLINE void run_strip(softmax_recipe recipe, pass which, strip s, line_state *state, size_t line,
                      bool resumes) {
  float *peak_entry = state->peak + line;
  if (which == MAX_PASS && is_row(s.kind)) {
    *peak_entry = v_reduce_max(strip_max(s, NULL));
  } else if (which == MAX_PASS) {
    v_store(peak_entry,
            resumes ? v_max(v_load(peak_entry), strip_max(s, NULL)) : strip_max(s, NULL));
  } else if (which == OUTPUT_PASS) {
    vf32 peak = state_load(s.kind, peak_entry);
    vf32 first = state_load(s.kind, state->first + line);
    vf32 second = recipe.precise ? state_load(s.kind, state->second + line) : v_set(0);
    output_pass(recipe, (finish){&peak, &first, &second}, s);
  } else {
    sum_strip(recipe, which == FAR_SUM_PASS, s, state, line, resumes);
  }
}

INLINE strip strip_of(walk kind, const panel *p, size_t line, size_t start, size_t length) {
  const ptrdiff_t across = (ptrdiff_t)line;
  const ptrdiff_t along = (ptrdiff_t)start;
  return (strip){kind,
                 p->x + (is_row(kind) ? across * p->x_across : across + along * p->x_along),
                 p->y + (is_row(kind) ? across * p->y_across : across + along * p->y_along),
                 p->x_along,
                 p->y_along,
                 length,
                 p->count - line};
}

INLINE void run_pass(softmax_recipe recipe, walk kind, pass which, const panel *p,
                     line_state *state) {
  if (is_row(kind)) {
    for (size_t line = 0; line < p->count; line++) {
      run_strip(recipe, which, strip_of(kind, p, line, 0, p->length), state, line, false);
    }
    return;
  }
  for (size_t start = 0; start < p->length; start += p->segment) {
    const size_t length = p->length - start < p->segment ? p->length - start : p->segment;
    size_t line = 0;
    for (; line + v_lanes() <= p->count; line += v_lanes()) {
      run_strip(recipe, which, strip_of(COLUMNS, p, line, start, length), state, line, start > 0);
    }
    if (line < p->count) {
      run_strip(recipe, which, strip_of(FEW_COLUMNS, p, line, start, length), state, line,
                start > 0);
    }
  }
}

INLINE bool any_far(walk kind, const line_state *state, size_t count) {
  bool far = false;
  for (size_t line = 0; line < count; line += is_row(kind) ? 1 : v_lanes()) {
    if (is_row(kind)) {
      far |= !(__builtin_fabsf(state->peak[line]) < FAR);
    } else {
      far |= v_any(
          v_less(v_set(0), v_select(is_near(v_load(state->peak + line)), v_set(0), v_set(1))));
    }
  }
  return far;
}

// Turns each line's sum into its reciprocal or logarithm.
INLINE void finish_lines(softmax_recipe recipe, walk kind, line_state *state, size_t count) {
  if (keeps_terms(recipe) && is_row(kind)) {
    for (size_t line = 0; line < count; line++) {
      state->first[line] = (float)(1 / state->sum[line]);
    }
    return;
  }
  if (is_row(kind)) { // so that the lanes past the last line compute on harmless values
    v_store(state->peak + count, v_set(0));
    v_store(state->first + count, v_set(1));
    sums_store(state->sum + count, w_set(0x1p90), w_set(0x1p90));
  }
  for (size_t line = 0; line < count; line += v_lanes()) {
    vf64 low = w_load(state->sum + line);
    vf64 high = w_load(state->sum + line + v_lanes() / 2);
    if (recipe.logarithm) {
      DECLARE_FRAME(f, recipe, true, v_load(state->peak + line));
      vf32 ties = v_load(state->first + line);
      ties = is_row(kind) ? ties : v_bits_to_float(ties);
      take_logarithm(recipe, f, (tally){&low, &high, &ties});
    } else {
      low = w_div(w_set(recipe.precise ? PRECISE_LIFT : 1), low);
      high = w_div(w_set(recipe.precise ? PRECISE_LIFT : 1), high);
    }
    const vf32 first = v_narrow(low, high);
    v_store(state->first + line, first);
    if (recipe.precise) {
      v_store(state->second + line,
              v_narrow(w_sub(low, v_widen_low(first)), w_sub(high, v_widen_high(first))));
    }
  }
}

// `lines.count` is at most BATCH_LINES.
INLINE void softmax_batch(softmax_recipe recipe, walk kind, panel lines) {
  line_state state;
  run_pass(recipe, kind, MAX_PASS, &lines, &state);
  if (recipe.precise || kind == SPREAD_ROW || any_far(kind, &state, lines.count)) {
    run_pass(recipe, kind, FAR_SUM_PASS, &lines, &state);
  } else {
    run_pass(recipe, kind, NEAR_SUM_PASS, &lines, &state);
  }
  finish_lines(recipe, kind, &state, lines.count);
  run_pass(recipe, kind, OUTPUT_PASS, &lines, &state);
}
