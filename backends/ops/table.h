// Every kernel of an instruction set that has floats.
#pragma once

#include "backends/ops/attention/table.h"
#include "backends/ops/backward/table.h"
#include "backends/ops/binary/table.h"
#include "backends/ops/logsumexp/table.h"
#include "backends/ops/norm/table.h"
#include "backends/ops/quantized/table.h"
#include "backends/ops/raddstoreexpminusmax/table.h"
#include "backends/ops/rmax/table.h"
#include "backends/ops/softmax/table.h"
#include "backends/ops/unary/table.h"

// clang-format off
static const ulpb_kernel KERNELS[] = {
    UNARY_KERNELS
    BINARY_KERNELS
    SOFTMAX_KERNELS
    BACKWARD_KERNELS
    ATTENTION_KERNELS
    LOGSUMEXP_KERNELS
    NORM_KERNELS
    QUANTIZED_KERNELS
    RMAX_KERNELS
    RADDSTOREEXPMINUSMAX_KERNELS
};
// clang-format on
