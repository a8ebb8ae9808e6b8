// The named sets of shapes and inputs that `bench` times.
#pragma once

#include "reference/shape.h"

typedef struct {
  const char *extents;
  int axis_from_last;
} suite_shape;

typedef struct {
  const char *name;
  size_t patterns;           // how many of TIMING_PATTERNS each shape is timed on
  const suite_shape *shapes; // ends with an entry that has no extents
} suite;

// "quick" for NULL. Dies on an unknown name.
const suite *suite_named(const char *name);
