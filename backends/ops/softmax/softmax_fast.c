#define LOGARITHM false
#define NAMED(x) softmax_fast_##x
#define UPPER_NAMED(x) SOFTMAX_FAST_##x
#define DEFAULT_DENSE softmax_dense
#include "backends/ops/softmax/fast.h"
