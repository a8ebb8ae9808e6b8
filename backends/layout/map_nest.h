// An elementwise call of any layout. Long rows are used where they lie, if they are contiguous or
// the kernel has a loop for their strides. All others are copied into a tile.
#pragma once

#include "backends/layout/map_plane.h"

enum {
  TILE_ELEMENTS = 1024, // or half as many doubles
  LONG_ROW_BYTES = 256, // a shorter row costs less to copy than to call the loop for
  TRANSPOSED_ROWS = 16, // a cache line of floats
  SMALL_PLANE = 48,     // fewer elements cost less to gather from along the longest loop
};

typedef struct {
  _Alignas(128) char bytes[TILE_ELEMENTS * sizeof(float) + MOST_BLOCK_BYTES];
} tile_buffer;

// From here on `inputs` is a constant, and so also the index of the output among the operands.
INLINE patch patch_at(const plane *p, size_t inputs, size_t operand, size_t row, size_t column) {
  patch part = p->operands[operand];
  part.data += ((ptrdiff_t)row * part.row_stride + (ptrdiff_t)column * part.stride) *
               (ptrdiff_t)(operand == inputs ? p->output_width : p->input_width);
  return part;
}

INLINE void run_long_rows(const plane *p, size_t inputs) {
  _Alignas(128) char repeated[MOST_OPERANDS - 1][MOST_BLOCK_BYTES];
  for (size_t row = 0; row < p->rows; row++) {
    patch input[MOST_OPERANDS - 1];
    for (size_t i = 0; i < inputs; i++) {
      input[i] = patch_at(p, inputs, i, row, 0);
      if (inputs > 1 && input[i].stride == 0) {
        repeat_any(p->input_width, repeated[i], input[i].data, p->block);
        input[i].data = repeated[i];
      }
    }
    run_row(p, input[0], input[inputs - 1], patch_at(p, inputs, inputs, row, 0).data, p->length);
  }
}

INLINE bool is_one_run(patch part, size_t length, size_t rows) {
  return part.stride == 1 && (rows == 1 || part.row_stride == (ptrdiff_t)length);
}

// An operand that is one run of at least a block needs no copy. If all are copied, they are padded
// to whole blocks with their first element, and have no tail.
INLINE void run_tile(const plane *p, size_t inputs, tile_buffer buffers[], size_t row, size_t rows,
                     size_t column, size_t length) {
  const size_t count = length * rows;
  const bool is_padded = count < p->block || !(is_one_run(p->operands[0], length, rows) ||
                                               is_one_run(p->operands[inputs - 1], length, rows) ||
                                               is_one_run(p->operands[inputs], length, rows));
  const size_t padded = is_padded ? (count + p->block - 1) & -p->block : count;
  patch part[MOST_OPERANDS];
#pragma GCC unroll 3
  for (size_t i = 0; i <= inputs; i++) {
    const patch source = patch_at(p, inputs, i, row, column);
    if (!is_padded && is_one_run(source, length, rows)) {
      part[i] = source;
      continue;
    }
    part[i] = (patch){.data = buffers[i].bytes, .stride = 1, .row_stride = (ptrdiff_t)length};
    const bool is_copied_already = row > 0 && source.row_stride == 0;
    if (i == inputs || is_copied_already) {
      continue;
    }
    if (padded > count) {
      repeat_any(p->input_width, part[i].data + (padded - p->block) * p->input_width, source.data,
                 p->block);
    }
    move_patch(true, p->input_width, &part[i], &source, length, rows);
  }
  run_row(p, part[0], part[inputs - 1], part[inputs].data, padded);
  const patch target = patch_at(p, inputs, inputs, row, column);
  if (target.data != part[inputs].data) {
    move_patch(false, p->output_width, &part[inputs], &target, length, rows);
  }
}

// Each element of its rows lies in another cache line, which the next rows share.
INLINE bool has_transposed_input(const plane *p, size_t inputs) {
  bool found = false;
  for (size_t i = 0; i < inputs; i++) {
    found |= p->operands[i].row_stride == 1 && p->operands[i].stride >= 2 * TRANSPOSED_ROWS;
  }
  return found && p->rows >= TRANSPOSED_ROWS;
}

INLINE void run_tiles(const plane *p, size_t inputs, size_t first_column) {
  tile_buffer buffers[MOST_OPERANDS];
  const size_t most = p->input_width > sizeof(float) ? TILE_ELEMENTS / 2 : TILE_ELEMENTS;
  const size_t widest = has_transposed_input(p, inputs) ? most / TRANSPOSED_ROWS : most;
  for (size_t column = first_column; column < p->length; column += widest) {
    const size_t length = at_most(p->length - column, widest);
    size_t rows = 1; // a power of two, so that most tiles are whole blocks
    while (rows < p->rows && 2 * rows * length <= most) {
      rows *= 2;
    }
    for (size_t row = 0; row < p->rows; row += rows) {
      run_tile(p, inputs, buffers, row, at_most(p->rows - row, rows), column, length);
    }
  }
}

// Short rows go through a tile if that saves calls and takes at most two copies.
INLINE bool has_long_rows(const plane *p, size_t inputs) {
  const patch *y = &p->operands[inputs];
  const bool contiguous = y->stride == 1 && (inputs == 1 ? p->operands[0].stride == 1
                                                         : (size_t)p->operands[0].stride <= 1 &&
                                                               (size_t)p->operands[1].stride <= 1);
  const bool tile_is_cheap = p->rows > 1 && (inputs == 1 || y->row_stride == (ptrdiff_t)p->length);
  return contiguous && p->length >= p->block &&
         (!tile_is_cheap || p->length * p->input_width >= LONG_ROW_BYTES);
}

// Where both sides are strided, a tile would double the loads and stores, and keep them from
// overlapping with the arithmetic. Where one is contiguous it needs one copy, and is the quicker.
INLINE bool takes_strided_rows(const plane *p, patch x, patch y, size_t length) {
  return p->run.is_unary && p->run.unary->strided && x.stride != 1 && y.stride != 1 &&
         length >= 4 * p->block;
}

// Returns how many columns it has done: a multiple of four vectors, and maybe none.
INLINE size_t run_strided_rows(const plane *p) {
  if (!takes_strided_rows(p, p->operands[0], p->operands[1], p->length)) {
    return 0;
  }
  const size_t columns = p->length & -(4 * p->block);
  for (size_t row = 0; row < p->rows; row++) {
    const patch x = patch_at(p, 1, 0, row, 0);
    const patch y = patch_at(p, 1, 1, row, 0);
    p->run.unary->strided((const float *)x.data, x.stride, (float *)y.data, y.stride, columns);
  }
  return columns;
}

// Turns the innermost loop round if it goes down every operand, so that reversed tensors are
// contiguous.
INLINE void turn_forwards(loop_nest *nest, size_t inputs) {
  loop *inner = &nest->around[0];
  bool falls = true;
  for (size_t i = 0; i <= inputs; i++) {
    falls &= inner->stride[i] <= 0;
  }
  for (size_t i = 0; falls && i <= inputs; i++) {
    nest->offset[i] += (ptrdiff_t)(inner->count - 1) * inner->stride[i];
    inner->stride[i] = -inner->stride[i];
  }
}

INLINE void map_nest(const ulpb_call *call, kernel_loops run, size_t inputs) {
  loop_nest nest;
  if (!nest_open(&nest, call, NO_AXIS, inputs, 1)) {
    return;
  }
  if (nest.depth > 2 && nest.around[0].count * nest.around[1].count < SMALL_PLANE) {
    nest_put_longest_first(&nest);
  }
  turn_forwards(&nest, inputs);
  plane p;
  set_block(&p, call, run);
  p.length = nest.around[0].count;
  p.rows = nest.depth > 1 ? nest.around[1].count : 1;
  nest.around[1].count = 1; // which nest_next then passes over
  do {
    for (size_t i = 0; i <= inputs; i++) {
      p.operands[i] = (patch){
          .data = element_of(i < inputs ? call->inputs[i] : call->outputs[0], nest.offset[i]),
          .stride = nest.around[0].stride[i],
          .row_stride = nest.depth > 1 ? nest.around[1].stride[i] : 0};
    }
    if (has_long_rows(&p, inputs)) {
      run_long_rows(&p, inputs);
    } else {
      run_tiles(&p, inputs, inputs == 1 ? run_strided_rows(&p) : 0);
    }
  } while (nest_next(&nest));
}

static __attribute__((noinline)) void map_one_input(const ulpb_call *call, kernel_loops run) {
  map_nest(call, run, 1);
}
static __attribute__((noinline)) void map_two_inputs(const ulpb_call *call, kernel_loops run) {
  map_nest(call, run, 2);
}
