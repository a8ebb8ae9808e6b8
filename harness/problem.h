// A problem is one call of an operation: the inputs, and where they lie in memory.
#pragma once

#include "harness/io/npy.h"
#include "reference/dataset.h"

typedef struct {
  layout input, output;
  bool in_place;
  bool at_start; // tensors lie against the guard page before them, not the one after
  size_t gap;    // elements between a tensor and that page
} placement;

typedef struct {
  const operation *op;
  type_pair types;
  shape extents;
  size_t axis;
  placement where;

  // The first input comes from the first of these that is set.
  const tensor_file *file;
  const GArray *values; // of double, repeated line by line
  const pattern *source;
  uint64_t first_bits; // consecutive bit patterns

  uint64_t seed;
} problem;

// Its inputs, without the truth.
dataset *problem_inputs(const problem *which);

// Rounds the file's elements into an input.
void fill_from_file(dataset *data, size_t input, const tensor_file *file);

// One word that names the problem.
char *problem_text(const problem *which);

// A value exactly, as in C source: "0x1.8p+1", "-inf".
char *exact_text(double value);
