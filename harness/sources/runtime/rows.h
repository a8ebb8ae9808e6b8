// Walks the rows of a call's tensors, which lie along their last dimension. A plane is the last two
// dimensions, so each tensor's rows are a fixed step apart in it. For the runner, and for the code
// around a --call, which may be any dialect of C or C++. Hexagon cannot divide, so nothing does.
#pragma once

#include <ulpbench/backend.h>

// Vector code here would count as the kernel's own.
#ifdef __clang__
#define ULPB_PLAIN_LOOP _Pragma("clang loop vectorize(disable) interleave(disable)")
#else
#define ULPB_PLAIN_LOOP
#endif

typedef struct {
  size_t index[ULPB_MAX_RANK];
  size_t rows, cols;
} ulpb_plane;

// The rows of all planes.
static __inline__ size_t ulpb_all_rows(const ulpb_tensor *tensor) {
  size_t rows = 1;
  ULPB_PLAIN_LOOP
  for (uint32_t d = 0; d + 1 < tensor->rank; d++) {
    rows *= tensor->shape[d];
  }
  return rows;
}

static __inline__ size_t ulpb_cols(const ulpb_tensor *tensor) {
  return tensor->rank ? tensor->shape[tensor->rank - 1] : 1;
}

// Returns 0 if the tensors are empty.
static __inline__ int ulpb_first_plane(const ulpb_call *call, ulpb_plane *plane) {
  const ulpb_tensor *whole = call->inputs[0];
  for (uint32_t d = 0; d < ULPB_MAX_RANK; d++) {
    plane->index[d] = 0;
  }
  plane->rows = whole->rank > 1 ? whole->shape[whole->rank - 2] : 1;
  plane->cols = ulpb_cols(whole);
  return plane->cols && ulpb_all_rows(whole);
}

// Returns 0 after the last.
static __inline__ int ulpb_next_plane(const ulpb_call *call, ulpb_plane *plane) {
  const ulpb_tensor *whole = call->inputs[0];
  for (uint32_t d = whole->rank; d > 2; d--) {
    if (++plane->index[d - 3] < whole->shape[d - 3]) {
      return 1;
    }
    plane->index[d - 3] = 0;
  }
  return 0;
}

// The rest are in elements. All rows share a tensor's one index in a dimension of 1.
static __inline__ ptrdiff_t ulpb_stride(const ulpb_tensor *tensor, uint32_t d) {
  return tensor->shape[d] > 1 ? tensor->stride[d] : 0;
}

static __inline__ ptrdiff_t ulpb_row_step(const ulpb_tensor *tensor) {
  return tensor->rank > 1 ? ulpb_stride(tensor, tensor->rank - 2) : 0;
}

static __inline__ ptrdiff_t ulpb_plane_offset(const ulpb_tensor *tensor, const ulpb_plane *plane) {
  ptrdiff_t offset = 0;
  ULPB_PLAIN_LOOP
  for (uint32_t d = 0; d + 2 < tensor->rank; d++) {
    offset += (ptrdiff_t)plane->index[d] * ulpb_stride(tensor, d);
  }
  return offset;
}
