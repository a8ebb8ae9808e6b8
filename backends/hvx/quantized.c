// The shared kernel is all integer, so it serves HVX as it is.
#include "backends/hvx/kernels.h"
#include "backends/kernels/quantized_8bit.h"

void hvx_quantized_softmax(const ulpb_call *call) { quantized_8bit_in_one_thread(call); }

const char *hvx_quantized_softmax_prepare(const ulpb_call *call, size_t *scratch_bytes) {
  return quantized_8bit_prepare(call, scratch_bytes);
}
