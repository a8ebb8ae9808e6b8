// The row driver, for every operation that reduces each line and then emits it. The operation gives
// those two steps for a batch; the driver brings it the lines of any layout. batch.h has the words.
#pragma once

#include "backends/layout/batch.h"
#include "backends/layout/split.h"

typedef struct {
  // Leaves its results in b->state, and goes through the lines by run_pass. If `earlier` is not
  // NULL, it also emits that batch, which has the same size and state.
  void (*reduce)(batch *b, const batch *earlier);
  pass_function *emit;
} row_steps;

#define ROW_STEPS(name) {.reduce = name##_reduce, .emit = name##_emit}

// Short f32 lines that lie close together, in slabs of `length` by `width`, and numbered in that
// order. A slab of width 1 is a row.
typedef struct {
  const float *x;
  float *y;
  size_t slabs, length, width;
  ptrdiff_t x_stride, y_stride; // along the lines; but for rows, from one to the next
} packed_batch;

typedef struct {
  size_t inputs; // 1 or 2, of the output's shape and type
  row_steps rows;
  row_steps columns;      // f32 only
  row_steps strided_rows; // optional, for one f32 input. With it, every layout is taken as it lies

  bool keeps_values;    // `reduce` writes b->kept, and `emit` reads that and not x
  bool emits_earlier;   // rows.reduce takes an earlier batch
  bool looks_ahead;     // it also scans the next batch, which beats packing from 8 vectors on
  bool large_batches;   // of rows, for an operation that keeps nothing and is slow to finish one
  bool streams;         // rows.emit writes past the caches
  bool resumes_columns; // a strip can go on from where the one above it stopped
  float neutral;        // if so, an element that changes no reduction
  size_t share_grain;   // the length of a thread's share is a multiple of this power of two

  // Optional short cuts that do both steps.
  void (*lone_row)(const float *x, float *y, size_t length);
  void (*packed_rows)(const packed_batch *b, guess_record *guesses);
  void (*packed_columns)(const packed_batch *b, guess_record *guesses);
} row_operation;

// `count` lines of `length` elements.
typedef struct {
  grid x, x2, y;
  size_t length, count;
  const ulpb_call *call; // for its threads, scratch and plan
} panel;

void run_panel(const row_operation *op, const panel *p) PER_ISA(run_panel);

// Runs on the tensors as they lie, which must not be blocked. Returns false, having done nothing,
// if the operation has no steps for their layout. Where the output cannot hold b->kept, being
// narrow or streamed, the scratch must have room for a line of floats.
bool run_rows(const row_operation *op, const ulpb_call *call) PER_ISA(run_rows);

static inline size_t axis_length(const ulpb_call *call) {
  return call->inputs[0]->rank ? call->inputs[0]->shape[call->axis] : 1;
}

static inline size_t line_count(const ulpb_call *call) {
  return axis_length(call) ? element_count(call->inputs[0]) / axis_length(call) : 0;
}

static inline bool has_contiguous_lines(const ulpb_call *call) {
  bool contiguous = call->outputs[0]->stride[call->axis] == 1;
  for (size_t i = 0; i < call->input_count; i++) {
    contiguous &= call->inputs[i]->stride[call->axis] == 1;
  }
  return contiguous;
}

// Shorter rows have too much tail to convert on the way, and are better staged in bulk.
enum { LEAST_CONVERTED_ROW = 96 };
