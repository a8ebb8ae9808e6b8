// Tests a suspected fault against all that a kernel gave for a line.
#pragma once

#include "reference/operation.h"

typedef struct {
  const line *in;
  const double *truth;
  size_t index; // of the element whose error is to be explained
} wrong_line;

// Whether the kernel's results are `predicted`, but for ordinary rounding.
bool is_reproduced(const wrong_line *seen, const double *predicted);

// Whether each of `count` results is its true value rounded toward 0, in a type narrower than f32.
bool is_truncated(const wrong_line *seen, size_t count);

#define TRUNCATION_CAUSE "the result is truncated to its type, not rounded to nearest"
