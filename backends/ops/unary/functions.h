// The functions of one value. A row here makes kernels in f32, f16 and bf16, their entries in each
// table, and the library's function.
#pragma once

// X(operation, its file in backends/math, the unary_function there, the bound of f32 in ULP,
// whether long calls may flush subnormal results where those would stall the processor)
// unary.gni reads these lines too, so each row keeps to one.
#define UNARY_FUNCTIONS(X)                                                                         \
  X(exp, "exp.h", EXP, 2, false)                                                                   \
  X(log, "log_f32.h", LOG, 3, false)                                                               \
  X(tanh, "tanh.h", TANH, 3, true)                                                                 \
  X(sigmoid, "sigmoid.h", SIGMOID, 4, true)                                                        \
  X(silu, "silu.h", SILU, 4, true)                                                                 \
  X(gelu, "gelu.h", GELU, 8, true)                                                                 \
  X(gelu_tanh, "gelu_tanh.h", GELU_TANH, 8, true)
