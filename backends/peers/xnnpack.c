// XNNPACK, through its operator API, which has less overhead than its subgraphs.
#include <stdlib.h>

#include "backends/peers/adapter.h"
#include "backends/peers/xnnpack_api.h"

enum { WORKSPACE_ALIGNMENT = 64 };

static const int TYPES[] = {
    [ULPB_F32] = XNN_FP32, [ULPB_F16] = XNN_FP16, [ULPB_BF16] = XNN_BF16, [ULPB_S32] = XNN_INT32};

// Unary, binary and reducing operators each have their own numbers.
static const int KINDS[PEER_OP_COUNT] = {[OP_exp] = XNN_EXP,
                                         [OP_log] = XNN_LOG,
                                         [OP_tanh] = XNN_TANH,
                                         [OP_sigmoid] = XNN_SIGMOID,
                                         [OP_gelu] = XNN_GELU,
                                         [OP_gelu_tanh] = XNN_APPROXGELU,
                                         [OP_convert] = XNN_CONVERT,
                                         [OP_rsqrt] = XNN_RECIPROCAL_SQUARE_ROOT,
                                         [OP_add] = XNN_ADD,
                                         [OP_sub] = XNN_SUBTRACT,
                                         [OP_mul] = XNN_MULTIPLY,
                                         [OP_div] = XNN_DIVIDE,
                                         [OP_max] = XNN_MAXIMUM,
                                         [OP_min] = XNN_MINIMUM,
                                         [OP_squared_diff] = XNN_SQUARED_DIFFERENCE,
                                         [OP_prelu] = XNN_PRELU,
                                         [OP_pow] = XNN_POW,
                                         [OP_reduce_max] = XNN_REDUCE_MAX,
                                         [OP_reduce_sum] = XNN_REDUCE_SUM,
                                         [OP_reduce_mean] = XNN_REDUCE_MEAN,
                                         [OP_reduce_mean_square] = XNN_REDUCE_MEAN_SQUARED};

struct stage {
  xnn_operator *op;
  xnn_setup_unary *setup; // NULL for a binary operator or a reduction
  void *workspace;
};

static struct plan {
  pthreadpool *pool; // NULL for one thread
  size_t stage_count;
  struct stage stages[PEER_MOST_STEPS];
} plan;

static void check(xnn_status status) {
  if (status) {
    peer_fail("a call to XNNPACK failed");
  }
}

__attribute__((constructor)) static void start(void) { check(xnn_initialize(NULL)); }

bool library_has(enum peer_op op) {
  (void)op;
  return false;
}

static bool open_softmax(struct stage *stage, const struct peer_step *step) {
  xnn_status status = 0;
  xnn_reshape_softmax *reshape = NULL;
  switch (step->operands[0]->type) {
  case ULPB_F32:
    status = xnn_create_softmax_nc_f32(0, &stage->op);
    reshape = xnn_reshape_softmax_nc_f32;
    stage->setup = xnn_setup_softmax_nc_f32;
    break;
  case ULPB_F16:
    status = xnn_create_softmax_nc_f16(0, &stage->op);
    reshape = xnn_reshape_softmax_nc_f16;
    stage->setup = xnn_setup_softmax_nc_f16;
    break;
  default:
    status =
        xnn_create_softmax_nc_qu8((float)(step->params[ULPB_INPUT_SCALE] * step->params[ULPB_BETA]),
                                  0, 0x1p-8f, 0, &stage->op);
    reshape = xnn_reshape_softmax_nc_qu8;
    stage->setup = xnn_setup_softmax_nc_qu8;
  }
  const struct peer_view x = peer_view_of(step->operands[0]);
  const size_t length = (size_t)x.shape[x.rank - 1];
  return !status && !reshape(stage->op, length, peer_row_stride(step->operands[0]),
                             peer_row_stride(peer_output(step)), x.elements / length, plan.pool);
}

static bool open_unary(struct stage *stage, const struct peer_step *step) {
  const size_t count = peer_view_of(step->operands[0]).elements;
  stage->setup = xnn_setup_unary_elementwise_nc;
  return !xnn_create_unary_elementwise_nc(KINDS[step->op], TYPES[step->operands[0]->type],
                                          TYPES[peer_output(step)->type], NULL, NULL, NULL, NULL, 0,
                                          &stage->op) &&
         !xnn_reshape_unary_elementwise_nc(stage->op, count, 1, 1, 1, plan.pool);
}

static bool open_binary(struct stage *stage, const struct peer_step *step) {
  const uint32_t type = peer_output(step)->type;
  const struct peer_view a = peer_view_of(step->operands[0]);
  const struct peer_view b = peer_view_of(step->operands[1]);
  return step->operands[0]->type == type && step->operands[1]->type == type &&
         !xnn_create_binary_elementwise_nd(KINDS[step->op], TYPES[type], NULL, NULL, NULL, 0,
                                           &stage->op) &&
         !xnn_reshape_binary_elementwise_nd(stage->op, (size_t)a.rank, (const size_t *)a.shape,
                                            (size_t)b.rank, (const size_t *)b.shape, plan.pool);
}

static bool open_reduction(struct stage *stage, const struct peer_step *step) {
  const struct peer_view x = peer_view_of(step->operands[0]);
  size_t bytes = 0;
  if (xnn_create_reduce_nd(KINDS[step->op], TYPES[step->operands[0]->type], NULL, NULL, 0,
                           &stage->op) ||
      xnn_reshape_reduce_nd(stage->op, 1, &(int64_t){step->axis}, (size_t)x.rank,
                            (const size_t *)x.shape, &bytes, plan.pool)) {
    return false;
  }
  // It always asks for a workspace, but must have one only if it sums in a wider type.
  if (step->operands[0]->type == ULPB_F32 || step->op == OP_reduce_max) {
    return true;
  }
  const size_t lines = bytes / WORKSPACE_ALIGNMENT + 1;
  stage->workspace = aligned_alloc(WORKSPACE_ALIGNMENT, lines * WORKSPACE_ALIGNMENT);
  return stage->workspace;
}

static bool is_by_rows(const struct peer_step *step) {
  return step->axis + 1 >= step->operands[0]->rank && peer_row_stride(step->operands[0]) &&
         peer_row_stride(peer_output(step));
}

static const char *open_stage(struct stage *stage, const struct peer_step *step) {
  const bool is_softmax = step->op == OP_softmax || step->op == OP_quantized_softmax;
  if (is_softmax && !is_by_rows(step)) {
    return "XNNPACK's softmax takes only contiguous, evenly spaced rows";
  }
  if (!is_softmax && !peer_all_dense(step)) {
    return "XNNPACK takes only dense tensors";
  }
  const bool opened = is_softmax               ? open_softmax(stage, step)
                      : peer_reduces(step->op) ? open_reduction(stage, step)
                      : step->input_count == 2 ? open_binary(stage, step)
                                               : open_unary(stage, step);
  return opened ? NULL : "XNNPACK has no operator for this problem on this CPU";
}

const char *plan_open(const struct peer_recipe *recipe) {
  plan.pool = recipe->threads > 1 ? pthreadpool_create(recipe->threads) : NULL;
  const char *refusal = NULL;
  for (; !refusal && plan.stage_count < recipe->step_count; plan.stage_count++) {
    refusal = open_stage(&plan.stages[plan.stage_count], &recipe->steps[plan.stage_count]);
  }
  return refusal;
}

void plan_bind(const struct peer_recipe *recipe) {
  for (size_t i = 0; i < plan.stage_count; i++) {
    const struct stage *stage = &plan.stages[i];
    const struct peer_step *step = &recipe->steps[i];
    const void *first = step->operands[0]->data;
    void *output = peer_output(step)->data;
    check(stage->setup ? stage->setup(stage->op, first, output)
          : peer_reduces(step->op)
              ? xnn_setup_reduce_nd(stage->op, stage->workspace, first, output)
              : xnn_setup_binary_elementwise_nd(stage->op, first, step->operands[1]->data, output));
  }
}

void plan_execute(void) {
  for (size_t i = 0; i < plan.stage_count; i++) {
    check(xnn_run_operator(plan.stages[i].op, plan.pool));
  }
}

void plan_close(void) {
  for (size_t i = 0; i < plan.stage_count; i++) {
    if (plan.stages[i].op) {
      xnn_delete_operator(plan.stages[i].op);
    }
    free(plan.stages[i].workspace);
  }
  pthreadpool_destroy(plan.pool);
  plan = (struct plan){0};
}

// Operators run with subnormals turned off, and may read past the end of any tensor. Broadcasting
// and other axes count as strides.
#define CLAIM(claimed)                                                                             \
  {.size = sizeof(ulpb_claim),                                                                     \
   .flags = ULPB_FLUSHES_SUBNORMALS | ULPB_FLUSHES_INPUTS | (claimed),                             \
   .max_ulp = ULPB_NO_BOUND,                                                                       \
   .overread = XNN_EXTRA_BYTES,                                                                    \
   .output_overread = XNN_EXTRA_BYTES}
static const ulpb_claim DENSE = CLAIM(ULPB_IN_PLACE);
static const ulpb_claim STRIDED = CLAIM(ULPB_IN_PLACE | ULPB_STRIDED);
static const ulpb_claim COMPOSED = CLAIM(ULPB_STRIDED);

#define FUNCTION_ROWS(type)                                                                        \
  PEER_FUNCTION_ROWS(type, DENSE), PEER_GELU_ROWS(type, DENSE), PEER_ROW(silu, type, COMPOSED)
#define FLOAT_ROWS(type)                                                                           \
  PEER_ROW(softmax, type, STRIDED), FUNCTION_ROWS(type), PEER_NORM_ROWS(type, COMPOSED),           \
      PEER_SUM_OF_EXP_ROWS(type, COMPOSED), PEER_ARITHMETIC_ROWS(type, STRIDED),                   \
      PEER_ROW(div, type, STRIDED), PEER_ROW(pow, type, STRIDED), PEER_ROW(prelu, type, STRIDED),  \
      PEER_ROW(squared_diff, type, STRIDED)
#define WIDENED(op, claim)                                                                         \
  PEER_VARIANT(op, "f16", claim, widened), PEER_VARIANT(op, "bf16", claim, widened)

static const ulpb_kernel ROWS[] = {
    FLOAT_ROWS("f32"),
    FLOAT_ROWS("f16"),
    PEER_ROW(exp, "bf16", DENSE),
    WIDENED(softmax, DENSE),
    WIDENED(exp, DENSE),
    WIDENED(log, DENSE),
    WIDENED(tanh, DENSE),
    WIDENED(sigmoid, DENSE),
    WIDENED(silu, DENSE),
    WIDENED(gelu, DENSE),
    WIDENED(gelu_tanh, DENSE),
    WIDENED(rms_norm, COMPOSED),
    WIDENED(layer_norm, COMPOSED),
    WIDENED(logsumexp, COMPOSED),
    WIDENED(attention_softmax, COMPOSED),
    PEER_ARITHMETIC_ROWS("s32", STRIDED),
    PEER_ROW(squared_diff, "s32", STRIDED),
    PEER_ROW(quantized_softmax, "u8", STRIDED),
};
PEER_EXPORT(ROWS, "XNNPACK of ExecuTorch " EXECUTORCH_VERSION);
