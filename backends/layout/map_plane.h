// The two innermost loops of an elementwise call, and how one contiguous row of them reaches the
// kernel.
#pragma once

#include "backends/layout/map.h"
#include "backends/layout/patch.h"

enum {
  MOST_OPERANDS = 3,
  MOST_BLOCK_BYTES = 4 * N_MAX_BYTES, // of an input: a comparison narrows it fourfold
};

typedef struct {
  bool is_unary; // its loops then take tails too
  union {
    block_loop *blocks;
    const unary_loops *unary;
  };
} kernel_loops;

typedef struct {
  kernel_loops run;
  size_t input_width, output_width; // in bytes
  size_t block, log2_block;         // in elements
  size_t length, rows;
  patch operands[MOST_OPERANDS]; // the inputs, then the output
} plane;

INLINE void set_block(plane *p, const ulpb_call *call, kernel_loops run) {
  p->run = run;
  p->input_width = type_bytes(call->inputs[0]->type);
  p->output_width = type_bytes(call->outputs[0]->type);
  p->block = n_bytes() < 8 && p->output_width == 8
                 ? 1
                 : n_bytes() >> __builtin_ctz((unsigned)p->output_width);
  p->log2_block = (size_t)__builtin_ctz((unsigned)p->block);
}

// At least a block of contiguous outputs, from inputs with strides of 1 or 0. A tail is done as the
// row's last whole block, and first, because the other blocks may overwrite its inputs.
INLINE void run_row(const plane *p, patch a, patch b, char *y, size_t length) {
  if (p->run.is_unary) {
    p->run.unary->contiguous(a.data, y, length);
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
