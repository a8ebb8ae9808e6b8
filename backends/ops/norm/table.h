#pragma once

#include "backends/ops/kernel.h"

DECLARE_KERNEL(rms_norm)
DECLARE_KERNEL(layer_norm)
DECLARE_PREPARE(norm_prepare)

#define NORM_KERNEL(op, types, bound)                                                              \
  KERNEL(#op, types, "default", op, norm_prepare, .flags = ANY_LAYOUT, .max_ulp = (bound))
#define NORM_IN_ALL_TYPES(op, bound)                                                               \
  NORM_KERNEL(op, "f32", bound) NORM_KERNEL(op, "f16", 1) NORM_KERNEL(op, "bf16", 1)
#define NORM_KERNELS NORM_IN_ALL_TYPES(rms_norm, 3) NORM_IN_ALL_TYPES(layer_norm, 4)
