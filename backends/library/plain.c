#include "backends/library/plain.h"

#include "backends/layout/nest.h"
#include "backends/library/memory.h"

static ulpb_status prepare_and_run(const plain_call *plain, ulpb_call call) {
  _Alignas(128) char state[ULPB_STATE_BYTES];
  _Alignas(128) char small[40 * 1024]; // a scratch that fits here is not allocated
  size_t scratch_bytes = 0;
  call.state = state;
  if (plain->prepare(&call, &scratch_bytes)) {
    return ULPB_ERROR_PARAMS;
  }
  void *allocated = scratch_bytes > sizeof small ? allocate_aligned(scratch_bytes) : NULL;
  if (scratch_bytes > sizeof small && !allocated) {
    return ULPB_ERROR_MEMORY;
  }
  call.scratch = allocated || !scratch_bytes ? allocated : small;
  plain->run(&call);
  free(allocated);
  return ULPB_OK;
}

// Returns how many elements the operand has in memory.
static size_t view_operand(const plain_call *plain, plain_operand operand, ulpb_tensor *view) {
  const size_t extents[] = {operand.is_per_row ? 1 : plain->cols, plain->rows,
                            plain->heads ? *plain->heads : 1};
  *view = (ulpb_tensor){.size = sizeof *view,
                        .type = operand.type,
                        .rank = plain->heads ? 3 : 2,
                        .data = (void *)operand.data};
  size_t count = 1;
  for (uint32_t i = 0; i < view->rank; i++) {
    const bool repeats = operand.repeats >> i & 1;
    view->shape[view->rank - 1 - i] = extents[i];
    view->stride[view->rank - 1 - i] = repeats ? 0 : (ptrdiff_t)count;
    count *= repeats ? 1 : extents[i];
  }
  return count;
}

ulpb_status run_plain(const plain_call *plain) {
  size_t count = 0;
  if (!count_elements(plain->rows, plain->cols, &count) ||
      (plain->heads && !count_elements(*plain->heads, count, &count))) {
    return ULPB_ERROR_SIZE;
  }
  const size_t output = plain->inputs;
  if (!count) {
    return plain->rows && plain->operands[output + plain->outputs - 1].is_per_row ? ULPB_ERROR_SHAPE
                                                                                  : ULPB_OK;
  }
  ulpb_tensor tensors[MAX_OPERANDS];
  const ulpb_tensor *operands[MAX_OPERANDS];
  footprint footprints[MAX_OPERANDS] = {0};
  for (size_t i = 0; i < output + plain->outputs; i++) {
    const plain_operand operand = plain->operands[i];
    const size_t elements = view_operand(plain, operand, &tensors[i]);
    const size_t width = type_bytes(operand.type);
    operands[i] = &tensors[i];
    footprints[i] = (footprint){.data = operand.data,
                                .bytes = elements * width,
                                .width = width,
                                .may_be_output = elements == count && !operand.is_per_row &&
                                                 !plain->operands[output].is_per_row &&
                                                 operand.type == plain->operands[output].type};
  }
  const ulpb_status status = check_memory(footprints, plain->inputs, plain->outputs);
  if (status != ULPB_OK) {
    return status;
  }
  const ulpb_call call = {.size = sizeof call,
                          .axis = plain->heads ? 2 : 1,
                          .input_count = plain->inputs,
                          .output_count = plain->outputs,
                          .param_count = plain->param_count,
                          .threads = 1,
                          .inputs = operands,
                          .outputs = operands + output,
                          .params = plain->params};
  if (plain->prepare) {
    return prepare_and_run(plain, call);
  }
  plain->run(&call);
  return ULPB_OK;
}
