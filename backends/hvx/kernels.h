// The kernels. All but the qfloat ones compute in integer HVX.
#pragma once

#include <ulpbench/backend.h>

void hvx_exp(const ulpb_call *call);
void hvx_softmax(const ulpb_call *call);
void hvx_log_softmax(const ulpb_call *call);
void hvx_rmax(const ulpb_call *call);
void hvx_quantized_softmax(const ulpb_call *call);
const char *hvx_quantized_softmax_prepare(const ulpb_call *call, size_t *scratch_bytes);

// X(vectors in an iteration, accumulators)
#define HVX_UNROLLINGS(X) X(1, 1) X(2, 1) X(2, 2) X(4, 1) X(4, 2) X(4, 4)

#define DECLARE(unroll, accumulators)                                                              \
  void hvx_raddstoreexpminusmax_u##unroll##_acc##accumulators(const ulpb_call *call);              \
  void hvx_qfloat_u##unroll##_acc##accumulators(const ulpb_call *call);
HVX_UNROLLINGS(DECLARE)
#undef DECLARE

extern const ulpb_claim HVX_QFLOAT_CLAIM;
