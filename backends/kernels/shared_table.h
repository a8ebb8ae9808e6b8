// The kernels that every floating-point backend has, and their rows. A table defines FEATURES, then
// lists SHARED_ROWS beside its own rows, which include the default exp.
#pragma once

#include "backends/kernels/backward.h"
#include "backends/kernels/binary_table.h"
#include "backends/kernels/exp.h"
#include "backends/kernels/f64.h"
#include "backends/kernels/quantized_16bit.h"
#include "backends/kernels/quantized_8bit.h"
#include "backends/kernels/raddstoreexpminusmax.h"
#include "backends/kernels/rmax.h"
#include "backends/kernels/softmax_entry.h"

#ifndef DEFAULT_SOFTMAX
#define DEFAULT_SOFTMAX .method = &EXP_IN_PROPORTION // NOLINT(bugprone-macro-parentheses)
#endif

DEFINE_EXP(exp_accurate, EXP_RECIPE(EXP_PRECISE))
DEFINE_SOFTMAX(softmax_default, DEFAULT_SOFTMAX)
DEFINE_SOFTMAX_TO_F32(softmax_accurate, .method = &EXP_PRECISE, .precise = true)
DEFINE_SOFTMAX(log_softmax_default, DEFAULT_SOFTMAX, .logarithm = true, .tilted = true)
DEFINE_SOFTMAX_TO_F32(log_softmax_accurate, .method = &EXP_PRECISE, .logarithm = true,
                      .precise = true)

#define SHARED_SUM_VARIANTS(X)                                                                     \
  SUM_VARIANTS(X, p5, EXP_P5, 3)                                                                   \
  SUM_VARIANTS(X, lut8_p3, EXP_LUT8_P3, 2)
SHARED_SUM_VARIANTS(DEFINE_SUM_VARIANT)

#if V_FAST_LOOKUP
#define DEFAULT_SUM_ROW SUM_ROW("default", lut8_p3_u4_acc2, 2, 2)
#else
#define DEFAULT_SUM_ROW SUM_ROW("default", p5_u4_acc2, 3, 2)
#endif

#define ROW_OF(operation, type_names, name, function, preparation, bound, promises)                \
  TABLE_ROW(operation, type_names, name, function, preparation, .flags = (promises),               \
            .max_ulp = (bound))

#define F32_ROW(operation, name, function, bound, promises)                                        \
  ROW_OF(operation, "f32", name, function, NULL, bound, promises)

#define ANY_SOFTMAX (ANY_LAYOUT | ULPB_BLOCKED | ULPB_OPTIONAL_PARAMS)
#define FLUSHES ULPB_FLUSHES_SUBNORMALS

// One function serves every pair of types. `to_f32` and `to_...` are the pairs' names.
#define NARROW_ROW(op, types)                                                                      \
  ROW_OF(#op, types, "default", op##_default, softmax_prepare, 1, ANY_SOFTMAX)
#define ROWS_FROM(op, to_f32, to_f16, to_bf16, to_s8, to_u8)                                       \
  ROW_OF(#op, to_f32, "default", op##_default, softmax_prepare, 6, ANY_SOFTMAX | FLUSHES)          \
  ROW_OF(#op, to_f32, "accurate", op##_accurate, softmax_prepare, 1, ANY_SOFTMAX)                  \
  NARROW_ROW(op, to_f16) NARROW_ROW(op, to_bf16) NARROW_ROW(op, to_s8) NARROW_ROW(op, to_u8)

#define NORMALISER_ROWS(op)                                                                        \
  ROWS_FROM(op, "f32", "f32:f16", "f32:bf16", "f32:s8", "f32:u8")                                  \
  ROWS_FROM(op, "f16:f32", "f16", "f16:bf16", "f16:s8", "f16:u8")                                  \
  ROWS_FROM(op, "bf16:f32", "bf16:f16", "bf16", "bf16:s8", "bf16:u8")                              \
  ROWS_FROM(op, "s8:f32", "s8:f16", "s8:bf16", "s8", "s8:u8")                                      \
  ROWS_FROM(op, "u8:f32", "u8:f16", "u8:bf16", "u8:s8", "u8")                                      \
  ROW_OF(#op, "f64", "default", op##_f64, f64_prepare, 6,                                          \
         ANY_LAYOUT | ULPB_OPTIONAL_PARAMS | FLUSHES)                                              \
  ROW_OF(#op "_backward", "f32", "default", op##_backward, backward_prepare, 4,                    \
         ANY_LAYOUT | ULPB_BLOCKED)                                                                \
  ROW_OF(#op "_backward", "f16", "default", op##_backward, backward_prepare, 1,                    \
         ANY_LAYOUT | ULPB_BLOCKED)                                                                \
  ROW_OF(#op "_backward", "bf16", "default", op##_backward, backward_prepare, 1,                   \
         ANY_LAYOUT | ULPB_BLOCKED)

#define QUANTIZED_ROW(types, kernel)                                                               \
  ROW_OF("quantized_softmax", types, "default", kernel, kernel##_prepare, 0, ULPB_IN_PLACE)

#define SHARED_ROWS                                                                                \
  F32_ROW("exp", "accurate", exp_accurate, 1, ANY_LAYOUT)                                          \
  ROW_OF("exp", "f16", "default", exp_narrow, NULL, 1, ANY_LAYOUT)                                 \
  ROW_OF("exp", "bf16", "default", exp_narrow, NULL, 1, ANY_LAYOUT)                                \
  ROW_OF("exp", "f64", "default", exp_f64, NULL, 2, ANY_LAYOUT)                                    \
  BINARY_KERNELS(BINARY_ROW)                                                                       \
  NORMALISER_ROWS(softmax)                                                                         \
  NORMALISER_ROWS(log_softmax)                                                                     \
  QUANTIZED_ROW("s8:s16", quantized_8bit)                                                          \
  QUANTIZED_ROW("s8", quantized_8bit)                                                              \
  QUANTIZED_ROW("u8", quantized_8bit)                                                              \
  QUANTIZED_ROW("s16", quantized_16bit)                                                            \
  F32_ROW("rmax", "default", rmax_default, 0, 0)                                                   \
  DEFAULT_SUM_ROW                                                                                  \
  SHARED_SUM_VARIANTS(SUM_VARIANT_ROW)
