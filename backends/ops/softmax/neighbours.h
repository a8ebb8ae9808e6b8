// Work on other rows that shares the loop of a row's sum, a block at a time. It mostly loads and
// stores, and so costs little beside the exponentials.
#pragma once

#include "backends/ops/softmax/output.h"

// A row that awaits its sum. If it has a scale, its scores x scale + mask go to s.y.
typedef struct {
  strip s, mask; // a mask of type 0 is absent
  vf32 *scale;   // or NULL
  vf32 *largest; // so far, in each lane
} later_row;

// Each is used up block by block. One that is absent has a length of 0.
typedef struct {
  summed_strip *earlier; // its output is written
  later_row *later;      // its maximum is found
} neighbours;

INLINE vf32 score_at(later_row row, size_t at, bool tail) {
  const vf32 x = strip_load_or(row.s, at, tail, 0);
  return row.mask.x_type ? v_fma(x, *row.scale, strip_load_or(row.mask, at, tail, 0))
                         : v_mul(x, *row.scale);
}

INLINE void scan_block(later_row *row) {
  const size_t lanes = v_lanes();
  vf32 a, b, c, d;
  if (row->scale) {
    a = score_at(*row, 0, false);
    b = score_at(*row, lanes, false);
    c = score_at(*row, 2 * lanes, false);
    d = score_at(*row, 3 * lanes, false);
    strip_store4(row->s, 0, a, b, c, d);
    strip_skip(&row->mask, 4 * lanes);
  } else {
    strip_load4(row->s, 0, &a, &b, &c, &d);
  }
  *row->largest = v_max_number(*row->largest, max_of_four(a, b, c, d));
  strip_skip(&row->s, 4 * lanes);
  row->s.length -= 4 * lanes;
}

// Comes before a block's terms are stored, since they may go where the earlier ones lie.
INLINE void serve_neighbours(const softmax_variant *variant, neighbours rows) {
  const size_t block = 4 * v_lanes();
  if (rows.earlier && rows.earlier->s.length >= block) {
    output_four(variant, *rows.earlier);
    strip_skip(&rows.earlier->s, block);
    rows.earlier->s.length -= block;
  }
  if (rows.later && rows.later->s.length >= block) {
    scan_block(rows.later);
  }
}
