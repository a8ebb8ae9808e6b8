// Long contiguous rows are used where they lie. Short or strided ones are copied into a tile.
#include "backends/layout/map.h"

#include "backends/layout/split.h"
#if I_HAS_FLOATS
#include "backends/layout/subnormals.h"
#endif

enum {
  TILE_ELEMENTS = 1024,               // or half as many doubles
  MOST_BLOCK_BYTES = 4 * N_MAX_BYTES, // of an input: a comparison narrows it fourfold
  LONG_ROW_BYTES = 256,               // a shorter row costs less to copy than to call the loop for
  SMALL_PLANE = 48, // fewer elements cost less to gather from along the longest loop
  FEW_WORDS = 128,  // up to which a call needs no tile
  MOST_OPERANDS = 3,
};

typedef struct {
  _Alignas(128) char bytes[TILE_ELEMENTS * sizeof(float) + MOST_BLOCK_BYTES];
} tile_buffer;

// Rows of elements. Strides are in elements.
typedef struct {
  char *data;
  ptrdiff_t stride, row_stride;
} patch;

typedef struct {
  bool takes_tails;
  union {
    block_loop *blocks;
    element_loop *elements; // if it takes tails
  };
} kernel_loop;

// The two innermost loops of a call.
typedef struct {
  kernel_loop run;
  size_t input_width, output_width; // in bytes
  size_t block, log2_block;         // in elements
  size_t length, rows;
  patch operands[MOST_OPERANDS]; // the inputs, then the output
} plane;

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

// A double is repeated as its low half, which serves for padding.
static inline void repeat_any(size_t width, char *to, const char *element, size_t count) {
  if (width >= 4) {
    repeat_element(4, to, element, count * (width / 4));
  } else if (width == 2) {
    repeat_element(2, to, element, count);
  } else {
    repeat_element(1, to, element, count);
  }
}

// Copies each row as pieces of a constant size. The last piece may overlap the one before.
INLINE void copy_pieces(size_t piece, size_t width, patch to, patch from, size_t bytes,
                        size_t rows) {
  for (; rows > 0; rows--) {
    for (size_t at = 0; at + piece < bytes; at += piece) {
      __builtin_memcpy(to.data + at, from.data + at, piece);
    }
    __builtin_memcpy(to.data + bytes - piece, from.data + bytes - piece, piece);
    to.data += to.row_stride * (ptrdiff_t)width;
    from.data += from.row_stride * (ptrdiff_t)width;
  }
}

// Without the alignment, Hexagon would copy a byte at a time.
INLINE void copy_element(size_t width, char *to, const char *from) {
  if (width == 4) {
    __builtin_memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), 4);
  } else {
    __builtin_memcpy(to, from, width);
  }
}

INLINE void copy_elements(size_t width, patch to, patch from, size_t length, size_t rows) {
  for (; rows > 0; rows--) {
    if (from.stride == 0 && width <= 4) {
      repeat_element(width, to.data, from.data, length);
    } else {
#pragma GCC unroll 4
      for (size_t i = 0; i < length; i++) {
        copy_element(width, to.data + (ptrdiff_t)(i * width) * to.stride,
                     from.data + (ptrdiff_t)(i * width) * from.stride);
      }
    }
    to.data += to.row_stride * (ptrdiff_t)width;
    from.data += from.row_stride * (ptrdiff_t)width;
  }
}

// If `from` has a stride of 0, `to` must be a tile_buffer.
static void copy_patch(size_t width, const patch *to, const patch *from, size_t length,
                       size_t rows) {
  const size_t dense_bytes = to->stride == 1 && from->stride == 1 ? length * width : 0;
  if (dense_bytes >= 16) {
    copy_pieces(16, width, *to, *from, dense_bytes, rows);
  } else if (dense_bytes >= 8) {
    copy_pieces(8, width, *to, *from, dense_bytes, rows);
  } else if (width == 4) {
    copy_elements(4, *to, *from, length, rows);
  } else if (width == 2) {
    copy_elements(2, *to, *from, length, rows);
  } else if (width == 1) {
    copy_elements(1, *to, *from, length, rows);
  } else {
    copy_elements(8, *to, *from, length, rows);
  }
}

#ifdef __aarch64__ // where gathers and scatters move words faster than a copy of each
INLINE void move_vector(bool inward, float *tile, float *outside, ptrdiff_t stride, size_t count) {
  if (inward) {
    v_store(tile, v_gather(outside, stride, count, 0));
  } else {
    v_scatter(outside, stride, count, v_load(tile));
  }
}

INLINE void move_words(bool inward, float *tile, patch outside, size_t length, size_t rows) {
  for (size_t row = 0; row < rows; row++, tile += length) {
    float *words = (float *)outside.data + (ptrdiff_t)row * outside.row_stride;
    size_t at = 0;
#pragma GCC unroll 2
    for (; at + v_lanes() <= length;
         at += v_lanes(), words += (ptrdiff_t)v_lanes() * outside.stride) {
      move_vector(inward, tile + at, words, outside.stride, v_lanes());
    }
    if (at < length) {
      move_vector(inward, tile + at, words, outside.stride, length - at);
    }
  }
}
#endif

// Into a tile_buffer, if `inward`, or out of one.
INLINE void move_patch(bool inward, size_t width, const patch *tile, const patch *outside,
                       size_t length, size_t rows) {
#ifdef __aarch64__
  if (v_lanes() > 1 && width == sizeof(float) && magnitude(outside->stride) > 1 &&
      length >= v_lanes() / 2) {
    move_words(inward, (float *)tile->data, *outside, length, rows);
    return;
  }
#endif
  copy_patch(width, inward ? tile : outside, inward ? outside : tile, length, rows);
}

// At least a block of contiguous outputs, from inputs with strides of 1 or 0. A tail is done as the
// row's last whole block, and first, because the other blocks may overwrite its inputs.
INLINE void run_row(const plane *p, patch a, patch b, char *y, size_t length) {
  if (p->run.takes_tails) {
    p->run.elements(a.data, y, length);
    return;
  }
  _Alignas(128) char tail[N_MAX_BYTES];
  const bool has_tail = length & (p->block - 1);
  const size_t last = length - p->block;
  const size_t a_bytes = (size_t)a.stride * p->input_width;
  const size_t b_bytes = (size_t)b.stride * p->input_width;
  if (has_tail) {
    p->run.blocks(a.data + last * a_bytes, 0, b.data + last * b_bytes, 0, tail, 1);
  }
  p->run.blocks(a.data, a_bytes * p->block, b.data, b_bytes * p->block, y, length >> p->log2_block);
  if (has_tail) {
    n_store(y + last * p->output_width, n_load(tail));
  }
}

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

INLINE void run_tiles(const plane *p, size_t inputs) {
  tile_buffer buffers[MOST_OPERANDS];
  const size_t most = p->input_width > sizeof(float) ? TILE_ELEMENTS / 2 : TILE_ELEMENTS;
  for (size_t column = 0; column < p->length; column += most) {
    const size_t length = at_most(p->length - column, most);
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

INLINE void set_block(plane *p, const ulpb_call *call, kernel_loop run) {
  p->run = run;
  p->input_width = type_bytes(call->inputs[0]->type);
  p->output_width = type_bytes(call->outputs[0]->type);
  p->block = n_bytes() < 8 && p->output_width == 8
                 ? 1
                 : n_bytes() >> __builtin_ctz((unsigned)p->output_width);
  p->log2_block = (size_t)__builtin_ctz((unsigned)p->block);
}

INLINE void map_nest(const ulpb_call *call, kernel_loop run, size_t inputs) {
  loop_nest nest;
  if (!nest_open(&nest, call, NO_AXIS, inputs, 1)) {
    return;
  }
  if (nest.depth > 2 && nest.around[0].count * nest.around[1].count < SMALL_PLANE) {
    nest_put_longest_first(&nest);
  }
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
      run_tiles(&p, inputs);
    }
  } while (nest_next(&nest));
}

static __attribute__((noinline)) void map_one_input(const ulpb_call *call, kernel_loop run) {
  map_nest(call, run, 1);
}
static __attribute__((noinline)) void map_two_inputs(const ulpb_call *call, kernel_loop run) {
  map_nest(call, run, 2);
}

// The number of elements if all three tensors are dense, and otherwise 0.
INLINE size_t dense_count(const ulpb_tensor *a, const ulpb_tensor *b, const ulpb_tensor *y) {
  size_t count = 1;
  for (uint32_t dimension = y->rank; dimension-- > 0; count *= y->shape[dimension]) {
    const ptrdiff_t dense = (ptrdiff_t)count;
    if (a->stride[dimension] != dense || b->stride[dimension] != dense ||
        y->stride[dimension] != dense) {
      return 0;
    }
  }
  return count;
}

// Less than a block of dense tensors. False, having done nothing, unless that is whole words.
INLINE bool run_few(const plane *p, const void *a, const void *b, void *y, size_t count) {
#if I_HAS_FLOATS
  const size_t bytes = count * p->output_width;
  if (count && p->input_width == p->output_width && bytes % sizeof(float) == 0) {
    _Alignas(64) float padded[2][V_MAX_LANES];
    v_store(padded[0], v_load_first(a, bytes / sizeof(float), 1));
    v_store(padded[1], v_load_first(b, bytes / sizeof(float), 1));
    run_row(p, (patch){.data = (char *)padded[0]}, (patch){.data = (char *)padded[1]},
            (char *)padded[0], p->block);
    v_store_first(y, bytes / sizeof(float), v_load(padded[0]));
    return true;
  }
#endif
  (void)p, (void)a, (void)b, (void)y, (void)count;
  return false;
}

// A tensor of rank 1 or 2 as rows.
INLINE patch patch_of(const ulpb_tensor *tensor) {
  return (patch){.data = tensor->data,
                 .stride = tensor->stride[tensor->rank - 1],
                 .row_stride = tensor->stride[0]};
}

INLINE void move_few_words(bool inward, char *packed, patch outside, size_t length, size_t rows) {
  for (; rows > 0; rows--, outside.data += outside.row_stride * 4) {
    char *element = outside.data;
#pragma GCC unroll 4
    for (size_t i = 0; i < length; i++, packed += 4, element += outside.stride * 4) {
      copy_element(4, inward ? packed : element, inward ? element : packed);
    }
  }
}

// A few words in one or two dimensions, for which a nest and a tile would cost more than the
// kernel. False, having done nothing, for anything else.
INLINE bool run_few_strided(const plane *p, const ulpb_call *call) {
  const ulpb_tensor *y = call->outputs[0];
  if (y->rank < 1 || y->rank > 2 || p->input_width != 4 || p->output_width != 4) {
    return false;
  }
  const size_t length = y->shape[y->rank - 1];
  const size_t rows = y->rank == 2 ? y->shape[0] : 1;
  const size_t most = y->stride[y->rank - 1] == 1 ? FEW_WORDS / 4 : FEW_WORDS; // tiles copy runs
  if (length * rows == 0 || length * rows > most) {
    return false;
  }
  _Alignas(128) char packed[MOST_OPERANDS - 1][FEW_WORDS * 4 + N_MAX_BYTES];
  const size_t padded = (length * rows + p->block - 1) & -p->block;
  for (size_t i = 0; i < call->input_count; i++) {
    repeat_element(4, packed[i] + (padded - p->block) * 4, call->inputs[i]->data, 1);
    move_few_words(true, packed[i], patch_of(call->inputs[i]), length, rows);
  }
  run_row(p, (patch){.data = packed[0], .stride = 1},
          (patch){.data = packed[call->input_count - 1], .stride = 1}, packed[0], padded);
  move_few_words(false, packed[0], patch_of(y), length, rows);
  return true;
}

// Dense tensors need no nest, which would cost as much as a short row.
static void map_part(const void *context, const ulpb_call *call) {
  const kernel_loop run = *(const kernel_loop *)context;
  const ulpb_tensor *a = call->inputs[0];
  const ulpb_tensor *b = call->inputs[call->input_count - 1];
  const size_t count = dense_count(a, b, call->outputs[0]);
  plane p;
  set_block(&p, call, run);
  if (count >= p.block) {
    run_row(&p, (patch){.data = a->data, .stride = 1}, (patch){.data = b->data, .stride = 1},
            call->outputs[0]->data, count);
  } else if (!run_few(&p, a->data, b->data, call->outputs[0]->data, count) &&
             !run_few_strided(&p, call)) {
    (call->input_count == 1 ? map_one_input : map_two_inputs)(call, run);
  }
}

void map(const ulpb_call *call, block_loop *run) {
  run_in_parts(call, NO_AXIS,
               (part_job){.run = map_part, .context = &(kernel_loop){.blocks = run}});
}

#if I_HAS_FLOATS
static void map_part_flushing(const void *context, const ulpb_call *call) {
  const uint32_t before = flush_begin(true);
  map_part(context, call);
  flush_end(before);
}

void map_elements(const ulpb_call *call, element_loop *run, bool may_flush) {
  const bool flushes = may_flush && is_worth_flushing(element_count(call->outputs[0]));
  run_in_parts(call, NO_AXIS,
               (part_job){.run = flushes ? map_part_flushing : map_part,
                          .context = &(kernel_loop){.takes_tails = true, .elements = run}});
}
#endif
