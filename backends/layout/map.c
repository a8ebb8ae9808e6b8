// Shares an elementwise call among threads, and takes the short cuts for dense and tiny tensors.
#include "backends/layout/map.h"

#include "backends/layout/map_nest.h"
#include "backends/layout/split.h"
#if I_HAS_FLOATS
#include "backends/layout/subnormals.h"
#endif

enum { FEW_WORDS = 128 }; // up to which a call needs no tile

// The number of elements if all three tensors are dense, and otherwise 0.
INLINE size_t dense_count(const ulpb_tensor *a, const ulpb_tensor *b, const ulpb_tensor *y) {
  size_t count = 1;
  for (uint32_t dimension = y->rank; dimension-- > 0; count *= y->shape[dimension]) {
    const ptrdiff_t dense = (ptrdiff_t)count;
    if ((a->stride[dimension] != dense || b->stride[dimension] != dense ||
         y->stride[dimension] != dense) &&
        y->shape[dimension] != 1) {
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
  if (length * rows == 0 || length * rows > most ||
      takes_strided_rows(p, patch_of(call->inputs[0]), patch_of(y), length)) {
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
  const kernel_loops run = *(const kernel_loops *)context;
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
               (part_job){.run = map_part, .context = &(kernel_loops){.blocks = run}});
}

#if I_HAS_FLOATS
static void map_part_flushing(const void *context, const ulpb_call *call) {
  const uint32_t before = flush_begin(true);
  map_part(context, call);
  flush_end(before);
}

void map_unary(const ulpb_call *call, const unary_loops *run, bool may_flush) {
  const bool flushes = may_flush && is_worth_flushing(element_count(call->outputs[0]));
  run_in_parts(call, NO_AXIS,
               (part_job){.run = flushes ? map_part_flushing : map_part,
                          .context = &(kernel_loops){.is_unary = true, .unary = run}});
}
#endif
