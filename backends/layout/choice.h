// A walk is a way through the lines that keeps the lanes full. These pure functions choose one, for
// vectors of `lanes` floats.
#pragma once

#include "backends/layout/rows.h"

typedef enum {
  WALK_LONE_ROW,       // one short row, where the set-up would show
  WALK_SHARED_ROWS,    // each long row in shares, on several threads
  WALK_PACKED,         // short lines with no gaps, taken in the order of memory
  WALK_FOLDED,         // a few columns: several of their rows as one, to make more
  WALK_COLUMNS,        // lines side by side
  WALK_TILES,          // short lines, transposed into the columns of a tile
  WALK_ROWS,           // contiguous lines
  WALK_COPIED_ROWS,    // made contiguous in the output, or in a tile
  WALK_STRIDED_ROWS,   // any others
  WALK_GATHERED_TILES, // of a nest: its tiny panels, side by side in a tile
  WALK_PANELS,         // of a nest: each panel by a walk of its own
} walk_kind;

enum {
  LONGEST_PACKED = 256, // so that a sum in double loses little, even at one lane
  MOST_PACKED_ELEMENTS = 2 * BATCH_ELEMENTS,
  TILE_ELEMENTS = 4096,
  TILE_LINES = 128,
};

typedef struct {
  walk_kind kind;
  size_t slabs, width; // WALK_PACKED: of one batch
  size_t fold;         // WALK_FOLDED: how many rows are taken as one
} walk;

INLINE bool is_contiguous(const row_operation *op, const panel *p) {
  return p->x.along == 1 && p->y.along == 1 && (op->inputs == 1 || p->x2.along == 1);
}

INLINE bool is_side_by_side(const row_operation *op, const panel *p) {
  return p->x.across == 1 && p->y.across == 1 && (op->inputs == 1 || p->x2.across == 1) &&
         p->count > 1;
}

INLINE packed_batch panel_as_packed(const panel *p, bool rows) {
  return (packed_batch){.x = p->x.data,
                        .y = p->y.data,
                        .slabs = rows ? p->count : 1,
                        .length = p->length,
                        .width = rows ? 1 : p->count,
                        .x_stride = rows ? p->x.across : p->x.along,
                        .y_stride = rows ? p->y.across : p->y.along};
}

// Of a nest that is_dense_in_slabs.
INLINE packed_batch nest_as_packed(const loop_nest *nest, const float *x, float *y) {
  return (packed_batch){.x = x,
                        .y = y,
                        .slabs = nest->around[1].count,
                        .length = nest->along.count,
                        .width = nest->around[0].count,
                        .x_stride = nest->along.stride[0],
                        .y_stride = nest->along.stride[1]};
}

// A batch is as many whole slabs as fit, or some columns of one. It has no slabs if packing does
// not suit: an operation that reads x twice needs all of a batch's x to stay in the cache.
INLINE walk packed_walk(const row_operation *op, packed_batch whole, size_t lanes) {
  const size_t size = whole.length * whole.width;
  const bool rows = whole.width == 1;
  const bool looks_ahead = rows && op->looks_ahead && whole.slabs * size > MOST_PACKED_ELEMENTS;
  const size_t longest = looks_ahead ? 8 * lanes - 1 : 32 * lanes;
  if (!(rows ? op->packed_rows : op->packed_columns) ||
      whole.length > at_most(longest, LONGEST_PACKED) || size < (rows ? 1 : 2) * lanes ||
      whole.slabs * size < 8 * lanes) {
    return (walk){.kind = WALK_PACKED};
  }
  const bool gapless =
      rows ? whole.x_stride == (ptrdiff_t)size
           : whole.x_stride == (ptrdiff_t)whole.width && whole.y_stride == whole.x_stride;
  if (gapless && size <= (op->keeps_values ? MOST_PACKED_ELEMENTS : BATCH_ELEMENTS) &&
      whole.width <= BATCH_LINES) {
    const size_t fit = at_most((uint32_t)BATCH_ELEMENTS / (uint32_t)size,
                               (uint32_t)BATCH_LINES / (uint32_t)whole.width);
    return (walk){.kind = WALK_PACKED,
                  .slabs = fit < lanes ? fit + !fit : fit & -lanes,
                  .width = whole.width};
  }
  const size_t width =
      at_most((uint32_t)BATCH_ELEMENTS / (uint32_t)whole.length, BATCH_LINES) & -(4 * lanes);
  const bool suits =
      op->keeps_values && width >= at_most(16 * lanes, BATCH_LINES / 2) && whole.width >= width;
  return (walk){.kind = WALK_PACKED, .slabs = suits, .width = width};
}

// For columns with no gaps. Taking `lanes` rows as one leaves no lane idle, but makes more shares
// to join, which only long columns repay. Others take as many rows as fit one vector.
INLINE size_t fold_of(const panel *p, size_t lanes) {
  const ptrdiff_t count = (ptrdiff_t)p->count;
  if (p->x.along != count || p->y.along != count || p->count >= lanes) {
    return 1;
  }
  if (p->length >= 16 * lanes && p->count * lanes <= BATCH_LINES && lanes % p->count) {
    return lanes;
  }
  return p->length >= 2 * lanes ? (uint32_t)lanes / (uint32_t)p->count : 1;
}

// Lines up to this long are transposed. Contiguous ones soon fill vectors as they are.
INLINE size_t longest_tiled(bool contiguous, size_t lanes) {
  return contiguous ? at_most(2 * lanes + 8, 32) : TILE_ELEMENTS / lanes / 2;
}

INLINE walk choose_unpacked_walk(const row_operation *op, const panel *p, size_t lanes) {
  const bool contiguous = is_contiguous(op, p);
  const bool side_by_side = is_side_by_side(op, p);
  if (!op->strided_rows.reduce) {
    return (walk){.kind = contiguous ? WALK_ROWS : WALK_COLUMNS};
  }
  const size_t fold = side_by_side && op->resumes_columns ? fold_of(p, lanes) : 1;
  if (fold > 1) {
    return (walk){.kind = WALK_FOLDED, .fold = fold};
  }
  if (side_by_side && 6 * p->count >= lanes) {
    return (walk){.kind = WALK_COLUMNS};
  }
  if (lanes > 1 && p->length <= longest_tiled(contiguous, lanes) && p->count >= lanes) {
    return (walk){.kind = WALK_TILES};
  }
  if (contiguous) {
    return (walk){.kind = WALK_ROWS};
  }
  // Copying out an element at a time gains nothing if they also come in so.
  const bool suits =
      p->y.along == 1 || (p->length <= TILE_ELEMENTS && (p->x.along == 1 || p->y.across == 1));
  return (walk){.kind = lanes > 1 && suits ? WALK_COPIED_ROWS : WALK_STRIDED_ROWS};
}

INLINE bool is_lone_row(const row_operation *op, const panel *p) {
  return p->count == 1 && is_contiguous(op, p) && p->length <= BATCH_ELEMENTS && op->lone_row;
}

INLINE walk choose_walk(const row_operation *op, const panel *p, size_t lanes) {
  const bool contiguous = is_contiguous(op, p);
  if (is_lone_row(op, p)) {
    return (walk){.kind = WALK_LONE_ROW};
  }
  if (contiguous && is_worth_sharing_line(p->call, p->length)) {
    return (walk){.kind = WALK_SHARED_ROWS};
  }
  walk packed = {0};
  if (contiguous) {
    packed = packed_walk(op, panel_as_packed(p, true), lanes);
  }
  if (!packed.slabs && is_side_by_side(op, p)) {
    packed = packed_walk(op, panel_as_packed(p, false), lanes);
  }
  return packed.slabs ? packed : choose_unpacked_walk(op, p, lanes);
}

// Whether the loops are those of two dense tensors, with an axis that is not the last.
INLINE bool is_dense_in_slabs(const loop_nest *nest) {
  const loop element = {.count = 1, .stride = {1, 1}};
  return nest->depth == 2 && loop_continues(&element, &nest->around[0], 2) &&
         loop_continues(&nest->around[0], &nest->along, 2) &&
         loop_continues(&nest->along, &nest->around[1], 2);
}

// Panels of a few short columns, which would each cost more to start than to compute.
INLINE bool has_tiny_panels(const loop_nest *nest, size_t lanes) {
  const loop across = nest->around[0];
  return nest->depth > 1 && across.stride[0] == 1 && across.stride[1] == 1 &&
         3 * across.count > lanes && across.count <= TILE_LINES / 4 &&
         nest->along.count <= TILE_ELEMENTS / TILE_LINES &&
         nest->along.count * across.count <= 16 * lanes;
}

// For an operation that takes every layout.
INLINE walk choose_nest_walk(const row_operation *op, const loop_nest *nest, size_t lanes) {
  if (is_dense_in_slabs(nest)) {
    const walk packed = packed_walk(op, nest_as_packed(nest, NULL, NULL), lanes);
    if (packed.slabs) {
      return packed;
    }
  }
  return (walk){.kind = has_tiny_panels(nest, lanes) ? WALK_GATHERED_TILES : WALK_PANELS};
}
