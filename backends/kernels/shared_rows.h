// The kernels that every floating-point backend has, and their rows. A table defines FEATURES, then
// lists SHARED_ROWS beside its own rows, which include the default exp.
#pragma once

#include "backends/kernels/exp.h"
#include "backends/kernels/raddstoreexpminusmax.h"
#include "backends/kernels/rmax.h"
#include "backends/kernels/softmax.h"

#ifndef DEFAULT_SOFTMAX
#define DEFAULT_SOFTMAX .method = &EXP_IN_PROPORTION
#endif

DEFINE_EXP(exp_accurate, EXP_RECIPE(EXP_PRECISE))
DEFINE_SOFTMAX(softmax_default, DEFAULT_SOFTMAX)
DEFINE_SOFTMAX(softmax_accurate, .method = &EXP_PRECISE, .precise = true)
DEFINE_SOFTMAX(log_softmax_default, DEFAULT_SOFTMAX, .logarithm = true)
DEFINE_SOFTMAX(log_softmax_accurate, .method = &EXP_PRECISE, .logarithm = true, .precise = true)

#define SHARED_SUM_VARIANTS(X)                                                                     \
  SUM_VARIANTS(X, p5, EXP_P5, 3)                                                                   \
  SUM_VARIANTS(X, lut8_p3, EXP_LUT8_P3, 2)
SHARED_SUM_VARIANTS(DEFINE_SUM_VARIANT)

#if V_FAST_LOOKUP
#define DEFAULT_SUM_ROW SUM_ROW("default", lut8_p3_u4_acc2, 2, 2)
#else
#define DEFAULT_SUM_ROW SUM_ROW("default", p5_u4_acc2, 3, 2)
#endif

#define F32_ROW(operation, name, function, bound, promises)                                        \
  {.op = (operation),                                                                              \
   .types = "f32",                                                                                 \
   .variant = (name),                                                                              \
   .features = FEATURES,                                                                           \
   .claim =                                                                                        \
       &(const ulpb_claim){.size = sizeof(ulpb_claim), .flags = (promises), .max_ulp = (bound)},   \
   .run = (function)},

#define ANY_LAYOUT (ULPB_IN_PLACE | ULPB_STRIDED)

#define SHARED_ROWS                                                                                \
  F32_ROW("exp", "accurate", exp_accurate, 1, ANY_LAYOUT)                                          \
  F32_ROW("softmax", "default", softmax_default, 6, ANY_LAYOUT | ULPB_FLUSHES_SUBNORMALS)          \
  F32_ROW("softmax", "accurate", softmax_accurate, 1, ANY_LAYOUT)                                  \
  F32_ROW("log_softmax", "default", log_softmax_default, 6, ANY_LAYOUT | ULPB_FLUSHES_SUBNORMALS)  \
  F32_ROW("log_softmax", "accurate", log_softmax_accurate, 1, ANY_LAYOUT)                          \
  F32_ROW("rmax", "default", rmax_default, 0, 0)                                                   \
  DEFAULT_SUM_ROW                                                                                  \
  SHARED_SUM_VARIANTS(SUM_VARIANT_ROW)
