// Each variant is a textbook kernel with one thing changed: its form, or a planted fault.
#pragma once

#include <stdlib.h>

#include "backends/faulty/lines.h"
#include "backends/layout/nest.h"

// Honest ways to write them, which must pass. X(operation, form, claim)
#define FORMS(X)                                                                                   \
  X(attention_softmax, attention_plain, &UNBOUNDED)                                                \
  X(attention_softmax, attention_online, &UNBOUNDED)                                               \
  X(attention_softmax, attention_in_base_2, &UNBOUNDED)                                            \
  X(attention_softmax, attention_rounds_once, &SIX_ULP)                                            \
  X(logsumexp, logsumexp_plain, &UNBOUNDED)                                                        \
  X(logsumexp, logsumexp_online, &UNBOUNDED)                                                       \
  X(rms_norm, rms_plain, &UNBOUNDED)                                                               \
  X(rms_norm, rms_in_lanes, &UNBOUNDED)                                                            \
  X(rms_norm, rms_rounds_z, &UNBOUNDED)                                                            \
  X(layer_norm, layer_plain, &UNBOUNDED)                                                           \
  X(layer_norm, layer_in_lanes, &UNBOUNDED)                                                        \
  X(layer_norm, layer_welford, &UNBOUNDED)                                                         \
  X(layer_norm, layer_welford_in_lanes, &UNBOUNDED)                                                \
  X(layer_norm, layer_rounds_z, &UNBOUNDED)

// X(operation, types, fault)
#define FAULTS(X)                                                                                  \
  X(attention_softmax, "f32", cap_after_mask)                                                      \
  X(attention_softmax, "f32", tanh_by_quotient)                                                    \
  X(attention_softmax, "f32", mask_scaled)                                                         \
  X(attention_softmax, "f32", mask_of_first_row)                                                   \
  X(attention_softmax, "f32", finite_mask_as_infinite)                                             \
  X(attention_softmax, "f32", masked_row_gives_nan)                                                \
  X(attention_softmax, "f32", causal_off_by_one)                                                   \
  X(attention_softmax, "f32", causal_top_left)                                                     \
  X(attention_softmax, "f32", causal_across_heads)                                                 \
  X(attention_softmax, "f32", causal_adds_infinity)                                                \
  X(attention_softmax, "f32", sink_scaled)                                                         \
  X(attention_softmax, "f32", sink_per_block)                                                      \
  X(attention_softmax, "f32", attention_tail_clobbers)                                             \
  X(attention_softmax, "bf16", attention_truncates)                                                \
  X(logsumexp, "f32", logsumexp_unshifted)                                                         \
  X(logsumexp, "f32", logsumexp_starts_at_zero)                                                    \
  X(logsumexp, "f32", logsumexp_tail_clobbers)                                                     \
  X(logsumexp, "bf16", logsumexp_truncates)                                                        \
  X(rms_norm, "f32", epsilon_outside_root)                                                         \
  X(rms_norm, "f32", epsilon_fixed)                                                                \
  X(rms_norm, "f32", squares_skip_tail)                                                            \
  X(rms_norm, "f32", rms_tail_clobbers)                                                            \
  X(rms_norm, "f32", approximate_rsqrt)                                                            \
  X(rms_norm, "f32", gamma_restarts_in_tail)                                                       \
  X(rms_norm, "f16", squares_in_f16)                                                               \
  X(rms_norm, "bf16", norm_truncates)                                                              \
  X(layer_norm, "f32", one_pass_variance)                                                          \
  X(layer_norm, "f32", one_pass_clamped)                                                           \
  X(layer_norm, "f32", sample_variance)                                                            \
  X(layer_norm, "f32", mean_skips_tail)                                                            \
  X(layer_norm, "f32", padding_in_variance)                                                        \
  X(layer_norm, "f32", beta_before_gamma)

#define FORM_NAME(op, name, claim) name,
#define FAULT_NAME(op, types, name) name,
typedef enum { FORMS(FORM_NAME) FAULTS(FAULT_NAME) } variant;

// Of the vector unit that these kernels imitate.
enum { LANES = 8 };

static inline size_t extent_from_end(const ulpb_tensor *tensor, uint32_t from_last) {
  return tensor->rank > from_last ? tensor->shape[tensor->rank - 1 - from_last] : 1;
}

// Line number `index` of the call's first input, as it lies in any of its tensors.
static inline row row_of(const ulpb_call *call, const ulpb_tensor *tensor, size_t index) {
  row line = {.tensor = tensor, .step = tensor->rank ? tensor->stride[call->axis] : 0};
  for (uint32_t d = tensor->rank; d--;) {
    const size_t extent = d == call->axis ? 1 : call->inputs[0]->shape[d];
    line.start += tensor->shape[d] > 1 ? (ptrdiff_t)(index % extent) * tensor->stride[d] : 0;
    index /= extent;
  }
  return line;
}

// `room` holds two lines.
typedef void line_kernel(const ulpb_call *call, size_t line, variant chosen, float *room);

static inline void for_each_line(const ulpb_call *call, variant chosen, line_kernel *kernel) {
  const size_t count = element_count(call->inputs[0]);
  const size_t length = call->inputs[0]->rank ? call->inputs[0]->shape[call->axis] : 1;
  float *room = calloc(2 * length + 1, sizeof *room);
  for (size_t line = 0; room && line * length < count; line++) {
    kernel(call, line, chosen, room);
  }
  free(room);
}

line_kernel attention_softmax_line, logsumexp_line, rms_norm_line, layer_norm_line;

#define DEFINE_RUN(op, name)                                                                       \
  static void run_##name(const ulpb_call *call) { for_each_line(call, name, op##_line); }

#define CLAIM(bound)                                                                               \
  {.size = sizeof(ulpb_claim), .flags = ULPB_STRIDED | ULPB_IN_PLACE, .max_ulp = (bound)}

#define ROW(operation, type_name, name, promise)                                                   \
  {.op = #operation, .types = (type_name), .variant = #name, .claim = (promise), .run = run_##name},
