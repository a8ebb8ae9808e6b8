// Which of the problems that `verify` tries go into a batch of limited size.
#pragma once

#include "harness/problems/problem.h"
#include "harness/tensors/dtype.h"

typedef struct {
  size_t most_bytes; // of the file
  tensor_format format;
  int axis;        // of every problem; negative counts from the end
  bool broadcasts; // inputs may have different shapes, where the operation lets them
} batch_scope;

// Each returns an array of `problem`, simplest first. All have the parameters of `base`, and none
// is empty. They have one rank too, but for those that broadcast or are causal.
GArray *batch_plan(const struct problem *base, batch_scope scope);

// Every pattern on each of `shaped`, an array of `problem`, or as many as fit. *left_out counts the
// others. Fails if a shape would get none.
GArray *batch_plan_for_shapes(const GArray *shaped, batch_scope scope, size_t *left_out,
                              GError **error);
