#include "backends/library/plain.h"
#include "backends/library/problem.h"

DISPATCH(kernel_function, attention_softmax)
DISPATCH(prepare_function, attention_prepare)

// NOLINTBEGIN(readability-non-const-parameter): outputs go through plain_operand
ulpb_status ulpb_attention_softmax_f32(const float *x, const float *mask, const float *sink,
                                       float *y, size_t heads, size_t queries, size_t keys,
                                       float scale, float softcap, int causal) {
  static const float NO_MASK = 0;
  const double params[] = {
      [ULPB_ATTENTION_SCALE] = scale, [ULPB_SOFTCAP] = softcap, [ULPB_CAUSAL] = causal};
  if (!are_attention_params(params)) {
    return ULPB_ERROR_PARAMS;
  }
  plain_call call = {.run = CHOSEN(attention_softmax),
                     .prepare = CHOSEN(attention_prepare),
                     .rows = queries,
                     .cols = keys,
                     .heads = &heads,
                     .inputs = sink ? 3 : 1 + (mask != NULL),
                     .outputs = 1,
                     .operands = {F32(x),
                                  F32_REPEATED(mask ? mask : &NO_MASK,
                                               ALONG_HEADS | (mask ? 0 : ALONG_ROWS | ALONG_COLS)),
                                  F32_REPEATED(sink, ALONG_ROWS | ALONG_COLS)},
                     .params = params,
                     .param_count = 3};
  call.operands[call.inputs] = (plain_operand)F32(y);
  return run_plain(&call);
}
// NOLINTEND(readability-non-const-parameter)
