// The maximum of each dense row. NaN wins.
#pragma once

#include "backends/kernels/split.h"
#include "backends/kernels/strip.h"

static void rmax_default(const ulpb_call *call) {
  if (split_rows_across_threads(call, rmax_default)) {
    return;
  }
  size_t length = 0;
  const size_t rows = dense_rows(call->inputs[0], &length);
  const float *x = call->inputs[0]->data;
  float *y = call->outputs[0]->data;
  for (size_t row = 0; row < rows; row++) {
    vmask saw_nan;
    const strip s = {.kind = ROW, .x = x + row * length, .length = length};
    const float peak = v_reduce_max(strip_max(s, &saw_nan));
    y[row] = !V_MAX_KEEPS_NAN && v_any(saw_nan) ? __builtin_nanf("") : peak;
  }
}
