#pragma once

#include "backends/layout/subnormals.h"
#include "backends/ops/kernel.h"
#include "backends/ops/unary/functions.h"

// X(operation, type, variant, its unary_function, the bound in ULP, whether it may flush).
// A float holds f16's subnormal numbers as normal ones.
// clang-format off
#define IN_ALL_TYPES(X, op, file, function, bound, flushes)                                              \
  X(op, f32, default, function, bound, (flushes) && SUBNORMALS_MAY_STALL)                          \
  X(op, f16, default, function, 1, false)                                                          \
  X(op, bf16, default, function, 1, (flushes) && SUBNORMALS_MAY_STALL)
#define UNARY_VARIANTS(X)                                                                          \
  X(exp, f32, accurate, EXP_ACCURATE, 1, false)                                                    \
  IF_FEXPA(X(exp, f32, fexpa, EXP_BY_FEXPA, 2, false))
// clang-format on

#if V_HAS_FEXPA
#define IF_FEXPA(entry) entry
#else
#define IF_FEXPA(entry)
#endif

#define DECLARE_UNARY(op, type, variant, ...) DECLARE_KERNEL(op##_##type##_##variant)
#define DECLARE_UNARY_FUNCTION(...) IN_ALL_TYPES(DECLARE_UNARY, __VA_ARGS__)
UNARY_FUNCTIONS(DECLARE_UNARY_FUNCTION)
UNARY_VARIANTS(DECLARE_UNARY)
DECLARE_KERNEL(exp_f64_default)

#define UNARY_KERNEL(op, type, variant, function, bound, flushes)                                  \
  KERNEL(#op, #type, #variant, op##_##type##_##variant, NULL,                                      \
         .flags = ANY_LAYOUT | ((flushes) ? ULPB_FLUSHES_SUBNORMALS : 0), .max_ulp = (bound))
#define UNARY_FUNCTION_KERNELS(...) IN_ALL_TYPES(UNARY_KERNEL, __VA_ARGS__)
#define UNARY_KERNELS                                                                              \
  UNARY_FUNCTIONS(UNARY_FUNCTION_KERNELS)                                                          \
  UNARY_VARIANTS(UNARY_KERNEL) UNARY_KERNEL(exp, f64, default, , 2, false)
