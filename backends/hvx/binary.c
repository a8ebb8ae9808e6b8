// The binary kernels that integer vectors can do.

#define BINARY_USES_THREADS false // as for the other kernels here; a split would need division
#include "backends/kernels/binary_integers.h"
#include "backends/kernels/binary_table.h"

BINARY_INTEGER_KERNELS(DEFINE_IN_INTEGER_LANES)
BINARY_F32_ORDER_KERNELS(DEFINE_IN_INTEGER_LANES)
