// The inputs at which a function of one value changes its behaviour: where it overflows,
// underflows, changes sign, jumps, stops being defined, levels off, or rounds to its input. They
// are found by bisection, so that no function needs a list.
#pragma once

#include "reference/operation.h"

typedef struct {
  GArray *inputs;     // of double, ascending; never empty
  value_range domain; // the part of it around ordinary inputs; a far end counts as infinite
} landmarks;

// Calls the operation's `estimate_long` some thousands of times.
landmarks *landmarks_new(const operation *op, const element_type *type);
