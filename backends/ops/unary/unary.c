// The kernels of one row of functions.h. unary.gni compiles this once for each, and defines
// UNARY_ROW as the row's arguments and UNARY_HEADER as its maths file.
#include "backends/ops/unary/loops.h"

#include UNARY_HEADER

#define DEFINE_UNARY_FUNCTION(...) IN_ALL_TYPES(DEFINE_UNARY, __VA_ARGS__)
DEFINE_UNARY_FUNCTION(UNARY_ROW)
