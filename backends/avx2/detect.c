#include "backends/library/dispatch.h"
#include "backends/library/x86_features.h"

DEFINE_DETECTION(avx2) { return has_avx2_and(0, SAVES_YMM); }
