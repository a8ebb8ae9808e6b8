// The fast variant, which has only long contiguous rows of its own. See contiguous.h for what must
// be defined; DEFAULT_DENSE takes the other rows.
#pragma once

#define STRIPS_ARE_F32 true
#define STRIPS_ARE_ROWS true
#define FIELDS FAST_VARIANT
#include "backends/ops/softmax/contiguous.h"

const row_operation UPPER_NAMED(F32) = {.inputs = 1,
                                        .rows = EXPANDED(ROW_STEPS, NAMED(f32_rows)),
                                        .keeps_values = !LOGARITHM,
                                        .large_batches = LOGARITHM,
                                        .emits_earlier = true,
                                        .share_grain = SHARE_GRAIN,
                                        .lone_row = lone_row};

void NAMED(dense)(const float *x, float *y, size_t rows, size_t length, float *scratch) {
  if (length < LEAST_FAST_ROW) {
    DEFAULT_DENSE(x, y, rows, length, scratch);
  } else {
    run_dense(x, y, rows, length, scratch);
  }
}
