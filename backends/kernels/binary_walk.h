// Presents two broadcast inputs and an output, of any layout, to a kernel as whole vectors.
//
// A block is the elements of one output vector. Long dense rows are used where they lie. Short or
// strided ones are packed, several to a tile.
#pragma once

#include "backends/kernels/split.h"
#include "backends/simd/integers.h"

#ifndef BINARY_USES_THREADS
#define BINARY_USES_THREADS true
#endif

// Steps are in bytes per block, and 0 for an input that repeats. `y` may be `a` or `b`.
typedef void block_loop(const char *a, size_t a_step, const char *b, size_t b_step, char *y,
                        size_t blocks);

enum {
  TILE_ELEMENTS = 1024,
  MOST_BLOCK_BYTES = 4 * N_MAX_BYTES, // of an input: a comparison narrows it fourfold
  LONG_ROW_BYTES = 256,               // a shorter row costs less to pack than to call the loop for
  SMALL_PLANE = 48, // fewer elements cost less to gather from along the longest loop
  OUTPUT = 2,
};

typedef struct {
  _Alignas(128) char bytes[TILE_ELEMENTS * sizeof(float) + MOST_BLOCK_BYTES];
} tile_buffer;

typedef struct {
  block_loop *run;
  size_t input_width, output_width;
  size_t block, log2_block;
  loop along, across; // a row, and from one row to the next
} binary_plane;

// May write up to a vector more.
INLINE void repeat_element(size_t width, char *to, const char *element, size_t count) {
  uint32_t bits = 0;
  __builtin_memcpy(&bits, element, width);
  size_t at = 0;
  do {
    n_store(to + at, n_set(width, bits));
    at += n_bytes();
  } while (at < count * width);
}

static inline void repeat_any(size_t width, char *to, const char *element, size_t count) {
  if (width == 4) {
    repeat_element(4, to, element, count);
  } else if (width == 2) {
    repeat_element(2, to, element, count);
  } else {
    repeat_element(1, to, element, count);
  }
}

// Rows of elements. Steps are in elements.
typedef struct {
  char *data;
  ptrdiff_t step, row_step;
} patch;

// Copies each row as pieces of a constant size. The last piece may overlap the one before.
INLINE void copy_pieces(size_t piece, size_t width, patch to, patch from, size_t bytes,
                        size_t rows) {
  for (; rows > 0; rows--) {
    for (size_t at = 0; at + piece < bytes; at += piece) {
      __builtin_memcpy(to.data + at, from.data + at, piece);
    }
    __builtin_memcpy(to.data + bytes - piece, from.data + bytes - piece, piece);
    to.data += to.row_step * (ptrdiff_t)width;
    from.data += from.row_step * (ptrdiff_t)width;
  }
}

INLINE void copy_elements(size_t width, patch to, patch from, size_t length, size_t rows) {
  for (; rows > 0; rows--) {
    if (from.step == 0) {
      repeat_element(width, to.data, from.data, length);
    } else {
#pragma GCC unroll 4
      for (size_t i = 0; i < length; i++) {
        __builtin_memcpy(to.data + (ptrdiff_t)(i * width) * to.step,
                         from.data + (ptrdiff_t)(i * width) * from.step, width);
      }
    }
    to.data += to.row_step * (ptrdiff_t)width;
    from.data += from.row_step * (ptrdiff_t)width;
  }
}

// If `from` has a step of 0, `to` must be a tile_buffer.
static void copy_patch(size_t width, const patch *to, const patch *from, size_t length,
                       size_t rows) {
  const size_t dense_bytes = to->step == 1 && from->step == 1 ? length * width : 0;
  if (dense_bytes >= 16) {
    copy_pieces(16, width, *to, *from, dense_bytes, rows);
  } else if (dense_bytes >= 8) {
    copy_pieces(8, width, *to, *from, dense_bytes, rows);
  } else if (width == 4) {
    copy_elements(4, *to, *from, length, rows);
  } else if (width == 2) {
    copy_elements(2, *to, *from, length, rows);
  } else {
    copy_elements(1, *to, *from, length, rows);
  }
}

// At least a block of dense outputs, from inputs with steps of 1 or 0. A tail is the last whole
// block, computed first because the others may overwrite its inputs.
INLINE void run_row(const binary_plane *plane, const char *a, size_t a_step, const char *b,
                    size_t b_step, char *y, size_t length) {
  _Alignas(128) char tail[N_MAX_BYTES];
  const bool has_tail = length & (plane->block - 1);
  const size_t last = length - plane->block;
  a_step *= plane->input_width;
  b_step *= plane->input_width;
  if (has_tail) {
    plane->run(a + last * a_step, 0, b + last * b_step, 0, tail, 1);
  }
  plane->run(a, a_step * plane->block, b, b_step * plane->block, y, length >> plane->log2_block);
  if (has_tail) {
    n_store(y + last * plane->output_width, n_load(tail));
  }
}

INLINE patch patch_at(const binary_plane *plane, char *const origin[], size_t operand, size_t row,
                      size_t column) {
  const size_t width = operand == OUTPUT ? plane->output_width : plane->input_width;
  const ptrdiff_t step = plane->along.step[operand];
  const ptrdiff_t row_step = plane->across.step[operand];
  const ptrdiff_t offset = (ptrdiff_t)row * row_step + (ptrdiff_t)column * step;
  return (patch){origin[operand] + offset * (ptrdiff_t)width, step, row_step};
}

static void run_long_rows(const binary_plane *plane, char *const origin[]) {
  _Alignas(128) char repeated[OUTPUT][MOST_BLOCK_BYTES];
  for (size_t row = 0; row < plane->across.count; row++) {
    patch input[OUTPUT];
    for (size_t i = 0; i < OUTPUT; i++) {
      input[i] = patch_at(plane, origin, i, row, 0);
      if (input[i].step == 0) {
        repeat_any(plane->input_width, repeated[i], input[i].data, plane->block);
        input[i].data = repeated[i];
      }
    }
    run_row(plane, input[0].data, (size_t)input[0].step, input[1].data, (size_t)input[1].step,
            patch_at(plane, origin, OUTPUT, row, 0).data, plane->along.count);
  }
}

INLINE bool can_use_directly(const binary_plane *plane, patch part, size_t length, size_t rows) {
  return part.step == 1 && (rows == 1 || part.row_step == (ptrdiff_t)length) &&
         length * rows >= plane->block;
}

// Less than a block is padded with its first element.
INLINE void run_tile(const binary_plane *plane, char *const origin[], tile_buffer buffers[],
                     size_t row, size_t rows, size_t column, size_t length) {
  const size_t count = length * rows < plane->block ? plane->block : length * rows;
  patch part[OUTPUT + 1];
  for (size_t i = 0; i <= OUTPUT; i++) {
    const patch source = patch_at(plane, origin, i, row, column);
    if (can_use_directly(plane, source, length, rows)) {
      part[i] = source;
      continue;
    }
    part[i] = (patch){buffers[i].bytes, 1, (ptrdiff_t)length};
    const bool is_packed_already = row > 0 && source.row_step == 0;
    if (i != OUTPUT && !is_packed_already) {
      repeat_any(plane->input_width, part[i].data, source.data, plane->block);
      copy_patch(plane->input_width, &part[i], &source, length, rows);
    }
  }
  run_row(plane, part[0].data, 1, part[1].data, 1, part[OUTPUT].data, count);
  const patch target = patch_at(plane, origin, OUTPUT, row, column);
  if (target.data != part[OUTPUT].data) {
    copy_patch(plane->output_width, &target, &part[OUTPUT], length, rows);
  }
}

static void run_tiles(const binary_plane *plane, char *const origin[]) {
  tile_buffer buffers[OUTPUT + 1];
  for (size_t column = 0; column < plane->along.count; column += TILE_ELEMENTS) {
    const size_t length = at_most(plane->along.count - column, TILE_ELEMENTS);
    // A power of two, so that most tiles are whole blocks.
    size_t rows = 1;
    while (rows < plane->across.count && 2 * rows * length <= TILE_ELEMENTS) {
      rows *= 2;
    }
    for (size_t row = 0; row < plane->across.count; row += rows) {
      run_tile(plane, origin, buffers, row, at_most(plane->across.count - row, rows), column,
               length);
    }
  }
}

static inline bool has_long_rows(const binary_plane *plane) {
  const loop *along = &plane->along;
  const bool rows_adjoin =
      plane->across.count > 1 && plane->across.step[OUTPUT] == (ptrdiff_t)along->count;
  return along->step[OUTPUT] == 1 && (size_t)along->step[0] <= 1 && (size_t)along->step[1] <= 1 &&
         along->count >= plane->block &&
         (!rows_adjoin || along->count * plane->input_width >= LONG_ROW_BYTES);
}

static void binary_walk(const ulpb_call *call, kernel_function *kernel, block_loop *run) {
  nest loops;
  if ((BINARY_USES_THREADS && split_across_threads(call, NO_AXIS, kernel)) ||
      !nest_open(&loops, call, NO_AXIS, 2, 1)) {
    return;
  }
  if (loops.depth > 2 && loops.around[0].count * loops.around[1].count < SMALL_PLANE) {
    nest_put_longest_first(&loops);
  }
  binary_plane plane = {.run = run,
                        .input_width = type_bytes(call->inputs[0]->type),
                        .output_width = type_bytes(call->outputs[0]->type),
                        .along = loops.around[0],
                        .across = {.count = 1}};
  plane.block = n_bytes() >> __builtin_ctz((unsigned)plane.output_width);
  plane.log2_block = (size_t)__builtin_ctz((unsigned)plane.block);
  if (loops.depth > 1) {
    plane.across = loops.around[1];
    loops.around[1].count = 1;
  }
  do {
    char *const origin[] = {element_of(call->inputs[0], loops.offset[0]),
                            element_of(call->inputs[1], loops.offset[1]),
                            element_of(call->outputs[0], loops.offset[OUTPUT])};
    (has_long_rows(&plane) ? run_long_rows : run_tiles)(&plane, origin);
  } while (nest_next(&loops));
}

// Both take a statement that computes the block at `y` from those at `a` and `b`.
#define DEFINE_BLOCK_LOOP(name, statement)                                                         \
  static void name(const char *first, size_t a_step, const char *second, size_t b_step, char *to,  \
                   size_t blocks) {                                                                \
    for (; blocks > 0; blocks--, first += a_step, second += b_step, to += n_bytes()) {             \
      const void *a = first;                                                                       \
      const void *b = second;                                                                      \
      void *y = to;                                                                                \
      statement;                                                                                   \
    }                                                                                              \
  }

#define DEFINE_BINARY(name, statement)                                                             \
  DEFINE_BLOCK_LOOP(name##_blocks, statement)                                                      \
  void name(const ulpb_call *call) { binary_walk(call, name, name##_blocks); }
