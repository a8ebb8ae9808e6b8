// The walks that copy lines into the columns of a tile, being too short to fill vectors as they
// lie.
#include "backends/layout/walks.h"

// Copies up to a vector's worth of lines into columns of the tile, or back out of it.
INLINE void transpose(bool inward, grid g, size_t length, size_t lanes, float *tile, size_t pitch) {
  const bool by_quads = g.along == 1 && length >= 4 && lanes == v_lanes();
  for (size_t next = 0; by_quads && next < length; next += 4) {
    const size_t at = at_most(next, length - 4); // the last quad overlaps the one before
    const strip s = column_strip(tile, tile, (ptrdiff_t)pitch, length);
    vf32 a, b, c, d;
    if (inward) {
      v_load_quads((float *)g.data + at, g.across, &a, &b, &c, &d);
      strip_store4(s, at, a, b, c, d);
    } else {
      strip_load4(s, at, &a, &b, &c, &d);
      v_store_quads((float *)g.data + at, g.across, a, b, c, d);
    }
  }
  for (size_t at = 0; !by_quads && at < length; at++) {
    if (inward) { // unused lanes repeat the first line, so that they are as easy as it is
      const float *first = grid_at(g, at, 0);
      v_store(tile + at * pitch, v_gather(first, g.across, lanes, *first));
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
    const grid part =
        f32_grid((float *)g.data + (ptrdiff_t)(first + line) * g.across, g.along, g.across);
    transpose(inward, part, length, at_most(count - line, v_lanes()), tile + line, pitch);
  }
  return line;
}

// Runs the operation in place on columns of the tile, which stand for those of `source`.
INLINE void run_tile(const row_operation *op, const panel *source, grid tile, size_t length,
                     size_t count) {
  walk_batches(
      op, COLUMNS,
      &(panel){.x = tile, .y = tile, .length = length, .count = count, .call = source->call});
}

void walk_tiles(const row_operation *op, const panel *p) {
  _Alignas(64) float tile[TILE_ELEMENTS];
  const size_t pitch = at_most(TILE_ELEMENTS / p->length, TILE_LINES) & -v_lanes();
  const grid in_tile = f32_grid(tile, (ptrdiff_t)pitch, 1);
  for (size_t first = 0; first < p->count; first += pitch) {
    const size_t count = at_most(p->count - first, pitch);
    const size_t padded = transpose_lines(true, p->x, p->length, first, count, tile, pitch);
    run_tile(op, p, in_tile, p->length, padded);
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

void walk_gathered_tiles(const row_operation *op, const panel *first, loop_nest *nest) {
  _Alignas(64) float tile[TILE_ELEMENTS];
  float *outputs[TILE_LINES];
  const grid in_tile = f32_grid(tile, TILE_LINES, 1);
  const loop along = nest->along;
  const size_t width = nest->around[0].count;
  for (bool more = true; more;) {
    size_t panels = 0;
    for (; more && (panels + 1) * width <= TILE_LINES; panels++, more = nest_next(nest)) {
      const float *x = (const float *)first->x.data + nest->offset[0];
      outputs[panels] = (float *)first->y.data + nest->offset[1];
      for (size_t at = 0; at < along.count; at++) {
        copy_floats(grid_at(in_tile, at, panels * width), x + (ptrdiff_t)at * along.stride[0],
                    width);
      }
    }
    run_tile(op, first, in_tile, along.count, panels * width);
    for (size_t i = 0; i < panels; i++) {
      for (size_t at = 0; at < along.count; at++) {
        copy_floats(outputs[i] + (ptrdiff_t)at * along.stride[1], grid_at(in_tile, at, i * width),
                    width);
      }
    }
  }
}
