// The walk that makes strided lines contiguous, so that each element is gathered only once.
#include "backends/layout/walks.h"

// Four lines that lie side by side, to or from four rows. The last vector overlaps the one before.
INLINE void copy_four_lines(bool inward, float *lines, ptrdiff_t along, grid rows, size_t length) {
  const strip s = column_strip(rows.data, rows.data, rows.across, 4);
  for (size_t next = 0; next < length; next += v_lanes()) {
    const size_t at = at_most(next, length - v_lanes());
    strip part = s;
    part.x = part.y = (float *)rows.data + at;
    vf32 a, b, c, d;
    if (inward) {
      v_load_quads(lines + (ptrdiff_t)at * along, along, &a, &b, &c, &d);
      strip_store4(part, 0, a, b, c, d);
    } else {
      strip_load4(part, 0, &a, &b, &c, &d);
      v_store_quads(lines + (ptrdiff_t)at * along, along, a, b, c, d);
    }
  }
}

INLINE void copy_line(bool inward, float *line, ptrdiff_t along, float *row, size_t length) {
  const size_t whole = length & -v_lanes();
  for (size_t at = 0; at < whole; at += v_lanes(), line += (ptrdiff_t)v_lanes() * along) {
    if (inward) {
      v_store(row + at, v_gather(line, along, v_lanes(), 0));
    } else {
      v_scatter(line, along, v_lanes(), v_load(row + at));
    }
  }
  for (size_t at = whole; at < length; at++, line += along) {
    *(inward ? row + at : line) = *(inward ? line : row + at);
  }
}

// From `lines` to the contiguous `rows`, or back.
INLINE void copy_lines(bool inward, grid lines, grid rows, size_t length, size_t count) {
  size_t line = 0;
  for (; lines.across == 1 && length >= v_lanes() && line + 4 <= count; line += 4) {
    copy_four_lines(inward, grid_at(lines, 0, line), lines.along,
                    f32_grid(grid_at(rows, 0, line), 1, rows.across), length);
  }
  for (; line < count; line++) {
    copy_line(inward, grid_at(lines, 0, line), lines.along, grid_at(rows, 0, line), length);
  }
}

INLINE grid from_line(grid g, size_t line) {
  return f32_grid(grid_at(g, 0, line), g.along, g.across);
}

// The rows are in the output if that is contiguous, and else in a tile.
void walk_copied_rows(const row_operation *op, const panel *p) {
  _Alignas(64) float tile[TILE_ELEMENTS];
  const size_t fit = TILE_ELEMENTS / p->length;
  const size_t lines = fit >= 4 ? fit & -4 : p->y.along == 1 && p->x.across == 1 ? 4 : fit + !fit;
  for (size_t first = 0; first < p->count; first += lines) {
    const size_t count = at_most(p->count - first, lines);
    const grid y = from_line(p->y, first);
    const grid rows = y.along == 1 ? y : f32_grid(tile, 1, (ptrdiff_t)p->length);
    grid x = from_line(p->x, first);
    if (x.along != 1) {
      copy_lines(true, x, rows, p->length, count);
      x = rows;
    }
    walk_batches(op, ROW,
                 &(panel){.x = x, .y = rows, .length = p->length, .count = count, .call = p->call});
    if (y.along != 1) {
      copy_lines(false, y, rows, p->length, count);
    }
  }
}
