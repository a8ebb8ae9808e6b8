#include "backends/library/plain.h"
#include "backends/library/problem.h"

DISPATCH(kernel_function, rms_norm)
DISPATCH(kernel_function, layer_norm)
DISPATCH(prepare_function, norm_prepare)

#define WEIGHTS(pointer) F32_REPEATED(pointer, ALONG_ROWS)

static ulpb_status run_norm(plain_call call, double epsilon) {
  call.prepare = CHOSEN(norm_prepare);
  call.outputs = 1;
  call.params = &epsilon;
  call.param_count = 1;
  return is_epsilon(epsilon) ? run_plain(&call) : ULPB_ERROR_PARAMS;
}

// NOLINTBEGIN(readability-non-const-parameter): outputs go through plain_operand
ulpb_status ulpb_rms_norm_f32(const float *x, const float *gamma, float *y, size_t rows,
                              size_t cols, float epsilon) {
  return run_norm((plain_call){.run = CHOSEN(rms_norm),
                               .rows = rows,
                               .cols = cols,
                               .inputs = 2,
                               .operands = {F32(x), WEIGHTS(gamma), F32(y)}},
                  epsilon);
}

ulpb_status ulpb_layer_norm_f32(const float *x, const float *gamma, const float *beta, float *y,
                                size_t rows, size_t cols, float epsilon) {
  return run_norm((plain_call){.run = CHOSEN(layer_norm),
                               .rows = rows,
                               .cols = cols,
                               .inputs = 3,
                               .operands = {F32(x), WEIGHTS(gamma), WEIGHTS(beta), F32(y)}},
                  epsilon);
}
// NOLINTEND(readability-non-const-parameter)
