// Parts of a call, as calls of their own: for threads, and for the blocks of a blocked layout.
#pragma once

#include "backends/kernels/nest.h"

typedef void kernel_function(const ulpb_call *call);

enum {
  LEAST_SHARED_ELEMENTS = 16384, // fewer are done before a second thread has woken
  SPLIT_GRAIN = 16,              // keeps blocks whole, and threads off each other's cache lines
};

typedef struct {
  ulpb_call call;
  ulpb_tensor tensors[MAX_OPERANDS];
  const ulpb_tensor *operands[MAX_OPERANDS];
} part_call;

// Narrows every operand to `count` indices from `start` on. A part within one block is plain.
static inline void narrow_call(part_call *part, const ulpb_call *call, uint32_t dimension,
                               size_t start, size_t count) {
  part->call = *call;
  part->call.inputs = part->operands;
  part->call.outputs = part->operands + call->input_count;
  for (size_t i = 0; i < call->input_count + call->output_count; i++) {
    ulpb_tensor *tensor = &part->tensors[i];
    *tensor = *(i < call->input_count ? call->inputs[i] : call->outputs[i - call->input_count]);
    const size_t block = dimension == 1 && tensor->block ? tensor->block : 1;
    const size_t blocks = start >> __builtin_ctz((unsigned)block);
    const size_t within = start & (block - 1);
    tensor->data =
        element_of(tensor, (ptrdiff_t)blocks * tensor->stride[dimension] + (ptrdiff_t)within);
    tensor->shape[dimension] = count;
    if (block > 1 && within + count <= block) {
      tensor->stride[1] = 1;
      tensor->block = 0;
    }
    part->operands[i] = tensor;
  }
}

// A kernel that needs scratch asks for this much per thread, and notes it here.
static inline size_t *scratch_per_thread(const ulpb_call *call) { return call->state; }

static inline bool is_worth_sharing(const ulpb_call *call, size_t elements) {
  return call->threads > 1 && elements >= LEAST_SHARED_ELEMENTS;
}

// The size of each of `parts` pieces of `count`, a multiple of the power of two `grain`.
static inline size_t piece_size(size_t count, size_t parts, size_t grain) {
  return ((count + parts - 1) / parts + grain - 1) & -grain;
}

typedef struct {
  const ulpb_call *call;
  kernel_function *run;
  uint32_t dimension;
  size_t piece;
} split;

static inline void run_split_piece(void *context, size_t index) {
  const split *whole = context;
  const size_t start = index * whole->piece;
  part_call part;
  narrow_call(&part, whole->call, whole->dimension, start,
              at_most(whole->call->outputs[0]->shape[whole->dimension] - start, whole->piece));
  part.call.threads = 1;
  part.call.scratch = part.call.scratch
                          ? (char *)part.call.scratch + index * *scratch_per_thread(whole->call)
                          : NULL;
  whole->run(&part.call);
}

static inline bool split_now(const ulpb_call *call, uint32_t axis, kernel_function *run) {
  const ulpb_tensor *output = call->outputs[0];
  split best = {call, run, 0, 0};
  size_t best_rank = 0;
  for (uint32_t dimension = 0; dimension < output->rank; dimension++) {
    const size_t extent = output->shape[dimension];
    const bool fine =
        dimension != 1 ||
        !(call->inputs[0]->block | call->inputs[call->input_count - 1]->block | output->block);
    const size_t piece =
        piece_size(extent, call->threads, fine && output->stride[dimension] != 1 ? 1 : SPLIT_GRAIN);
    // By the share of the threads' time that is used, in eighths; the outer dimension wins a tie.
    const size_t rank =
        dimension == axis || piece >= extent ? 0 : 8 * extent / (piece * call->threads);
    if (rank > best_rank) {
      best = (split){call, run, dimension, piece};
      best_rank = rank;
    }
  }
  if (best_rank) {
    call->parallel_for(call, run_split_piece, &best,
                       (output->shape[best.dimension] + best.piece - 1) / best.piece);
  }
  return best_rank;
}

// Runs `run` on a part per thread, along some dimension other than `axis`. False if that is not
// worth it, and nothing was done.
static inline bool split_across_threads(const ulpb_call *call, uint32_t axis,
                                        kernel_function *run) {
  return call->threads > 1 && is_worth_sharing(call, element_count(call->inputs[0])) &&
         split_now(call, axis, run);
}

// For kernels that take dense tensors: only a part of the outermost long dimension is dense.
static inline bool split_rows_across_threads(const ulpb_call *call, kernel_function *run) {
  const ulpb_tensor *x = call->inputs[0];
  uint32_t dimension = 0;
  while (call->threads > 1 && dimension + 1 < x->rank && x->shape[dimension] == 1) {
    dimension++;
  }
  if (call->threads < 2 || dimension + 1 >= x->rank || !is_worth_sharing(call, element_count(x))) {
    return false;
  }
  split rows = {call, run, dimension, piece_size(x->shape[dimension], call->threads, 1)};
  call->parallel_for(call, run_split_piece, &rows,
                     (x->shape[dimension] + rows.piece - 1) / rows.piece);
  return true;
}
