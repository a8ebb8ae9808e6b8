// Draws what a plan leaves to chance, and keeps the problems that its depth and sample take.
#pragma once

#include "harness/verify/plan.h"
#include "reference/random.h"

typedef struct {
  const problem *base;
  depth most;
  size_t one_in;
  random_source random;
  GArray *problems;
} planner;

// The arguments are as for plan_generated.
planner planner_new(const problem *base, depth most, size_t one_in);

const pattern *any_pattern(planner *p);

// Mostly hard against the guard page after the tensor, where a tail goes wrong.
placement any_placement(planner *p);

// Up to about 3000 elements, with one long dimension anywhere.
shape any_shape(planner *p);

layout any_layout(planner *p, const shape *extents);

// Draws the same numbers at any depth, so that a deeper plan only adds to a shallower one. A varied
// problem may also have optional parameters and broadcast inputs.
void add_problem(planner *p, depth least, shape extents, size_t axis, const pattern *source,
                 placement where, bool varied);
