#define LOGARITHM true
#define NAMED(x) log_softmax_fast_##x
#define UPPER_NAMED(x) LOG_SOFTMAX_FAST_##x
#define DEFAULT_DENSE log_softmax_dense
#include "backends/ops/softmax/fast.h"
