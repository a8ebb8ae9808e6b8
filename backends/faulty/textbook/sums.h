// The orders in which a kernel adds floats, right and wrong.
#pragma once

#include "backends/faulty/textbook/variants.h"

static inline float sum_in_lanes(const float *terms, size_t count, bool clobbers) {
  float lanes[LANES] = {0};
  for (size_t i = 0; i < count; i++) {
    lanes[i % LANES] += terms[i];
  }
  // A tail-agnostic addition may leave anything in the lanes past its last.
  float sum = 0;
  for (size_t lane = 0; lane < LANES; lane++) {
    sum += clobbers && count > LANES && count % LANES && lane >= count % LANES ? 0 : lanes[lane];
  }
  return sum;
}

static inline float running_total(const float *terms, size_t count) {
  float sum = 0;
  for (size_t i = 0; i < count; i++) {
    sum += terms[i];
  }
  return sum;
}
