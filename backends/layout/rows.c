// From a call to its panels, and each panel to its walk.
#include "backends/layout/walks.h"

// A batch never leaves less than two vectors of columns to the next.
static void walk_packed(const row_operation *op, packed_batch whole, size_t slabs, size_t width) {
  const bool rows = whole.width == 1;
  guess_record guesses = {0};
  packed_batch b = whole;
  for (size_t slab = 0; slab < whole.slabs; slab += slabs) {
    const ptrdiff_t strides = (ptrdiff_t)(rows ? slab : slab * whole.length);
    b.slabs = at_most(whole.slabs - slab, slabs);
    for (size_t column = 0; column < whole.width; column += b.width) {
      const size_t left = whole.width - column;
      b.x = whole.x + strides * whole.x_stride + column;
      b.y = whole.y + strides * whole.y_stride + column;
      b.width = left <= width ? left : width - (left < width + 2 * v_lanes() ? 2 * v_lanes() : 0);
      (rows ? op->packed_rows : op->packed_columns)(&b, &guesses);
    }
  }
}

void run_panel(const row_operation *op, const panel *p) {
  const walk chosen = choose_walk(op, p, v_lanes());
  switch (chosen.kind) {
  case WALK_LONE_ROW:
    op->lone_row(p->x.data, p->y.data, p->length);
    break;
  case WALK_SHARED_ROWS:
    walk_shared_rows(op, p);
    break;
  case WALK_PACKED:
    walk_packed(op, panel_as_packed(p, chosen.width == 1), chosen.slabs, chosen.width);
    break;
  case WALK_FOLDED:
    walk_folded(op, p, chosen.fold);
    break;
  case WALK_COPIED_ROWS:
    walk_copied_rows(op, p);
    break;
  case WALK_TILES:
    walk_tiles(op, p);
    break;
  default:
    walk_batches(op,
                 chosen.kind == WALK_ROWS      ? ROW
                 : chosen.kind == WALK_COLUMNS ? COLUMNS
                                               : STRIDED_ROW,
                 p);
  }
}

INLINE grid grid_in_nest(grid first, const loop_nest *nest, size_t operand) {
  return (grid){.data = advanced(first.data, first.type, nest->offset[operand]),
                .along = nest->along.stride[operand],
                .across = nest->around[0].stride[operand],
                .type = first.type};
}

// Only the data and types of `first` count; the nest has the rest.
INLINE panel panel_in_nest(const row_operation *op, const panel *first, const loop_nest *nest) {
  return (panel){.x = grid_in_nest(first->x, nest, 0),
                 .x2 = op->inputs > 1 ? grid_in_nest(first->x2, nest, 1) : (grid){0},
                 .y = grid_in_nest(first->y, nest, op->inputs),
                 .length = nest->along.count,
                 .count = nest->around[0].count,
                 .call = first->call};
}

static void run_nest(const row_operation *op, const panel *first, loop_nest *nest) {
  const walk chosen = choose_nest_walk(op, nest, v_lanes());
  if (chosen.kind == WALK_PACKED) {
    walk_packed(op, nest_as_packed(nest, first->x.data, first->y.data), chosen.slabs, chosen.width);
    return;
  }
  if (chosen.kind == WALK_GATHERED_TILES) {
    walk_gathered_tiles(op, first, nest);
    return;
  }
  if (3 * nest->around[0].count <= v_lanes() &&
      nest->along.count <= longest_tiled(false, v_lanes())) {
    nest_put_longest_first(nest); // which may have enough lines for a tile
  }
  do {
    const panel p = panel_in_nest(op, first, nest);
    run_panel(op, &p);
  } while (nest_next(nest));
}

static __attribute__((noinline)) bool run_any_rank(const row_operation *op, const ulpb_call *call) {
  loop_nest nest;
  if (!(op->inputs == 1 ? nest_open(&nest, call, call->axis, 1, 1)
                        : nest_open(&nest, call, call->axis, 2, 1))) {
    return true;
  }
  const uint32_t type = call->outputs[0]->type;
  const panel first = {.x = {.data = call->inputs[0]->data, .type = type},
                       .x2 = {.data = call->inputs[op->inputs - 1]->data, .type = type},
                       .y = {.data = call->outputs[0]->data, .type = type},
                       .call = call};
  if (op->strided_rows.reduce) {
    run_nest(op, &first, &nest);
    return true;
  }
  do {
    const panel p = panel_in_nest(op, &first, &nest);
    if (!is_contiguous(op, &p) &&
        !(op->columns.reduce && is_side_by_side(op, &p) && p.y.along != 1)) {
      return false; // at the first panel, since all have the same strides
    }
    run_panel(op, &p);
  } while (nest_next(&nest));
  return true;
}

INLINE grid grid_of_matrix(const ulpb_tensor *matrix, uint32_t axis) {
  return (grid){.data = matrix->data,
                .along = matrix->stride[axis],
                .across = matrix->stride[1 - axis],
                .type = matrix->type};
}

INLINE panel panel_of_matrices(const row_operation *op, const ulpb_call *call) {
  const ulpb_tensor *x = call->inputs[0];
  return (panel){.x = grid_of_matrix(x, call->axis),
                 .x2 = grid_of_matrix(call->inputs[op->inputs - 1], call->axis),
                 .y = grid_of_matrix(call->outputs[0], call->axis),
                 .length = x->shape[call->axis],
                 .count = x->shape[1 - call->axis],
                 .call = call};
}

static __attribute__((noinline)) bool run_matrices(const row_operation *op, const ulpb_call *call) {
  const panel p = panel_of_matrices(op, call);
  if (!op->strided_rows.reduce && !is_contiguous(op, &p)) {
    return run_any_rank(op, call);
  }
  run_panel(op, &p);
  return true;
}

// The set-up of a nest would cost as much as a short row, and even that of a panel shows.
bool run_rows(const row_operation *op, const ulpb_call *call) {
  const ulpb_tensor *x = call->inputs[0];
  if (x->rank != 2 || !x->shape[0] || !x->shape[1]) {
    return run_any_rank(op, call);
  }
  const panel p = panel_of_matrices(op, call);
  if (!is_lone_row(op, &p)) {
    return run_matrices(op, call);
  }
  op->lone_row(p.x.data, p.y.data, p.length);
  return true;
}
