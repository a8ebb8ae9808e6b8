// Measures a run's errors in few operations, which holds where results and truth are plain numbers.
#pragma once

#include "reference/error_statistics.h"
#include "reference/sweep/fits.h"

typedef struct {
  size_t worst; // the result that is furthest from the truth
  double largest;
  bool is_plain;               // no element needs any of the judge's special rules
  error_statistics statistics; // if it is plain
} screening;

// Against `fit`, or if that is NULL, the run's estimates. With a fit, the figures hold only if it
// is plain.
screening screen_run(const stretch *whole, const polynomial *fit, const float *got);
