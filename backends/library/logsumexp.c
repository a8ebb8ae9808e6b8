#include "backends/library/plain.h"

DISPATCH(kernel_function, logsumexp)
DISPATCH(prepare_function, logsumexp_prepare)

// NOLINTNEXTLINE(readability-non-const-parameter): outputs go through plain_operand
ulpb_status ulpb_logsumexp_f32(const float *x, float *y, size_t rows, size_t cols) {
  return run_plain(&(plain_call){.run = CHOSEN(logsumexp),
                                 .prepare = CHOSEN(logsumexp_prepare),
                                 .rows = rows,
                                 .cols = cols,
                                 .inputs = 1,
                                 .outputs = 1,
                                 .operands = {F32(x), F32_PER_ROW(y)}});
}
