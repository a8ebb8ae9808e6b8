// softmax and log_softmax of any types, layout and post-ops: through the scratch, between a
// conversion and the epilogue.
#pragma once

#include "backends/kernels/epilogue.h"
#include "backends/kernels/softmax.h"

static void load_stretch(const staged_batch *b, size_t start, size_t length) {
  move_lines(b, 0, true, start, length, b->buffers[0] + buffer_offset(b, start));
}

static bool is_all_masked(const staged_batch *b, size_t line) {
  enum { PIECE = 256 };
  _Alignas(64) float values[PIECE + V_MAX_LANES];
  staged_batch one = {b->call, {b->operands[0]}, b->length, .count = 1};
  one.operands[0].base += (ptrdiff_t)line * one.operands[0].across;
  for (size_t start = 0; start < b->length; start += PIECE) {
    const size_t length = at_most(b->length - start, PIECE);
    move_lines(&one, 0, true, start, length, values);
    vmask saw_nan;
    if (v_reduce_max(strip_max((strip){ROW, values, .length = length}, &saw_nan)) > -V_INFINITY ||
        v_any(saw_nan)) {
      return false;
    }
  }
  return true;
}

// A masked row has come out as NaN, and the input, still untouched, tells it from a row with NaN.
static void zero_masked_rows(const staged_batch *b, grid values) {
  for (size_t line = 0; line < b->count; line++) {
    if (__builtin_isnan(*grid_at(values, 0, line)) && is_all_masked(b, line)) {
      for (size_t i = 0; i < b->length; i++) {
        *grid_at(values, i, line) = 0;
      }
    }
  }
}

static void softmax_staged(const softmax_walks *walks, const staged_batch *b) {
  const grid values = {b->buffers[0], b->as_columns ? (ptrdiff_t)b->count : 1,
                       b->as_columns ? 1 : (ptrdiff_t)b->length};
  in_stretches(b, load_stretch);
  softmax_panel(walks, b->call, &(panel){values, values, b->length, b->count});
  if (b->call->param_count && b->call->params[ULPB_ZERO_MASKED_ROWS] != 0) {
    zero_masked_rows(b, values);
  }
  in_stretches(b, finish_stretch);
}
