#include "backends/sve/fexpa.h"

// FEXPA's table costs 1 ULP more than the shared exponentials; adding in pairs gives it back.
#define DEFAULT_SOFTMAX .method = &EXP_FEXPA, .adds_pairs = true
#include "backends/kernels/shared_table.h"

#define FEATURES "sve"

// Measured over all 2^32 inputs: 1.031 ULP, at 0x1.abae6p+4.
DEFINE_EXP(exp_default, EXP_RECIPE(EXP_FAST))
DEFINE_EXP(exp_fexpa, EXP_RECIPE(EXP_FEXPA))

static const ulpb_kernel ROWS[] = {F32_ROW("exp", "default", exp_default, 2, ANY_LAYOUT) F32_ROW(
    "exp", "fexpa", exp_fexpa, 2, ANY_LAYOUT) SHARED_ROWS};

ULPB_EXPORT(ROWS);
