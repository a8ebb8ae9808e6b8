// The accurate variant, which never guesses.
#define STRIPS_ARE_F32 true
#include "backends/ops/softmax/batch.h"

DEFINE_VARIANT(PLAIN, ACCURATE_VARIANT)
DEFINE_STEPS(softmax_accurate_rows, PLAIN, .kind = ROW, .type = ULPB_F32)
DEFINE_STRIDED_STEPS(softmax_accurate, PLAIN)
const row_operation SOFTMAX_ACCURATE = {F32_STEPS(softmax_accurate)};

DEFINE_VARIANT(LOGARITHM, ACCURATE_VARIANT, .logarithm = true)
DEFINE_STEPS(log_softmax_accurate_rows, LOGARITHM, .kind = ROW, .type = ULPB_F32)
DEFINE_STRIDED_STEPS(log_softmax_accurate, LOGARITHM)
const row_operation LOG_SOFTMAX_ACCURATE = {F32_STEPS(log_softmax_accurate)};
