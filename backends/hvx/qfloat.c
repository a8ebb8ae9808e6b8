// raddstoreexpminusmax from the shared source, on qfloat. Built, never run.
#include "backends/hvx/kernels.h"
#include "backends/kernels/raddstoreexpminusmax.h"

// On paper y errs by 1.8 u from the fit, 1.8 u from qfloat and the last rounding: 4.1 ULP. The rest
// is a margin, since nothing has been measured. An addition errs by a whole ULP, so counts twice.
const ulpb_claim HVX_QFLOAT_CLAIM = {
    .size = sizeof(ulpb_claim),
    .flags = ULPB_IN_PLACE | ULPB_FLUSHES_SUBNORMALS | ULPB_ROUNDS_DIFFERENCE,
    .max_ulp = 6,
    .sum_depth = 2 * SUM_DEPTH(1),
};

#define DEFINE(unroll, accumulators)                                                               \
  void hvx_qfloat_u##unroll##_acc##accumulators(const ulpb_call *call) {                           \
    static const sum_recipe RECIPE = {&EXP_P5, unroll, accumulators};                              \
    raddstoreexpminusmax(&RECIPE, call);                                                           \
  }
HVX_UNROLLINGS(DEFINE)
