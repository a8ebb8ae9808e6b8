// Which lines go through softmax_packed.h, and in what batches.
#pragma once

#include "backends/kernels/softmax_batch.h"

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

// Returns false, having written nothing, if the guessed centre does not suit.
typedef bool packed_function(const packed_batch *b, float centre);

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
