#include "backends/hvx/kernels.h"
#include "backends/kernels/binary_table.h"

#define FEATURES "hvx"

#define CLAIM(ulp, more_flags, depth)                                                              \
  {.size = sizeof(ulpb_claim),                                                                     \
   .flags = ULPB_IN_PLACE | ULPB_STRIDED | ULPB_SAME_BITS | (more_flags),                          \
   .max_ulp = (ulp),                                                                               \
   .sum_depth = (depth)}

static const ulpb_claim EXP = CLAIM(1, 0, 0);
static const ulpb_claim SOFTMAX = CLAIM(4.5, ULPB_FLUSHES_SUBNORMALS, 0);
static const ulpb_claim TERMS = CLAIM(1.5, ULPB_FLUSHES_SUBNORMALS, 8);
static const ulpb_claim EXACT = {.size = sizeof(ulpb_claim), .flags = ULPB_STRIDED};

#define ROW(op, variant, claim, run) {op, "f32", variant, FEATURES, &(claim), run, NULL}
#define FIXED_ROW(unroll, accumulators)                                                            \
  ROW("raddstoreexpminusmax", "fixed_u" #unroll "_acc" #accumulators, TERMS,                       \
      hvx_raddstoreexpminusmax_u##unroll##_acc##accumulators),
#define QFLOAT_ROW(unroll, accumulators)                                                           \
  {.op = "raddstoreexpminusmax",                                                                   \
   .types = "f32",                                                                                 \
   .variant = "qfloat_p5_u" #unroll "_acc" #accumulators,                                          \
   .features = "hvx qfloat",                                                                       \
   .claim = &HVX_QFLOAT_CLAIM,                                                                     \
   .run = hvx_qfloat_u##unroll##_acc##accumulators},

static const ulpb_claim QUANTIZED = {.size = sizeof(ulpb_claim), .flags = ULPB_IN_PLACE};
#define QUANTIZED_ROW(types)                                                                       \
  {"quantized_softmax",          types, "default", FEATURES, &QUANTIZED, hvx_quantized_softmax,    \
   hvx_quantized_softmax_prepare}

static const ulpb_kernel KERNELS[] = {
    ROW("exp", "default", EXP, hvx_exp),
    ROW("softmax", "default", SOFTMAX, hvx_softmax),
    ROW("log_softmax", "default", SOFTMAX, hvx_log_softmax),
    QUANTIZED_ROW("s8:s16"),
    QUANTIZED_ROW("s8"),
    QUANTIZED_ROW("u8"),
    ROW("rmax", "default", EXACT, hvx_rmax),
    ROW("raddstoreexpminusmax", "default", TERMS, hvx_raddstoreexpminusmax_u4_acc1),
    BINARY_INTEGER_KERNELS(BINARY_ROW) BINARY_F32_ORDER_KERNELS(BINARY_ROW)
        HVX_UNROLLINGS(FIXED_ROW) HVX_UNROLLINGS(QFLOAT_ROW)};

ULPB_EXPORT(KERNELS);
