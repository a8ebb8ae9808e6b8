// The functions of one value. A row here makes kernels in f32, f16 and bf16, their entries in each
// table, and the library's function.
#pragma once

// X(operation, its unary_function in backends/math, the bound of f32 in ULP, whether long calls
// may flush subnormal results where those would stall the processor)
#define UNARY_FUNCTIONS(X)                                                                         \
  X(exp, EXP, 2, false)                                                                            \
  X(log, LOG, 3, false)                                                                            \
  X(tanh, TANH, 3, true)                                                                           \
  X(sigmoid, SIGMOID, 4, true)                                                                     \
  X(silu, SILU, 4, true)                                                                           \
  X(gelu, GELU, 8, true)                                                                           \
  X(gelu_tanh, GELU_TANH, 8, true)
