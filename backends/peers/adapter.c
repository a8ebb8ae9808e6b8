#include "backends/peers/adapter.h"

#include <string.h>

// All that a plan depends on, without padding, so that memcmp can compare it.
typedef struct {
  uint64_t op, way, axis, threads, input_count, param_count;
  struct {
    uint64_t type, rank, block;
    size_t shape[ULPB_MAX_RANK];
    ptrdiff_t stride[ULPB_MAX_RANK];
  } operands[PEER_MOST_OPERANDS];
  uint64_t param_bits[PEER_MOST_PARAMS];
} problem;

// The call's state: it tells `run` whether the plan is still the one that `prepare` made.
typedef struct {
  enum peer_op op;
  enum peer_way way;
  uint64_t serial;
} ticket;

static struct {
  problem solves;
  uint64_t serial;
  const char *refusal;
  bool is_empty, is_bound;
  struct peer_recipe recipe;
} current;

// The inputs, and then the one output.
static const ulpb_tensor *operand_of(const ulpb_call *call, size_t index) {
  return index < call->input_count ? call->inputs[index] : call->outputs[0];
}

static problem problem_of(enum peer_op op, enum peer_way way, const ulpb_call *call) {
  problem result = {.op = op,
                    .way = way,
                    .axis = call->axis,
                    .threads = call->threads,
                    .input_count = call->input_count,
                    .param_count = call->param_count};
  for (size_t i = 0; i <= call->input_count; i++) {
    const ulpb_tensor *tensor = operand_of(call, i);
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

static const char *open_plan(enum peer_op op, enum peer_way way, const ulpb_call *call) {
  struct peer_step whole = {.op = op,
                            .axis = call->axis,
                            .input_count = call->input_count,
                            .param_count = call->param_count};
  for (size_t i = 0; i <= call->input_count; i++) {
    whole.operands[i] = operand_of(call, i);
  }
  for (size_t i = 0; i < call->param_count; i++) {
    whole.params[i] = call->params[i];
  }
  if (peer_view_of(call->inputs[0]).elements == 0) {
    return "there is nothing to reduce";
  }
  current.recipe.threads = call->threads;
  const char *refusal = recipe_write(&current.recipe, &whole, way);
  return refusal ? refusal : plan_open(&current.recipe);
}

static const char *prepare(enum peer_op op, enum peer_way way, const ulpb_call *call) {
  if (call->input_count >= PEER_MOST_OPERANDS || call->param_count > PEER_MOST_PARAMS) {
    return "too many operands or parameters";
  }
  const problem wanted = problem_of(op, way, call);
  if (memcmp(&wanted, &current.solves, sizeof wanted) != 0) {
    plan_close();
    recipe_clear(&current.recipe);
    current.solves = wanted;
    current.serial++;
    current.is_bound = false;
    current.is_empty = peer_view_of(call->outputs[0]).elements == 0;
    current.refusal = current.is_empty ? NULL : open_plan(op, way, call);
  }
  *(ticket *)call->state = (ticket){.op = op, .way = way, .serial = current.serial};
  return current.refusal;
}

#define DEFINE_PREPARE(name, way)                                                                  \
  const char *peer_prepare_##name##_##way(const ulpb_call *call, size_t *scratch_bytes) {          \
    *scratch_bytes = 0;                                                                            \
    return prepare(OP_##name, WAY_##way, call);                                                    \
  }
#define DEFINE_PREPARES(name) PEER_WAYS(DEFINE_PREPARE, name)
PEER_OPERATIONS(DEFINE_PREPARES)

void peer_run(const ulpb_call *call) {
  const ticket *held = call->state;
  if (held->serial != current.serial && prepare(held->op, held->way, call)) {
    peer_fail(current.refusal);
  }
  if (current.is_empty) {
    return;
  }
  for (size_t i = 0; i <= call->input_count; i++) {
    current.is_bound &= current.recipe.tensors[i].data == operand_of(call, i)->data;
    current.recipe.tensors[i].data = operand_of(call, i)->data;
  }
  if (!current.is_bound) {
    plan_bind(&current.recipe);
    current.is_bound = true;
  }
  plan_execute();
}
