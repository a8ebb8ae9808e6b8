#include "backends/library/plain.h"
#include "backends/ops/unary/functions.h"

// NOLINTBEGIN(readability-non-const-parameter, bugprone-macro-parentheses): outputs go through
// plain_operand

#define DEFINE_UNARY(op, ...)                                                                      \
  DISPATCH(kernel_function, op##_f32_default)                                                      \
  ulpb_status ulpb_##op##_f32(const float *x, float *y, size_t n) {                                \
    return run_plain(&(plain_call){.run = CHOSEN(op##_f32_default),                                \
                                   .rows = 1,                                                      \
                                   .cols = n,                                                      \
                                   .inputs = 1,                                                    \
                                   .outputs = 1,                                                   \
                                   .operands = {F32(x), F32(y)}});                                 \
  }

UNARY_FUNCTIONS(DEFINE_UNARY)

// NOLINTEND(readability-non-const-parameter, bugprone-macro-parentheses)
