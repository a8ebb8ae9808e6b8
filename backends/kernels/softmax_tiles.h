// Lines too short to fill vectors as they lie, copied into the columns of a tile.
#pragma once

#include "backends/kernels/softmax_batch.h"

enum { TILE_ELEMENTS = 4096, TILE_LINES = 128 };

// Lines up to this long are turned into columns. Contiguous ones soon fill vectors as they are.
static inline size_t longest_tiled(bool contiguous) {
  return contiguous ? at_most(2 * v_lanes() + 8, 32) : TILE_ELEMENTS / v_lanes() / 2;
}

// Copies up to a vector's worth of lines into columns of the tile, or back out of it.
INLINE void transpose(bool inward, grid g, size_t length, size_t lanes, float *tile, size_t pitch) {
  const bool by_quads = g.along == 1 && length >= 4 && lanes == v_lanes();
  for (size_t next = 0; by_quads && next < length; next += 4) {
    const size_t at = at_most(next, length - 4); // the last quad overlaps the one before
    const strip s = {COLUMNS, tile, tile, (ptrdiff_t)pitch, (ptrdiff_t)pitch, length, lanes};
    vf32 a, b, c, d;
    if (inward) {
      v_load_quads(g.base + at, g.across, &a, &b, &c, &d);
      strip_store4(s, at, a, b, c, d);
    } else {
      strip_load4(s, at, &a, &b, &c, &d);
      v_store_quads(g.base + at, g.across, a, b, c, d);
    }
  }
  for (size_t at = 0; !by_quads && at < length; at++) {
    if (inward) { // spare lanes repeat the first line, which suits any guess that it does
      v_store(tile + at * pitch, v_gather(grid_at(g, at, 0), g.across, lanes, *grid_at(g, at, 0)));
    } else {
      v_scatter(grid_at(g, at, 0), g.across, lanes, v_load(tile + at * pitch));
    }
  }
}

// Returns the number of lines, rounded up to whole vectors.
INLINE size_t transpose_lines(bool inward, grid g, size_t length, size_t first, size_t count,
                              float *tile, size_t pitch) {
  size_t line = 0;
  for (; line < count; line += v_lanes()) {
    const grid part = {grid_at(g, 0, first + line), g.along, g.across};
    transpose(inward, part, length, at_most(count - line, v_lanes()), tile + line, pitch);
  }
  return line;
}

static void through_tiles(panel_function *columns, const panel *p) {
  _Alignas(64) float tile[TILE_ELEMENTS];
  const size_t pitch = at_most(TILE_ELEMENTS / p->length, TILE_LINES) & -v_lanes();
  const grid in_tile = {tile, (ptrdiff_t)pitch, 1};
  for (size_t first = 0; first < p->count; first += pitch) {
    const size_t count = at_most(p->count - first, pitch);
    columns(&(panel){in_tile, in_tile, p->length,
                     transpose_lines(true, p->x, p->length, first, count, tile, pitch),
                     .must_not_guess = p->must_not_guess});
    transpose_lines(false, p->y, p->length, first, count, tile, pitch);
  }
}

INLINE void copy_floats(float *to, const float *from, size_t count) {
  if (count < v_lanes()) {
    v_store_first(to, count, v_load_first(from, count, 0));
    return;
  }
  for (size_t next = 0; next < count; next += v_lanes()) {
    const size_t at = at_most(next, count - v_lanes());
    v_store(to + at, v_load(from + at));
  }
}

// Panels of a few short columns, which would each cost more to start than to compute.
static inline bool has_tiny_panels(const nest *loops) {
  const loop across = loops->around[0];
  return loops->depth > 1 && across.step[0] == 1 && across.step[1] == 1 &&
         3 * across.count > v_lanes() && across.count <= TILE_LINES / 4 &&
         loops->along.count <= TILE_ELEMENTS / TILE_LINES &&
         loops->along.count * across.count <= 16 * v_lanes();
}

// Lays tiny panels side by side in a tile. The loops start from the panel `first`.
static void through_shared_tiles(panel_function *columns, const panel *first, nest *loops) {
  _Alignas(64) float tile[TILE_ELEMENTS];
  float *outputs[TILE_LINES];
  const grid in_tile = {tile, TILE_LINES, 1};
  const loop along = loops->along;
  const size_t width = loops->around[0].count;
  for (bool more = true; more;) {
    size_t panels = 0;
    for (; more && (panels + 1) * width <= TILE_LINES; panels++, more = nest_next(loops)) {
      const float *x = first->x.base + loops->offset[0];
      outputs[panels] = first->y.base + loops->offset[1];
      for (size_t at = 0; at < along.count; at++) {
        copy_floats(grid_at(in_tile, at, panels * width), x + (ptrdiff_t)at * along.step[0], width);
      }
    }
    columns(&(panel){in_tile, in_tile, along.count, panels * width,
                     .must_not_guess = first->must_not_guess});
    for (size_t i = 0; i < panels; i++) {
      for (size_t at = 0; at < along.count; at++) {
        copy_floats(outputs[i] + (ptrdiff_t)at * along.step[1], grid_at(in_tile, at, i * width),
                    width);
      }
    }
  }
}
