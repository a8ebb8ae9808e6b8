#include "backends/peers/adapter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PARAMS = 32 };

// All that a plan depends on, without padding, so that memcmp can compare it.
typedef struct {
  uint64_t op, axis, threads, input_count, param_count;
  struct {
    uint64_t type, rank, block;
    size_t shape[ULPB_MAX_RANK];
    ptrdiff_t stride[ULPB_MAX_RANK];
  } operands[PEER_MOST_OPERANDS];
  uint64_t param_bits[MOST_PARAMS];
} problem;

// The call's state: it tells `run` whether the plan is still the one that `prepare` made.
typedef struct {
  enum peer_op op;
  uint64_t serial;
} ticket;

static struct {
  problem solves;
  uint64_t serial;
  const char *refusal;
  bool is_empty;
  const void *bound[PEER_MOST_OPERANDS];
} current;

static problem problem_of(enum peer_op op, const ulpb_call *call) {
  problem result = {.op = op,
                    .axis = call->axis,
                    .threads = call->threads,
                    .input_count = call->input_count,
                    .param_count = call->param_count};
  for (size_t i = 0; i <= call->input_count; i++) {
    const ulpb_tensor *tensor = peer_operand(call, i);
    result.operands[i].type = tensor->type;
    result.operands[i].rank = tensor->rank;
    result.operands[i].block = tensor->block;
    memcpy(result.operands[i].shape, tensor->shape, tensor->rank * sizeof(size_t));
    memcpy(result.operands[i].stride, tensor->stride, tensor->rank * sizeof(ptrdiff_t));
  }
  for (size_t i = 0; i < call->param_count; i++) {
    memcpy(&result.param_bits[i], &call->params[i], sizeof(double));
  }
  return result;
}

static const char *prepare(enum peer_op op, const ulpb_call *call) {
  if (call->input_count >= PEER_MOST_OPERANDS || call->param_count > MOST_PARAMS) {
    return "too many operands or parameters";
  }
  const problem wanted = problem_of(op, call);
  if (memcmp(&wanted, &current.solves, sizeof wanted) != 0) {
    plan_close();
    current.solves = wanted;
    current.serial++;
    memset((void *)current.bound, 0, sizeof current.bound);
    current.is_empty = peer_view_of(call->outputs[0]).elements == 0;
    current.refusal = current.is_empty ? NULL : plan_open(op, call);
  }
  *(ticket *)call->state = (ticket){.op = op, .serial = current.serial};
  return current.refusal;
}

#define DEFINE_PREPARE(name)                                                                       \
  const char *peer_prepare_##name(const ulpb_call *call, size_t *scratch_bytes) {                  \
    *scratch_bytes = 0;                                                                            \
    return prepare(OP_##name, call);                                                               \
  }
PEER_OPERATIONS(DEFINE_PREPARE)

void peer_run(const ulpb_call *call) {
  const ticket *held = call->state;
  if (held->serial != current.serial && prepare(held->op, call)) {
    peer_fail(current.refusal);
  }
  if (current.is_empty) {
    return;
  }
  bool moved = false;
  for (size_t i = 0; i <= call->input_count; i++) {
    moved |= current.bound[i] != peer_operand(call, i)->data;
    current.bound[i] = peer_operand(call, i)->data;
  }
  if (moved) {
    plan_bind(call);
  }
  plan_execute();
}

struct peer_view peer_view_of(const ulpb_tensor *tensor) {
  struct peer_view view = {
      tensor->rank ? (int)tensor->rank : 1, {1}, {1}, 1, !tensor->block, false};
  int64_t span = 1;
  for (size_t i = tensor->rank; i-- > 0;) {
    view.shape[i] = tensor->shape[i] && !tensor->stride[i] ? 1 : (int64_t)tensor->shape[i];
    // Libraries recognise a layout by all its strides, even those that are never taken.
    view.stride[i] = view.shape[i] == 1 ? span : tensor->stride[i];
    view.dense &= view.stride[i] == (int64_t)view.elements;
    view.reversed |= view.stride[i] < 0;
    view.elements *= (size_t)view.shape[i];
    span = view.stride[i] * view.shape[i] > span ? view.stride[i] * view.shape[i] : span;
  }
  return view;
}

bool peer_all_dense(const ulpb_call *call) {
  bool dense = true;
  for (size_t i = 0; i <= call->input_count; i++) {
    dense &= peer_view_of(peer_operand(call, i)).dense;
  }
  return dense;
}

size_t peer_row_stride(const ulpb_tensor *tensor) {
  const struct peer_view view = peer_view_of(tensor);
  const int64_t length = view.shape[view.rank - 1];
  bool even = !tensor->block && view.stride[view.rank - 1] == 1;
  int64_t stride = length;
  int64_t rows = 1;
  for (int i = view.rank - 1; i-- > 0; rows *= view.shape[i]) {
    if (view.shape[i] > 1) {
      stride = rows == 1 ? view.stride[i] : stride;
      even &= view.stride[i] == stride * rows;
    }
  }
  return even && stride >= length ? (size_t)stride : 0;
}

void peer_fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  _Exit(EXIT_FAILURE);
}
