// One problem's inputs and their truth, computed once for every kernel.
//
// Elements are kept line by line: in C order, but with the axis moved last.
#pragma once

#include <glib.h>

#include "reference/operation.h"
#include "reference/shape.h"

typedef struct {
  const operation *op;
  type_pair types;
  shape extents; // of the first input
  size_t axis;   // the last, if the operation is elementwise
  size_t lines, length;
  void *input[MAX_INPUTS];
  double *estimate[MAX_OUTPUTS]; // NULL until dataset_estimate

  double *decoded[MAX_INPUTS];
  size_t decoded_start; // which element decoded[0] begins at, or SIZE_MAX
  GHashTable *memos;
} dataset;

dataset *dataset_new(const operation *op, type_pair types, const shape *extents, size_t axis);
void dataset_free(dataset *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dataset, dataset_free)

shape dataset_shape_of(const dataset *data, const operand *which);
size_t dataset_count_of(const dataset *data, const operand *which);

// The bytes that one call reads and writes.
size_t dataset_bytes_moved(const dataset *data);

// Fills the first input.
void dataset_generate(dataset *data, const pattern *source, uint64_t seed);

// Fills the inputs from number `given` on. A seed of 0 picks the usual values.
void dataset_derive(dataset *data, size_t given, uint64_t seed);

// Computes the truth. Call it again after changing an input.
void dataset_estimate(dataset *data);

// The line that starts at element `start`; for an elementwise operation, a run of limited length.
// Valid until the next call.
line dataset_line(dataset *data, size_t start);

// Points `estimates` at each output's part for that line.
void dataset_line_estimates(const dataset *data, size_t start, double *estimates[]);

void dataset_exact(dataset *data, size_t output, size_t index, mpfr_t result);
