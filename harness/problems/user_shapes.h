// The shapes that a user gives, and how they fit an operation.
#pragma once

#include "harness/options.h"
#include "harness/problems/problem.h"

// One shape per input, or one for all.
typedef struct {
  size_t count;
  shape extents[MAX_INPUTS];
  int axis; // G_MININT if it has none of its own
} user_shape;

// Those of --shape and --shapes, as an array of user_shape. Dies on a wrong one.
GArray *user_shapes_read(const options *given);

// Sets the problem's extents, axis and broadcasts. Returns NULL, or a new message.
char *user_shape_apply(const options *given, problem *what, const parameters *params,
                       const user_shape *shapes);
