// For a library that makes a plan and then executes it. The plan outlives repeated calls of
// `prepare`, and is bound to the data once, so that only the execution is timed.
#pragma once

#include <stdbool.h>

#include "backends/peers/rows.h"

#ifdef __cplusplus
extern "C" {
#endif

// clang-format off
#define PEER_OPERATIONS(X) \
  X(softmax) X(log_softmax) X(softmax_backward) X(log_softmax_backward) X(quantized_softmax) \
  X(exp) X(add) X(sub) X(mul) X(div) X(max) X(min) X(squared_diff) X(prelu) X(pow) \
  X(equal) X(not_equal) X(greater) X(greater_equal) X(less) X(less_equal)
// clang-format on

#define PEER_ENUMERATOR(name) OP_##name,
// NOLINTBEGIN(performance-enum-size): C11 cannot name a base type
enum peer_op { PEER_OPERATIONS(PEER_ENUMERATOR) PEER_OP_COUNT };

enum { PEER_MOST_OPERANDS = 6 };
// NOLINTEND(performance-enum-size)

static inline bool peer_compares(enum peer_op op) { return op >= OP_equal; }

// Each adapter defines these four, over the one plan that it holds. No tensor is empty.
const char *plan_open(enum peer_op op, const ulpb_call *call); // NULL, or why it refuses
void plan_bind(const ulpb_call *call);                         // whenever the data have moved
void plan_execute(void);
void plan_close(void); // also after a refusal, and before the first plan

#define PEER_DECLARE_PREPARE(name) const char *peer_prepare_##name(const ulpb_call *, size_t *);
PEER_OPERATIONS(PEER_DECLARE_PREPARE)
void peer_run(const ulpb_call *call);

#define PEER_ROW(op, types, claim)                                                                 \
  {#op, types, "default", NULL, &(claim), peer_run, peer_prepare_##op}

// All comparisons but not_equal, which ONNX lacks.
#define PEER_ORDER_ROWS(types, claim)                                                              \
  PEER_ROW(equal, types, claim), PEER_ROW(greater, types, claim),                                  \
      PEER_ROW(greater_equal, types, claim), PEER_ROW(less, types, claim),                         \
      PEER_ROW(less_equal, types, claim)
#define PEER_COMPARISON_ROWS(types, claim)                                                         \
  PEER_ORDER_ROWS(types, claim), PEER_ROW(not_equal, types, claim)
#define PEER_ARITHMETIC_ROWS(type, claim)                                                          \
  PEER_ROW(add, type, claim), PEER_ROW(sub, type, claim), PEER_ROW(mul, type, claim),              \
      PEER_ROW(max, type, claim), PEER_ROW(min, type, claim)
#define PEER_FORWARD_ROWS(types, claim)                                                            \
  PEER_ROW(softmax, types, claim), PEER_ROW(log_softmax, types, claim)
#define PEER_BACKWARD_ROWS(type, claim)                                                            \
  PEER_ROW(softmax_backward, type, claim), PEER_ROW(log_softmax_backward, type, claim)

// The inputs, and then the one output.
static inline const ulpb_tensor *peer_operand(const ulpb_call *call, size_t index) {
  return index < call->input_count ? call->inputs[index] : call->outputs[0];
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
bool peer_all_dense(const ulpb_call *call);

// The distance between rows, in elements; 0 unless they are contiguous and evenly spaced.
size_t peer_row_stride(const ulpb_tensor *tensor);

// `run` cannot report an error, so this prints it and ends the process.
__attribute__((noreturn)) void peer_fail(const char *message);

#ifdef __cplusplus
}
#endif
