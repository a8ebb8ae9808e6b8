// One call of a library's operator.
#pragma once

#include <stdbool.h>

#include <ulpbench/backend.h>

#ifdef __cplusplus
extern "C" {
#endif

// clang-format off
#define PEER_OPERATIONS(X) \
  X(softmax) X(log_softmax) X(softmax_backward) X(log_softmax_backward) X(quantized_softmax) \
  X(attention_softmax) X(logsumexp) X(rms_norm) X(layer_norm) \
  X(exp) X(log) X(tanh) X(sigmoid) X(silu) X(gelu) X(gelu_tanh) \
  X(add) X(sub) X(mul) X(div) X(max) X(min) X(squared_diff) X(prelu) X(pow) \
  X(equal) X(not_equal) X(greater) X(greater_equal) X(less) X(less_equal)
// clang-format on

#define PEER_ENUMERATOR(name) OP_##name,
// NOLINTBEGIN(performance-enum-size): C11 cannot name a base type
enum peer_op {
  PEER_OPERATIONS(PEER_ENUMERATOR)

  // These are only ever steps of the others.
  OP_convert,
  OP_rsqrt,
  OP_scale,      // params[0] * a
  OP_scaled_add, // params[0] * a + b
  OP_reduce_max, // this and the rest are along the axis
  OP_reduce_sum,
  OP_reduce_mean,
  OP_reduce_mean_square,
  PEER_OP_COUNT
};

enum { PEER_MOST_OPERANDS = 6, PEER_MOST_PARAMS = 32 };
// NOLINTEND(performance-enum-size)

static inline bool peer_compares(enum peer_op op) { return op >= OP_equal && op <= OP_less_equal; }
static inline bool peer_is_norm(enum peer_op op) {
  return op == OP_rms_norm || op == OP_layer_norm;
}
static inline bool peer_reduces(enum peer_op op) { return op >= OP_reduce_max; }

struct peer_step {
  enum peer_op op;
  uint32_t axis;
  size_t input_count, param_count;
  const ulpb_tensor *operands[PEER_MOST_OPERANDS]; // the inputs, and then the one output
  double params[PEER_MOST_PARAMS];
};

static inline const ulpb_tensor *peer_output(const struct peer_step *step) {
  return step->operands[step->input_count];
}

// An operand as libraries take it: of rank 1 or more, and of extent 1 where it is broadcast.
struct peer_view {
  int rank;
  int64_t shape[ULPB_MAX_RANK];
  int64_t stride[ULPB_MAX_RANK];
  size_t elements;
  bool dense;    // in row-major order
  bool reversed; // has a negative stride
};
struct peer_view peer_view_of(const ulpb_tensor *tensor);
bool peer_all_dense(const struct peer_step *step);

// The distance between rows, in elements; 0 unless they are contiguous and evenly spaced.
size_t peer_row_stride(const ulpb_tensor *tensor);

// `run` cannot report an error, so this prints it and ends the process.
__attribute__((noreturn)) void peer_fail(const char *message);

#ifdef __cplusplus
}
#endif
