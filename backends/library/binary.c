#include "backends/library/plain.h"

// NOLINTBEGIN(readability-non-const-parameter, bugprone-macro-parentheses): outputs go through
// plain_operand

#define DEFINE_BINARY(op, output, output_type)                                                     \
  DISPATCH(kernel_function, binary_##op##_f32)                                                     \
  ulpb_status ulpb_##op##_f32(const float *a, const float *b, output *y, size_t n) {               \
    return run_plain(                                                                              \
        &(plain_call){.run = CHOSEN(binary_##op##_f32),                                            \
                      .rows = 1,                                                                   \
                      .cols = n,                                                                   \
                      .inputs = 2,                                                                 \
                      .outputs = 1,                                                                \
                      .operands = {F32(a), F32(b), {.data = y, .type = (output_type)}}});          \
  }

DEFINE_BINARY(add, float, ULPB_F32)
DEFINE_BINARY(sub, float, ULPB_F32)
DEFINE_BINARY(mul, float, ULPB_F32)
DEFINE_BINARY(div, float, ULPB_F32)
DEFINE_BINARY(pow, float, ULPB_F32)
DEFINE_BINARY(max, float, ULPB_F32)
DEFINE_BINARY(min, float, ULPB_F32)
DEFINE_BINARY(squared_diff, float, ULPB_F32)
DEFINE_BINARY(prelu, float, ULPB_F32)
DEFINE_BINARY(equal, uint8_t, ULPB_U8)
DEFINE_BINARY(not_equal, uint8_t, ULPB_U8)
DEFINE_BINARY(greater, uint8_t, ULPB_U8)
DEFINE_BINARY(greater_equal, uint8_t, ULPB_U8)
DEFINE_BINARY(less, uint8_t, ULPB_U8)
DEFINE_BINARY(less_equal, uint8_t, ULPB_U8)

// NOLINTEND(readability-non-const-parameter, bugprone-macro-parentheses)
