#pragma once

#include "backends/ops/kernel.h"

DECLARE_KERNEL(attention_softmax)
DECLARE_PREPARE(attention_prepare)

#define ATTENTION_KERNEL(types, bound, more_flags)                                                 \
  KERNEL("attention_softmax", types, "default", attention_softmax, attention_prepare,              \
         .flags = ANY_LAYOUT | (more_flags), .max_ulp = (bound))
#define ATTENTION_KERNELS                                                                          \
  ATTENTION_KERNEL("f32", 6, ULPB_FLUSHES_SUBNORMALS)                                              \
  ATTENTION_KERNEL("f16", 1, 0) ATTENTION_KERNEL("bf16", 1, ULPB_FLUSHES_SUBNORMALS)
