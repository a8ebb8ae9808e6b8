// Checks a user's problem, since the kernels trust theirs.
#pragma once

#include <float.h>

#include "backends/layout/nest.h"
#include "backends/library/dispatch.h"
#include "backends/library/memory.h"

enum { MOST_PARAMS = ULPB_FIRST_POST_OP + 3 * 8 };

// A problem as the kernel takes it: inputs are broadcast, and the axis counts from the front.
typedef struct {
  const ulpb_kernel *kernel;
  uint32_t axis, inputs, outputs, param_count;
  ulpb_tensor tensors[MAX_OPERANDS]; // the inputs, then the outputs
  footprint footprints[MAX_OPERANDS];
  double params[MOST_PARAMS];
  bool is_empty;
} checked_problem;

ulpb_status check_problem(const ulpb_problem *problem, checked_problem *checked)
    SYMBOL_FOR("library", check_problem);

static inline bool is_f32(double value) { return value >= -FLT_MAX && value <= FLT_MAX; }

static inline bool is_epsilon(double value) { return value >= 0 && value <= FLT_MAX; }

// Of quantized_softmax: its scale, or its beta.
static inline bool is_gain(double value) { return value >= FLT_MIN && value <= FLT_MAX; }

static inline bool are_attention_params(const double params[3]) {
  return is_f32(params[ULPB_ATTENTION_SCALE]) &&
         (params[ULPB_SOFTCAP] == 0 || is_gain(params[ULPB_SOFTCAP])) &&
         (params[ULPB_CAUSAL] == 0 || params[ULPB_CAUSAL] == 1);
}
