// Which generated problems `verify` tries.
#pragma once

#include "harness/problems/problem.h"

// Emulators are some hundred times slower, so by default they take only the core problems.
typedef enum { DEPTH_CORE, DEPTH_NATIVE, DEPTH_THOROUGH } depth;

typedef struct {
  struct problem problem;
  depth least;        // the least depth that includes it
  bool is_huge;       // it is left to kernels that run on this very machine
  bool tries_tail;    // it is the plain row of its length
  size_t turn;        // from 1: its place among those that a row's sites may share out; or 0
  char *drawn_params; // which `problem` borrows; or NULL
} planned;

typedef struct {
  depth most;
  size_t one_in; // of the problems of each kind, one in so many is kept
  enum { ALL_LARGE, FEW_LARGE, NO_LARGE } large; // which of the large tensors are kept
  bool ignores_alignment;
} plan_scope;

// Each returns an array of `planned`, simplest first. `base` gives the operation, types and seed.
GArray *plan_generated(const struct problem *base, plan_scope scope);

// Every pattern on the shape and axis of `base`, and that shape on threads.
GArray *plan_for_shape(const struct problem *base);
