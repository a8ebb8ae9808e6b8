// softmax and log_softmax as operations of the row driver. Each is compiled apart, so that a
// program links only those that it calls.
#pragma once

#include "backends/layout/rows.h"
#include "backends/ops/softmax/dense.h"

typedef struct {
  size_t scratch_per_thread;
  bool plain;  // f32 with no parameters and no blocks, which needs no staging
  bool direct; // long contiguous rows, converted or streamed on the way
  float scale; // of direct 8-bit results
} softmax_plan;

// Shorter rows are packed, where the fast variant would gain nothing.
enum { LEAST_FAST_ROW = 257 };

#define DECLARE_OPERATIONS(name)                                                                   \
  extern const row_operation name##_F32 PER_ISA(name##_F32);                                       \
  extern const row_operation name##_ACCURATE PER_ISA(name##_ACCURATE);                             \
  extern const row_operation name##_FAST_F32 PER_ISA(name##_FAST_F32);                             \
  extern const row_operation name##_FAST_STREAMED PER_ISA(name##_FAST_STREAMED);                   \
  extern const row_operation name##_STREAMED PER_ISA(name##_STREAMED);                             \
  extern const row_operation *const name##_NARROW[] PER_ISA(name##_NARROW); /* by type */
DECLARE_OPERATIONS(SOFTMAX)
DECLARE_OPERATIONS(LOG_SOFTMAX)

dense_softmax softmax_dense PER_ISA(softmax_dense);
dense_softmax log_softmax_dense PER_ISA(log_softmax_dense);
dense_softmax softmax_fast_dense PER_ISA(softmax_fast_dense);
dense_softmax log_softmax_fast_dense PER_ISA(log_softmax_fast_dense);
