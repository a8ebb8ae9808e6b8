// softmax and log_softmax on any axis and strides: picks the walk that keeps the lanes full.
#pragma once

#include "backends/kernels/nest.h"
#include "backends/kernels/softmax_batch.h"

typedef void batch_function(const panel *lines);

typedef struct {
  batch_function *rows, *spread_rows, *columns;
} softmax_walks;

enum {
  BATCH_ELEMENTS = 2048, // of rows, so that a batch stays in the first-level cache between passes
  TILE_LINES = 64,
  TILE_LENGTH = 32, // lines up to this long are turned into columns
};

static inline size_t at_most(size_t value, size_t limit) { return value < limit ? value : limit; }

static inline panel panel_part(const panel *whole, size_t line, size_t limit) {
  panel part = *whole;
  part.x += (ptrdiff_t)line * whole->x_across;
  part.y += (ptrdiff_t)line * whole->y_across;
  part.count = at_most(whole->count - line, limit);
  return part;
}

static void in_batches(batch_function *batch, const panel *whole, size_t limit) {
  for (size_t line = 0; line < whole->count; line += limit) {
    const panel part = panel_part(whole, line, limit);
    batch(&part);
  }
}

// Copies up to a vector's worth of lines into columns of the tile, or back out of it.
INLINE void transpose(bool inward, const panel *p, size_t line, float *tile) {
  const ptrdiff_t along = inward ? p->x_along : p->y_along;
  const ptrdiff_t across = inward ? p->x_across : p->y_across;
  const float *x = p->x + (ptrdiff_t)line * p->x_across;
  float *y = p->y + (ptrdiff_t)line * p->y_across;
  const size_t lanes = at_most(p->count - line, v_lanes());
  const bool by_quads = along == 1 && p->length >= 4 && lanes == v_lanes();
  for (size_t next = 0; by_quads && next < p->length; next += 4) {
    const size_t at = at_most(next, p->length - 4); // the last quad overlaps the one before
    const strip s = {COLUMNS, tile, tile, TILE_LINES, TILE_LINES, p->length, lanes};
    vf32 a, b, c, d;
    if (inward) {
      v_load_quads(x + at, across, &a, &b, &c, &d);
      strip_store4(s, at, a, b, c, d);
    } else {
      strip_load4(s, at, &a, &b, &c, &d);
      v_store_quads(y + at, across, a, b, c, d);
    }
  }
  for (size_t at = 0; !by_quads && at < p->length; at++) {
    if (inward) {
      v_store(tile + at * TILE_LINES, v_gather(x + (ptrdiff_t)at * along, across, lanes, 0));
    } else {
      v_scatter(y + (ptrdiff_t)at * along, across, lanes, v_load(tile + at * TILE_LINES));
    }
  }
}

static void through_tiles(batch_function *columns, const panel *whole) {
  _Alignas(64) float tile[TILE_LENGTH * TILE_LINES];
  for (size_t start = 0; start < whole->count; start += TILE_LINES) {
    const panel part = panel_part(whole, start, TILE_LINES);
    size_t line = 0;
    for (; line < part.count; line += v_lanes()) {
      transpose(true, &part, line, tile + line);
    }
    columns(&(panel){tile, tile, TILE_LINES, TILE_LINES, 1, 1, part.length, line, part.length});
    for (line = 0; line < part.count; line += v_lanes()) {
      transpose(false, &part, line, tile + line);
    }
  }
}

static void softmax_panel(const softmax_walks *walks, panel *p) {
  const bool contiguous = p->x_along == 1 && p->y_along == 1;
  const bool side_by_side = p->x_across == 1 && p->y_across == 1;
  const size_t short_length = contiguous ? at_most(2 * v_lanes() + 8, TILE_LENGTH) : TILE_LENGTH;
  if (side_by_side && p->count > 1 && 4 * p->count >= v_lanes()) {
    // At a long step, a strip's vectors compete for few cache sets; so sweep across, 8 deep.
    p->segment = magnitude(p->y_along) < BATCH_LINES ? 32 : 8;
    in_batches(walks->columns, p, BATCH_LINES);
  } else if (v_lanes() > 1 && p->length <= short_length && p->count >= v_lanes()) {
    through_tiles(walks->columns, p);
  } else {
    const size_t limit = p->count == 1 ? 1 : at_most(BATCH_ELEMENTS / p->length + 1, BATCH_LINES);
    in_batches(contiguous ? walks->rows : walks->spread_rows, p, limit);
  }
}

static void softmax_run(const softmax_walks *walks, const ulpb_call *call) {
  nest loops;
  if (!nest_open(&loops, call, call->axis, 1, 1)) {
    return;
  }
  if (loops.around[0].count < v_lanes() && loops.along.count <= TILE_LENGTH) {
    nest_put_longest_first(&loops);
  }
  do {
    panel lines = {.x = (const float *)call->inputs[0]->data + loops.offset[0],
                   .y = (float *)call->outputs[0]->data + loops.offset[1],
                   .x_along = loops.along.step[0],
                   .y_along = loops.along.step[1],
                   .x_across = loops.around[0].step[0],
                   .y_across = loops.around[0].step[1],
                   .length = loops.along.count,
                   .count = loops.around[0].count};
    softmax_panel(walks, &lines);
  } while (nest_next(&loops));
}

#define DEFINE_SOFTMAX_WALK(name, kind, ...)                                                       \
  static void name(const panel *lines) {                                                           \
    softmax_batch((softmax_recipe){__VA_ARGS__}, kind, *lines);                                    \
  }

// The arguments after the name initialise a softmax_recipe.
#define DEFINE_SOFTMAX(name, ...)                                                                  \
  DEFINE_SOFTMAX_WALK(name##_rows, ROW, __VA_ARGS__)                                               \
  DEFINE_SOFTMAX_WALK(name##_spread_rows, SPREAD_ROW, __VA_ARGS__)                                 \
  DEFINE_SOFTMAX_WALK(name##_columns, COLUMNS, __VA_ARGS__)                                        \
  static void name(const ulpb_call *call) {                                                        \
    static const softmax_walks WALKS = {name##_rows, name##_spread_rows, name##_columns};          \
    softmax_run(&WALKS, call);                                                                     \
  }
