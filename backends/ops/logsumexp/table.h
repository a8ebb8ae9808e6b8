#pragma once

#include "backends/ops/kernel.h"

DECLARE_KERNEL(logsumexp)
DECLARE_PREPARE(logsumexp_prepare)

#define LOGSUMEXP_KERNEL(types, bound)                                                             \
  KERNEL("logsumexp", types, "default", logsumexp, logsumexp_prepare, .flags = ANY_LAYOUT,         \
         .max_ulp = (bound))
#define LOGSUMEXP_KERNELS                                                                          \
  LOGSUMEXP_KERNEL("f32", 2) LOGSUMEXP_KERNEL("f16", 1) LOGSUMEXP_KERNEL("bf16", 1)
