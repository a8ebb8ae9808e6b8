// A few long columns that fill their memory, as with a small inner dimension. Taking a vector's
// worth of rows as one makes whole vectors of columns, each with a share of one true column.
#pragma once

#include "backends/kernels/softmax_threads.h"

static inline bool is_foldable(const panel *p) {
  const ptrdiff_t count = (ptrdiff_t)p->count;
  return p->x.along == count && p->y.along == count && p->count < v_lanes() &&
         p->count * v_lanes() <= BATCH_LINES && p->length >= 16 * v_lanes();
}

// The first batch has the folded rows, and the second, of length 1, those that are left over.
enum { FOLDED_PARTS = 2 };

static inline void share_maxima(const batch *parts, size_t columns) {
  for (size_t column = 0; column < columns; column++) {
    float peak = -V_INFINITY;
    for (const batch *b = parts; b < parts + FOLDED_PARTS; b++) {
      for (size_t line = column; line < b->count; line += columns) {
        peak = b->state->centre[line] > peak ? b->state->centre[line] : peak;
      }
    }
    for (const batch *b = parts; b < parts + FOLDED_PARTS; b++) {
      for (size_t line = column; line < b->count; line += columns) {
        b->state->centre[line] = peak;
      }
    }
  }
}

INLINE void share_sums(const softmax_recipe *recipe, const batch *parts, size_t columns,
                       size_t length) {
  line_state *first = parts[0].state;
  for (size_t column = 0; column < columns; column++) {
    joined_sum joined = {first->centre[column]};
    for (const batch *b = parts; b < parts + FOLDED_PARTS; b++) {
      for (size_t line = column; line < b->count; line += columns) {
        join_share(recipe, &joined, b->state, line, 0);
      }
    }
    put_joined(joined, first, column);
  }
  finish_lines(recipe, ROW, NULL, &(batch){.length = length, .count = columns, .state = first});
  for (const batch *b = parts; b < parts + FOLDED_PARTS; b++) {
    for (size_t line = 0, column = 0; line < b->count;
         line++, column = column + 1 < columns ? column + 1 : 0) {
      copy_finished(first, column, b->state, line);
    }
  }
}

INLINE void softmax_folded(const softmax_recipe *recipe, const panel *p) {
  line_state states[FOLDED_PARTS];
  const size_t rows = p->length / v_lanes();
  const ptrdiff_t pitch = (ptrdiff_t)(p->count * v_lanes());
  const grid x = {p->x.base, pitch, 1};
  const grid y = {p->y.base, pitch, 1};
  const grid x_rest = {grid_at(x, rows, 0), pitch, 1};
  const grid y_rest = {grid_at(y, rows, 0), pitch, 1};
  const batch parts[FOLDED_PARTS] = {
      {x, y, y, rows, (size_t)pitch, 64, &states[0]},
      {x_rest, y_rest, y_rest, 1, p->length % v_lanes() * p->count, 1, &states[1]}};
#pragma GCC unroll 1
  for (const batch *b = parts; b < parts + FOLDED_PARTS; b++) {
    SWEEP(COLUMNS, b, max_strip, b);
  }
  share_maxima(parts, p->count);
#pragma GCC unroll 1
  for (const batch *b = parts; b < parts + FOLDED_PARTS; b++) {
    SWEEP(COLUMNS, b, exact_sum_strip, recipe, b);
  }
  share_sums(recipe, parts, p->count, p->length);
#pragma GCC unroll 1
  for (const batch *b = parts; b < parts + FOLDED_PARTS; b++) {
    SWEEP(COLUMNS, b, output_strip, recipe, b);
  }
}
