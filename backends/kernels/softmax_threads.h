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

// The sum of a line whose shares were summed apart, around the line's own maximum.
typedef struct {
  float peak;
  float at_peak;
  double sum;
} joined_sum;

// Of what log_softmax held out of a share, only the line's maximum stays out.
INLINE void join_share(const softmax_recipe *recipe, joined_sum *joined, const line_state *state,
                       size_t share, float ties) {
  joined->sum += state->sum[share];
  if (recipe->logarithm && state->peak[share] == joined->peak) {
    joined->at_peak += ties + 1;
  } else if (recipe->logarithm) {
    DECLARE_FRAME(f, recipe, true, v_set(joined->peak));
    vf32 power;
    const vf32 excess = term_split(recipe, f, frame_shift(f, v_set(state->peak[share])), &power);
    joined->sum += v_reduce_max(power) * (1.0 + v_reduce_max(excess)) * (ties + 1.0);
  }
}

static inline void put_joined(joined_sum joined, line_state *state, size_t line) {
  state->sum[line] = joined.sum;
  state->peak[line] = joined.peak;
  state->second[line] = joined.at_peak - 1;
}

static inline void copy_finished(const line_state *from, size_t whole, line_state *to,
                                 size_t share) {
  to->centre[share] = to->peak[share] = from->peak[whole];
  to->first[share] = from->first[whole];
  to->second[share] = from->second[whole];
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

  joined_sum joined = {peak};
  for (size_t i = 0; i < count; i++) {
    join_share(recipe, &joined, &state, i, recipe->logarithm ? state.second[i] : 0);
  }
  put_joined(joined, &state, 0);
  finish_lines(recipe, ROW, NULL, &(batch){.length = p->length, .count = 1, .state = &state});
  for (size_t i = 1; i < count; i++) {
    copy_finished(&state, 0, &state, i);
  }
  row.step = WRITE_OUTPUT;
  call->parallel_for(call, task, &row, count);
}
