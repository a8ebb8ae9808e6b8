// softmax_backward and log_softmax_backward on any axis, type and layout.
#pragma once

#include "backends/kernels/backward_passes.h"
#include "backends/kernels/softmax_batch.h"
#include "backends/kernels/staging.h"

typedef struct {
  grid y, dy, dx;
  size_t length, count;
} gradients;

// The total of each line goes to, or comes from, totals[line].
INLINE void backward_strip(bool logarithm, walk kind, uint32_t type, bool writes,
                           const gradients *g, size_t line, double *totals) {
  grid grids[] = {g->y, g->dy, g->dx};
  grids[0].narrow_type = grids[1].narrow_type = grids[2].narrow_type = type; // now a constant
  const strip y = {
      kind, grid_at(grids[0], 0, line), NULL, g->y.along, 0, g->length, g->count - line, type,
      type};
  const strip dy = {kind,
                    grid_at(grids[1], 0, line),
                    grid_at(grids[2], 0, line),
                    g->dy.along,
                    g->dx.along,
                    g->length,
                    y.width,
                    type,
                    type};
  vf64 low, high;
  if (writes && is_row(kind)) {
    gradient_pass(logarithm, y, dy, v_set((float)-totals[line]));
  } else if (writes) {
    w_load(totals + line, &low, &high);
    gradient_pass(logarithm, y, dy, v_sub(v_set(0), v_narrow(low, high)));
  } else if (is_row(kind)) {
    totals[line] = row_total(logarithm, y, dy);
  } else {
    exact_totals(logarithm, y, dy, &low, &high);
    w_store(totals + line, low, high);
  }
}

INLINE void backward_pass(bool logarithm, bool writes, const gradients *given, double *totals) {
  const gradients copy = *given; // which no store can change, and so stays in registers
  const gradients *g = &copy;
  const bool rows = g->y.along == 1 && g->dy.along == 1 && g->dx.along == 1;
  size_t line = 0;
  for (; g->y.narrow_type == ULPB_F16 && line < g->count; line++) {
    backward_strip(logarithm, ROW, ULPB_F16, writes, g, line, totals);
  }
  for (; g->y.narrow_type == ULPB_BF16 && line < g->count; line++) {
    backward_strip(logarithm, ROW, ULPB_BF16, writes, g, line, totals);
  }
  for (; rows && line < g->count; line++) {
    backward_strip(logarithm, ROW, 0, writes, g, line, totals);
  }
  for (; line + v_lanes() <= g->count; line += v_lanes()) {
    backward_strip(logarithm, COLUMNS, 0, writes, g, line, totals);
  }
  if (line < g->count) {
    backward_strip(logarithm, FEW_COLUMNS, 0, writes, g, line, totals);
  }
}

typedef void backward_function(bool writes, const gradients *g, double *totals);

static void plain_pass(bool writes, const gradients *g, double *totals) {
  writes ? backward_pass(false, true, g, totals) : backward_pass(false, false, g, totals);
}

static void logarithmic_pass(bool writes, const gradients *g, double *totals) {
  writes ? backward_pass(true, true, g, totals) : backward_pass(true, false, g, totals);
}

static inline gradients gradients_from(const gradients *g, size_t element, size_t line) {
  gradients part = *g;
  part.y.base = grid_at(g->y, element, line);
  part.dy.base = grid_at(g->dy, element, line);
  part.dx.base = grid_at(g->dx, element, line);
  return part;
}

typedef struct {
  backward_function *run;
  gradients row;
  size_t piece;
  bool writes;
  double totals[BATCH_LINES];
} shared_gradients;

static void run_gradient_piece(void *context, size_t index) {
  shared_gradients *shared = context;
  gradients part = gradients_from(&shared->row, index * shared->piece, 0);
  part.length = at_most(part.length - index * shared->piece, shared->piece);
  shared->run(shared->writes, &part, shared->totals + (shared->writes ? 0 : index));
}

static void share_gradient_row(backward_function *run, const ulpb_call *call,
                               const gradients *row) {
  shared_gradients shared = {
      run, *row,
      .piece = piece_size(row->length, at_most(call->threads, BATCH_LINES), V_MAX_LANES)};
  const size_t pieces = (row->length + shared.piece - 1) / shared.piece;
  call->parallel_for(call, run_gradient_piece, &shared, pieces);
  for (size_t i = 1; i < pieces; i++) {
    shared.totals[0] += shared.totals[i];
  }
  shared.writes = true;
  call->parallel_for(call, run_gradient_piece, &shared, pieces);
}

// The lines are all contiguous, or all side by side.
static void backward_panel(backward_function *run, const ulpb_call *call, const gradients *g) {
  double totals[BATCH_LINES + V_MAX_LANES];
  const bool rows = g->dx.along == 1;
  size_t lines = at_most(2048 / g->length, BATCH_LINES); // that stay in the first-level cache
  lines = lines >= v_lanes() ? lines & -v_lanes() : (rows ? lines + !lines : v_lanes());
  for (size_t line = 0; line < g->count; line += lines) {
    gradients part = gradients_from(g, 0, line);
    part.count = at_most(g->count - line, lines);
    if (rows && is_worth_sharing(call, g->length)) {
      share_gradient_row(run, call, &part);
    } else {
      run(false, &part, totals);
      run(true, &part, totals);
    }
  }
}

static void load_gradients(const staged_batch *b, size_t start, size_t length) {
  move_lines(b, 0, true, start, length, b->buffers[0] + buffer_offset(b, start));
  move_lines(b, 1, true, start, length, b->buffers[1] + buffer_offset(b, start));
}

static void store_gradients(const staged_batch *b, size_t start, size_t length) {
  move_lines(b, 2, false, start, length, b->buffers[1] + buffer_offset(b, start));
}

static void backward_staged(backward_function *run, const staged_batch *b) {
  const grid y = {b->buffers[0], b->as_columns ? (ptrdiff_t)b->count : 1,
                  b->as_columns ? 1 : (ptrdiff_t)b->length};
  const grid dy = {b->buffers[1], y.along, y.across};
  in_stretches(b, load_gradients);
  backward_panel(run, b->call, &(gradients){y, dy, dy, b->length, b->count});
  in_stretches(b, store_gradients);
}

static inline bool has_unit_steps(const loop *over) {
  return over->step[0] == 1 && over->step[1] == 1 && over->step[2] == 1;
}

// False, having done nothing, unless the tensors lie in long rows, or are f32 in rows or columns.
static bool backward_directly(backward_function *run, const ulpb_call *call) {
  nest loops;
  if (!nest_open(&loops, call, call->axis, 2, 1)) {
    return true;
  }
  const loop along = loops.along;
  const loop across = loops.around[0];
  const bool columns = has_unit_steps(&across) && across.count > 1 && along.step[2] != 1;
  const uint32_t narrow_type = call->outputs[0]->type == ULPB_F32 ? 0 : call->outputs[0]->type;
  // A thread's piece of a narrow row could be shorter than a vector.
  const bool rows = has_unit_steps(&along) &&
                    (!narrow_type || (along.count >= LEAST_DIRECT_LENGTH && call->threads < 2));
  if (least_block(call) || !(rows || (columns && !narrow_type))) {
    return false;
  }
  do {
    grid grids[3];
    for (size_t i = 0; i < 3; i++) {
      grids[i] = (grid){element_of(i < 2 ? call->inputs[i] : call->outputs[0], loops.offset[i]),
                        along.step[i], across.step[i], narrow_type};
    }
    backward_panel(run, call,
                   &(gradients){grids[0], grids[1], grids[2], along.count, across.count});
  } while (nest_next(&loops));
  return true;
}

static const char *backward_prepare(const ulpb_call *call, size_t *scratch_bytes) {
  bool in_rows = call->outputs[0]->type == ULPB_F32 && !least_block(call);
  for (size_t i = 0; i < 3; i++) {
    in_rows &= (i < 2 ? call->inputs[i] : call->outputs[0])->stride[call->axis] == 1;
  }
  *scratch_per_thread(call) = 0;
  *scratch_bytes = in_rows ? 0 : ask_for_buffers(call, 2);
  return NULL;
}

#define DEFINE_BACKWARD(name, pass)                                                                \
  static void name##_staged(const staged_batch *b) { backward_staged(pass, b); }                   \
  static void name##_part(const ulpb_call *call) {                                                 \
    if (!backward_directly(pass, call)) {                                                          \
      stage_call(call, 2, name##_staged);                                                          \
    }                                                                                              \
  }                                                                                                \
  static void name(const ulpb_call *call) { run_in_parts(call, name##_part); }

DEFINE_BACKWARD(softmax_backward, plain_pass)
DEFINE_BACKWARD(log_softmax_backward, logarithmic_pass)
