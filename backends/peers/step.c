#include "backends/peers/step.h"

#include <stdio.h>
#include <stdlib.h>

struct peer_view peer_view_of(const ulpb_tensor *tensor) {
  struct peer_view view = {
      tensor->rank ? (int)tensor->rank : 1, {1}, {1}, 1, !tensor->block, false};
  int64_t span = 1;
  for (size_t i = tensor->rank; i-- > 0;) {
    view.shape[i] = tensor->shape[i] && !tensor->stride[i] ? 1 : (int64_t)tensor->shape[i];
    // Libraries recognise a layout by all its strides, even those that are never taken.
    view.stride[i] = view.shape[i] == 1 ? span : tensor->stride[i];
    view.dense &= view.stride[i] == (int64_t)view.elements;
    view.reversed |= view.stride[i] < 0;
    view.elements *= (size_t)view.shape[i];
    span = view.stride[i] * view.shape[i] > span ? view.stride[i] * view.shape[i] : span;
  }
  return view;
}

bool peer_all_dense(const struct peer_step *step) {
  bool dense = true;
  for (size_t i = 0; i <= step->input_count; i++) {
    dense &= peer_view_of(step->operands[i]).dense;
  }
  return dense;
}

size_t peer_row_stride(const ulpb_tensor *tensor) {
  const struct peer_view view = peer_view_of(tensor);
  const int64_t length = view.shape[view.rank - 1];
  bool even = !tensor->block && view.stride[view.rank - 1] == 1;
  int64_t stride = length;
  int64_t rows = 1;
  for (int i = view.rank - 1; i-- > 0; rows *= view.shape[i]) {
    if (view.shape[i] > 1) {
      stride = rows == 1 ? view.stride[i] : stride;
      even &= view.stride[i] == stride * rows;
    }
  }
  return even && stride >= length ? (size_t)stride : 0;
}

void peer_fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  _Exit(EXIT_FAILURE);
}
