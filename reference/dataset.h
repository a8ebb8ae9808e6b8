// One problem's inputs and their truth, computed once for every kernel.
//
// Elements are kept line by line: in C order, but with the axis moved last.
#pragma once

#include "reference/operation.h"
#include "reference/shape.h"

typedef struct {
  operand role;
  const element_type *type;
  shape extents; // of the problem's rank; 1 where it is per line or broadcast
  size_t count;
  void *elements;
  bool is_borrowed;
  double *decoded; // one line
} dataset_input;

typedef struct {
  const operation *op;
  type_pair types;
  parameters params;
  shape extents;
  size_t axis; // the last, if the operation is elementwise
  size_t lines, length;
  size_t causal_rows; // of one matrix, if the operation is causal; else 1
  size_t first_row;   // which of them the first line is
  size_t input_count; // with those that the parameters add
  dataset_input input[MAX_INPUTS];

  // NULL until dataset_estimate. For f64, the truth is `residual` ULP past the estimate.
  double *estimate[MAX_OUTPUTS];
  float *residual[MAX_OUTPUTS];

  size_t decoded_start; // which element the decoded lines begin at, or SIZE_MAX
  GHashTable *memos;
} dataset;

// `params` may be NULL. Bit d of broadcast[i] gives input i an extent of 1 in dimension d, if its
// role lets it; `broadcast` may be NULL.
dataset *dataset_new(const operation *op, type_pair types, const parameters *params,
                     const shape *extents, size_t axis, const uint8_t *broadcast);
void dataset_free(dataset *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dataset, dataset_free)

// Uses `elements`, which must outlive the dataset, as an input. Nothing may then write to it.
void dataset_borrow_input(dataset *data, size_t input, const void *elements);

static inline const element_type *dataset_output_type(const dataset *data, size_t output) {
  return operation_output_type(data->op, data->types, output);
}

shape dataset_output_shape(const dataset *data, size_t output);
size_t dataset_output_count(const dataset *data, size_t output);
size_t dataset_output_bytes(const dataset *data, size_t output);

// The bytes that one call reads and writes.
size_t dataset_bytes_moved(const dataset *data);

// Fills the inputs from number `given` on: by the operation's rule, their own patterns or `source`,
// which may be NULL for the plainest. A seed of 0 derives the usual values.
void dataset_generate(dataset *data, size_t given, const pattern *source, uint64_t seed);

// Puts NaN, infinities and huge values where a causal operation must not look.
void dataset_spoil_dropped(dataset *data, uint64_t seed);

// Computes the truth. Call it again after changing an input.
void dataset_estimate(dataset *data);

// The length of the longest line that dataset_line gives.
size_t dataset_longest_line(const dataset *data);

// Where a line of the problem starts in an input, however that is broadcast.
size_t dataset_input_line_start(const dataset *data, const dataset_input *input, size_t index);

// How many elements at a line's end a causal operation leaves out.
size_t dataset_dropped(const dataset *data, size_t line_index);

// The line that starts at element `start`; for an elementwise operation, a run of limited length.
// Valid until the next call.
line dataset_line(dataset *data, size_t start);

// The start of the line that holds an element of an output.
size_t dataset_line_start(const dataset *data, size_t output, size_t index);

// Points `estimates` at that line's place in each output.
void dataset_line_estimates(const dataset *data, size_t start, double *estimates[]);

void dataset_exact(dataset *data, size_t output, size_t index, mpfr_t result);
