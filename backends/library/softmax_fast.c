#include "backends/library/softmax.h"

DISPATCH(dense_softmax, softmax_fast_dense)

ulpb_status ulpb_softmax_fast_f32(const float *x, float *y, size_t rows, size_t cols) {
  return run_softmax(CHOSEN(softmax_fast_dense), x, y, rows, cols);
}
