#include "backends/avx512/scalef.h"
#include "backends/kernels/shared_table.h"

#define FEATURES "avx512f avx512dq avx512bw avx512vl"

// Measured over all 2^32 inputs: 1.135 ULP, at -0x1.8aa79p+4.
DEFINE_EXP(exp_default, EXP_BY_SCALEF)

static const ulpb_kernel ROWS[] = {F32_ROW("exp", "default", exp_default, 2, ANY_LAYOUT)
                                       SHARED_ROWS};

ULPB_EXPORT(ROWS);
