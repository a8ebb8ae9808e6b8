// One long row on several threads. Its pieces stand in a batch as lines do, and their sums are
// joined in order, so the result does not depend on which thread ran which.
#pragma once

#include "backends/kernels/softmax_batch.h"
#include "backends/kernels/split.h"

typedef struct {
  batch pieces;
  size_t length; // of the whole row
  enum { FIND_MAXIMUM, ADD_TERMS, WRITE_OUTPUT } step;
} shared_row;

INLINE void run_piece(const softmax_recipe *recipe, const shared_row *row, size_t piece) {
  const batch *b = &row->pieces;
  const window w = {ROW, piece, 0, at_most(row->length - piece * b->length, b->length)};
  if (row->step == FIND_MAXIMUM) {
    max_strip(b, w);
  } else if (row->step == ADD_TERMS) {
    exact_sum_strip(recipe, b, w);
  } else {
    output_strip(recipe, b, w);
  }
}

// Into the first piece's entries. Of what log_softmax held out, only the row's maximum stays out.
INLINE void join_sums(const softmax_recipe *recipe, line_state *state, size_t pieces) {
  const float peak = state->centre[0];
  DECLARE_FRAME(f, recipe, true, v_set(peak));
  double sum = 0;
  float at_peak = 0;
  for (size_t i = 0; i < pieces; i++) {
    sum += state->sum[i];
    if (recipe->logarithm && state->peak[i] == peak) {
      at_peak += state->second[i] + 1;
    } else if (recipe->logarithm) {
      vf32 power;
      const vf32 excess = term_split(recipe, f, frame_shift(f, v_set(state->peak[i])), &power);
      sum += v_reduce_max(power) * (1.0 + v_reduce_max(excess)) * (state->second[i] + 1.0);
    }
  }
  state->sum[0] = sum;
  state->peak[0] = peak;
  state->second[0] = at_peak - 1;
}

INLINE void share_row(const softmax_recipe *recipe, ulpb_task *task, const ulpb_call *call,
                      const panel *p) {
  line_state state;
  const size_t piece = piece_size(p->length, at_most(call->threads, BATCH_LINES), 4 * V_MAX_LANES);
  const size_t count = (p->length + piece - 1) / piece;
  const grid x = {p->x.base, 1, (ptrdiff_t)piece};
  const grid y = {p->y.base, 1, (ptrdiff_t)piece};
  shared_row row = {{x, y, y, piece, count, .state = &state}, p->length, FIND_MAXIMUM};
  call->parallel_for(call, task, &row, count);

  const float peak = v_reduce_max(strip_max((strip){ROW, state.centre, .length = count}, NULL));
  for (size_t i = 0; i < count; i++) {
    state.centre[i] = peak;
  }
  row.step = ADD_TERMS;
  call->parallel_for(call, task, &row, count);

  join_sums(recipe, &state, count);
  finish_lines(recipe, ROW, NULL, &(batch){.length = p->length, .count = 1, .state = &state});
  for (size_t i = 1; i < count; i++) {
    state.centre[i] = state.peak[i] = peak;
    state.first[i] = state.first[0];
    state.second[i] = state.second[0];
  }
  row.step = WRITE_OUTPUT;
  call->parallel_for(call, task, &row, count);
}
