#pragma once

#include "backends/ops/kernel.h"

#define DECLARE_SOFTMAX(op)                                                                        \
  DECLARE_KERNEL(op##_default)                                                                     \
  DECLARE_KERNEL(op##_accurate) DECLARE_KERNEL(op##_fast) DECLARE_KERNEL(op##_f64)
DECLARE_SOFTMAX(softmax)
DECLARE_SOFTMAX(log_softmax)
DECLARE_PREPARE(softmax_prepare)
DECLARE_PREPARE(softmax_f64_prepare)

// One function serves every pair of types.
#define SOFTMAX_KERNEL(op, types, variant, bound, more_flags)                                      \
  KERNEL(#op, types, #variant, op##_##variant, softmax_prepare, .max_ulp = (bound),                \
         .flags = ANY_LAYOUT | ULPB_BLOCKED | ULPB_OPTIONAL_PARAMS | (more_flags))

// clang-format off
#define SOFTMAX_FROM(op, to_f32, to_f16, to_bf16, to_s8, to_u8)                                    \
  SOFTMAX_KERNEL(op, to_f32, default, 6, ULPB_FLUSHES_SUBNORMALS)                                  \
  SOFTMAX_KERNEL(op, to_f32, accurate, 1, 0)                                                       \
  SOFTMAX_KERNEL(op, to_f16, default, 1, 0) SOFTMAX_KERNEL(op, to_bf16, default, 1, 0)             \
  SOFTMAX_KERNEL(op, to_s8, default, 1, 0) SOFTMAX_KERNEL(op, to_u8, default, 1, 0)
// clang-format on

#define SOFTMAX_IN_ALL_TYPES(op)                                                                   \
  SOFTMAX_FROM(op, "f32", "f32:f16", "f32:bf16", "f32:s8", "f32:u8")                               \
  SOFTMAX_KERNEL(op, "f32", fast, 16, ULPB_FLUSHES_SUBNORMALS)                                     \
  SOFTMAX_FROM(op, "f16:f32", "f16", "f16:bf16", "f16:s8", "f16:u8")                               \
  SOFTMAX_FROM(op, "bf16:f32", "bf16:f16", "bf16", "bf16:s8", "bf16:u8")                           \
  SOFTMAX_FROM(op, "s8:f32", "s8:f16", "s8:bf16", "s8", "s8:u8")                                   \
  SOFTMAX_FROM(op, "u8:f32", "u8:f16", "u8:bf16", "u8:s8", "u8")                                   \
  KERNEL(#op, "f64", "default", op##_f64, softmax_f64_prepare, .max_ulp = 6,                       \
         .flags = ANY_LAYOUT | ULPB_OPTIONAL_PARAMS | ULPB_FLUSHES_SUBNORMALS)

#define SOFTMAX_KERNELS SOFTMAX_IN_ALL_TYPES(softmax) SOFTMAX_IN_ALL_TYPES(log_softmax)
