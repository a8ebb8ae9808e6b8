// Which generated problems `verify` tries.
#pragma once

#include "harness/problems/problem.h"

// Emulators are some hundred times slower, so by default they take only the core problems.
typedef enum { DEPTH_CORE, DEPTH_NATIVE, DEPTH_THOROUGH } depth;

typedef struct {
  problem what;
  depth least;        // the least depth that includes it
  char *drawn_params; // which `what` borrows; or NULL
} planned;

// Each returns an array of `planned`, simplest first. `base` gives the operation, types and seed.
// Of the problems of each kind, one in `one_in` is kept.
GArray *plan_generated(const problem *base, depth most, size_t one_in);

// Every pattern on the shape and axis of `base`.
GArray *plan_for_shape(const problem *base);
