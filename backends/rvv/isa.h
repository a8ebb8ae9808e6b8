#pragma once

#define ISA_NAME "rvv"
#define ISA_FEATURES "rvv"
#define ISA_HAS_THREADS 1
#define SIMD_HEADER "backends/simd/rvv/floats.h"
#define V_FAST_LOOKUP 0
#define V_HAS_FEXPA 0
