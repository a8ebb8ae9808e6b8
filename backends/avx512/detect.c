#include "backends/library/dispatch.h"
#include "backends/library/x86_features.h"

DEFINE_DETECTION(avx512) {
  return has_avx2_and(bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL, SAVES_ZMM);
}
