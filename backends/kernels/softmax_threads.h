// One long row on several threads, as a share for each. The result does not depend on which thread
// ran which.
#pragma once

#include "backends/kernels/softmax_shares.h"
#include "backends/kernels/split.h"

typedef enum { ADD_BY_GUESS, FIND_MAXIMUM, ADD_EXACTLY, WRITE_OUTPUT } row_step;

typedef struct {
  batch pieces;
  size_t length; // of the whole row
  float guess;
  row_step step;
} shared_row;

INLINE void run_piece(const softmax_recipe *recipe, const shared_row *row, size_t piece) {
  const batch *b = &row->pieces;
  const window w = {ROW, piece, 0, at_most(row->length - piece * b->length, b->length)};
  if (row->step == ADD_BY_GUESS && !recipe->precise) {
    DECLARE_FRAME(guess, recipe, false, v_set(row->guess));
    sum_strip(recipe, guess, b, NULL, w);
  } else if (row->step == FIND_MAXIMUM) {
    max_strip(b, w);
  } else if (row->step == ADD_EXACTLY) {
    exact_sum_strip(recipe, b, w);
  } else {
    output_strip(recipe, b, w);
  }
}

static inline void run_step(const ulpb_call *call, ulpb_task *task, shared_row *row,
                            row_step step) {
  row->step = step;
  call->parallel_for(call, task, row, row->pieces.count);
}

INLINE void share_row(const softmax_recipe *recipe, ulpb_task *task, const ulpb_call *call,
                      const panel *p) {
  line_state state;
  const size_t piece = piece_size(p->length, at_most(call->threads, BATCH_LINES), 4 * V_MAX_LANES);
  const grid x = {p->x.base, 1, (ptrdiff_t)piece};
  const grid y = {p->y.base, 1, (ptrdiff_t)piece};
  shared_row row = {{x, y, y, piece, (p->length + piece - 1) / piece, .state = &state}, p->length};
  row.guess = may_guess(recipe, x.base, y.base) ? guess_centre(ROW, &row.pieces) : FAR;
  bool suited = __builtin_fabsf(row.guess) < FAR;
  if (suited) {
    DECLARE_FRAME(guess, recipe, false, v_set(row.guess));
    run_step(call, task, &row, ADD_BY_GUESS);
    suited = finish_shares(recipe, ROW, &guess, &row.pieces, 1, p->length);
  }
  if (!suited) {
    run_step(call, task, &row, FIND_MAXIMUM);
    share_maxima(state.centre, 1, row.pieces.count);
    run_step(call, task, &row, ADD_EXACTLY);
    finish_shares(recipe, ROW, NULL, &row.pieces, 1, p->length);
  }
  run_step(call, task, &row, WRITE_OUTPUT);
}
