// The three passes of attention_softmax over a row: its scores w and their maximum; their terms and
// the sum of those; and the output. Between passes the row is whole vectors of floats. The last two
// are softmax's, and so are the errors.
#pragma once

#include <float.h>

#include "backends/math/exp_16_bits.h"
#include "backends/ops/softmax/sum.h"

typedef struct {
  const void *x, *mask;
  void *y;
  void *staged_y; // where y goes afterwards, if it is in the scratch
  float *w;
  size_t length; // 0 if there is no such row
  size_t kept;   // the columns that `causal` leaves
  float sink, peak, reciprocal;
} attention_row;

enum { NO_MASK = 0 }; // in place of its type

INLINE const softmax_variant *variant_for(uint32_t type) {
  static const softmax_variant F32 = {DEFAULT_VARIANT};
  static const softmax_variant NARROW = {.method = &EXP_16_BITS, .rough_ln2 = true};
  return type == ULPB_F32 ? &F32 : &NARROW;
}

INLINE strip typed_strip(uint32_t x_type, const void *x, uint32_t y_type, void *y, size_t length) {
  return (strip){.kind = ROW,
                 .x = x,
                 .y = y,
                 .x_type = x_type,
                 .y_type = y_type,
                 .length = length,
                 .in_order = true};
}

INLINE size_t padded(size_t length) { return (length + v_lanes() - 1) & -v_lanes(); }

INLINE later_row begin_scores(uint32_t type, uint32_t mask_type, const attention_row *row,
                              vf32 *scale, vf32 *largest) {
  *largest = v_set(-FLT_MAX);
  return (later_row){.s = typed_strip(type, row->x, ULPB_F32, row->w, row->kept),
                     .mask = typed_strip(mask_type, row->mask, mask_type, NULL, row->kept),
                     .scale = scale,
                     .largest = largest};
}

// `dropped` columns follow those that remain. The maximum may miss a NaN, which the sum will not.
INLINE float finish_scores(later_row rest, size_t dropped) {
  while (rest.s.length >= 4 * v_lanes()) {
    scan_block(&rest);
  }
  const size_t count = rest.s.length;
  size_t at = 0;
#pragma GCC unroll 1
  for (; at + v_lanes() <= count; at += v_lanes()) {
    const vf32 w = score_at(rest, at, false);
    strip_store(rest.s, at, false, w);
    *rest.largest = v_max_number(*rest.largest, w);
  }
  if (at < count) {
    rest.s.length = rest.mask.length = count + dropped;
    const vf32 all =
        at + v_lanes() <= count + dropped ? score_at(rest, at, false) : score_at(rest, at, true);
    const vf32 w = v_select(lanes_before(count - at), all, v_set(-V_INFINITY));
    strip_store(rest.s, at, false, w);
    *rest.largest = v_max_number(*rest.largest, w);
  }
  return v_reduce_max(*rest.largest);
}

// A far row has its maximum subtracted. Returns the centre of what is left.
INLINE float bring_near(attention_row *row) {
  const float peak = row->sink > row->peak ? row->sink : row->peak;
  if (__builtin_expect(__builtin_fabsf(peak) < NEAR_PEAK, 1)) {
    return peak;
  }
  float *w = row->w;
#pragma GCC unroll 1
  for (size_t at = 0, end = row->kept; at < end; at += v_lanes()) {
    v_store(w + at, v_sub(v_load(w + at), v_set(peak)));
  }
  row->sink -= peak;
  return 0;
}

// Leaves the sum of each lane.
INLINE void sum_row(const softmax_variant *variant, bool has_sink, attention_row *row,
                    neighbours rows, double *lane_sums) {
  DECLARE_FRAME(f, variant, false, range_for(variant, 0), v_set(bring_near(row)));
  DECLARE_ACCUMULATOR(sum);
  if (has_sink) {
    sum_add(sum.total,
            term_of(variant, f, sum, v_select(lanes_before(1), v_set(row->sink), *f.floor)));
  }
  strip w = row_strip(row->w, row->w, padded(row->kept));
  sum_blocks(variant, f, sum, &w, rows);
  sum_rest(variant, f, sum, w, NULL);
  w_store(lane_sums, *sum.total.low, *sum.total.high);
}

// A row that is wholly masked has only terms at the floor, and gets a reciprocal of 0. One with a
// NaN keeps no term, so that no payload of a mask's reaches the quick rounding to bf16.
INLINE void take_reciprocal(uint32_t type, attention_row *row, const double *lane_sums) {
  vf64 low, high;
  w_load(lane_sums, &low, &high);
  const double total = w_reduce_add(low, high);
  row->reciprocal = __builtin_expect(total < 1, 0) ? 0 : (float)(1 / total);
  if (type == ULPB_BF16 && __builtin_expect(__builtin_isnan(total), 0)) {
    row->kept = 0;
  }
}

// Of the vectors that have terms.
INLINE summed_strip begin_output(uint32_t type, const attention_row *row, vf32 *reciprocal) {
  *reciprocal = v_set(row->reciprocal);
  return (summed_strip){
      .s = typed_strip(ULPB_F32, row->w, type, row->y, at_most(padded(row->kept), row->length)),
      .normaliser = reciprocal};
}

INLINE void fill_strip(strip y, vf32 v) {
  size_t at = 0;
#pragma GCC unroll 1
  for (; at + v_lanes() <= y.length; at += v_lanes()) {
    strip_store(y, at, false, v);
  }
  if (strip_tail(y)) {
    strip_store(y, at, true, v);
  }
}

// `dropped` columns follow, which are 0, or NaN in a row of NaN.
INLINE void finish_output(summed_strip rest, size_t dropped) {
  output_forward(variant_for(ULPB_F32), rest);
  if (dropped) {
    strip_skip(&rest.s, rest.s.length);
    rest.s.length = dropped;
    fill_strip(rest.s, v_mul(*rest.normaliser, v_set(0)));
  }
}
