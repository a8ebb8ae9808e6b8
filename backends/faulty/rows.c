// The other operations along a dense row.
#include <float.h>
#include <math.h>

#include "backends/faulty/faults.h"

void faulty_softmax_backward(const ulpb_call *call, fault planted) {
  size_t length = 0;
  const float *y = call->inputs[0]->data;
  const float *dy = call->inputs[1]->data;
  float *dx = call->outputs[0]->data;
  for (size_t rows = dense_rows(call->inputs[0], &length); rows;
       rows--, y += length, dy += length, dx += length) {
    double total = 0;
    for (size_t i = 0; i < length; i++) {
      total += (double)dy[i] * y[i];
      if (planted == overwrites_y) {
        dx[i] = dy[i] * y[i];
      }
    }
    for (size_t i = 0; i < length; i++) {
      dx[i] = (float)(planted == overwrites_y && isfinite(total) ? dx[i] - y[i] * total
                                                                 : y[i] * (dy[i] - total));
    }
  }
}

// Keeps its accumulators in the scratch.
void faulty_raddstoreexpminusmax(const ulpb_call *call, fault planted) {
  const size_t lanes = planted == scratch_overrun ? 2 * LANES : LANES;
  const size_t used =
      planted == acc2_adds_into_first || planted == acc4_adds_into_first ? 1 : lanes;
  size_t length = 0;
  const size_t rows = dense_rows(call->inputs[0], &length);
  const float *x = call->inputs[0]->data;
  const float *max = call->inputs[1]->data;
  float *y = call->outputs[0]->data;
  float *sum = call->outputs[1]->data;
  float *sums = call->scratch;
  for (size_t row = 0; row < rows; row++, x += length, y += length) {
    for (size_t lane = 0; lane < lanes && (row || planted != scratch_not_cleared); lane++) {
      sums[lane] = 0;
    }
    for (size_t i = 0; i < length; i++) {
      const float value = expf(x[i] - max[row]);
      y[i] = value < FLT_MIN ? 0 : value;
      sums[i & (used - 1)] += y[i];
    }
    sum[row] = 0;
    for (size_t lane = 0; lane < lanes; lane++) {
      sum[row] += sums[lane];
    }
  }
}

static float larger(float a, float b) { return a > b || isnan(a) ? a : b; }

void faulty_rmax(const ulpb_call *call, fault planted) {
  typedef float vector __attribute__((vector_size(16), aligned(4), may_alias));
  typedef int32_t mask __attribute__((vector_size(16)));
  size_t length = 0;
  const size_t rows = dense_rows(call->inputs[0], &length);
  const float *x = call->inputs[0]->data;
  for (size_t row = 0; row < rows; row++, x += length) {
    vector peaks = {x[0], x[0], x[0], x[0]};
    size_t i = 0;
    for (; i + LANES <= length; i += 4) {
      const vector next = *(const vector *)(x + i);
      const mask wins = (next > peaks) | (next != next); // NOLINT(misc-redundant-expression)
      peaks = (vector)(((mask)next & wins) | ((mask)peaks & ~wins));
    }
    float peak = larger(larger(peaks[0], peaks[1]), larger(peaks[2], peaks[3]));
    for (i = planted == tail_restarts && length % LANES ? at_most(i, 4) : i; i < length; i++) {
      peak = larger(x[i], peak);
    }
    ((float *)call->outputs[0]->data)[row] = peak;
  }
}
