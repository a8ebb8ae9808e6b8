// XNNPACK, through its operator API, which has less overhead than its subgraphs.
#include "backends/peers/adapter.h"
#include "backends/peers/xnnpack_api.h"

static const int TYPES[] = {
    [ULPB_F32] = XNN_FP32, [ULPB_F16] = XNN_FP16, [ULPB_BF16] = XNN_BF16, [ULPB_S32] = XNN_INT32};

static struct plan {
  xnn_operator *op;
  pthreadpool *pool;      // NULL for one thread
  xnn_setup_unary *setup; // NULL for a binary operation
} plan;

static void check(xnn_status status) {
  if (status) {
    peer_fail("a call to XNNPACK failed");
  }
}

__attribute__((constructor)) static void start(void) { check(xnn_initialize(NULL)); }

static bool open_softmax(const ulpb_call *call) {
  xnn_status status = 0;
  xnn_reshape_softmax *reshape = NULL;
  switch (call->inputs[0]->type) {
  case ULPB_F32:
    status = xnn_create_softmax_nc_f32(0, &plan.op);
    reshape = xnn_reshape_softmax_nc_f32;
    plan.setup = xnn_setup_softmax_nc_f32;
    break;
  case ULPB_F16:
    status = xnn_create_softmax_nc_f16(0, &plan.op);
    reshape = xnn_reshape_softmax_nc_f16;
    plan.setup = xnn_setup_softmax_nc_f16;
    break;
  default:
    status = xnn_create_softmax_nc_qu8(
        (float)(call->params[ULPB_INPUT_SCALE] * call->params[ULPB_BETA]), 0, 0x1p-8f, 0, &plan.op);
    reshape = xnn_reshape_softmax_nc_qu8;
    plan.setup = xnn_setup_softmax_nc_qu8;
  }
  const struct peer_view x = peer_view_of(call->inputs[0]);
  const size_t length = (size_t)x.shape[x.rank - 1];
  return !status && !reshape(plan.op, length, peer_row_stride(call->inputs[0]),
                             peer_row_stride(call->outputs[0]), x.elements / length, plan.pool);
}

static bool open_exp(const ulpb_call *call) {
  const int type = TYPES[call->inputs[0]->type];
  const size_t count = peer_view_of(call->inputs[0]).elements;
  plan.setup = xnn_setup_unary_elementwise_nc;
  return !xnn_create_unary_elementwise_nc(XNN_EXP, type, type, NULL, NULL, NULL, NULL, 0,
                                          &plan.op) &&
         !xnn_reshape_unary_elementwise_nc(plan.op, count, 1, 1, 1, plan.pool);
}

static bool open_binary(enum peer_op op, const ulpb_call *call) {
  static const int KINDS[] = {[OP_add] = XNN_ADD,
                              [OP_sub] = XNN_SUBTRACT,
                              [OP_mul] = XNN_MULTIPLY,
                              [OP_div] = XNN_DIVIDE,
                              [OP_max] = XNN_MAXIMUM,
                              [OP_min] = XNN_MINIMUM,
                              [OP_squared_diff] = XNN_SQUARED_DIFFERENCE,
                              [OP_prelu] = XNN_PRELU,
                              [OP_pow] = XNN_POW};
  const struct peer_view a = peer_view_of(call->inputs[0]);
  const struct peer_view b = peer_view_of(call->inputs[1]);
  return !xnn_create_binary_elementwise_nd(KINDS[op], TYPES[call->inputs[0]->type], NULL, NULL,
                                           NULL, 0, &plan.op) &&
         !xnn_reshape_binary_elementwise_nd(plan.op, (size_t)a.rank, (const size_t *)a.shape,
                                            (size_t)b.rank, (const size_t *)b.shape, plan.pool);
}

const char *plan_open(enum peer_op op, const ulpb_call *call) {
  const bool by_rows = op == OP_softmax || op == OP_quantized_softmax;
  if (by_rows && (call->axis + 1 < call->inputs[0]->rank || !peer_row_stride(call->inputs[0]) ||
                  !peer_row_stride(call->outputs[0]))) {
    return "XNNPACK's softmax takes only contiguous, evenly spaced rows";
  }
  if (!by_rows && !peer_all_dense(call)) {
    return "XNNPACK takes only dense tensors";
  }
  plan.pool = call->threads > 1 ? pthreadpool_create(call->threads) : NULL;
  const bool opened = op == OP_exp             ? open_exp(call)
                      : call->input_count == 2 ? open_binary(op, call)
                                               : open_softmax(call);
  return opened ? NULL : "XNNPACK has no operator for this problem on this CPU";
}

void plan_bind(const ulpb_call *call) {
  const void *first = call->inputs[0]->data;
  void *output = call->outputs[0]->data;
  check(plan.setup
            ? plan.setup(plan.op, first, output)
            : xnn_setup_binary_elementwise_nd(plan.op, first, call->inputs[1]->data, output));
}

void plan_execute(void) { check(xnn_run_operator(plan.op, plan.pool)); }

void plan_close(void) {
  if (plan.op) {
    xnn_delete_operator(plan.op);
  }
  pthreadpool_destroy(plan.pool);
  plan = (struct plan){0};
}

// Operators run with subnormals turned off. Broadcasting counts as strides.
static const ulpb_claim DENSE =
    PEER_CLAIM(ULPB_IN_PLACE | ULPB_FLUSHES_SUBNORMALS, XNN_EXTRA_BYTES);
static const ulpb_claim STRIDED =
    PEER_CLAIM(ULPB_IN_PLACE | ULPB_FLUSHES_SUBNORMALS | ULPB_STRIDED, XNN_EXTRA_BYTES);

#define FLOAT_ROWS(type)                                                                           \
  PEER_ROW(softmax, type, STRIDED), PEER_ROW(exp, type, DENSE),                                    \
      PEER_ARITHMETIC_ROWS(type, STRIDED), PEER_ROW(div, type, STRIDED),                           \
      PEER_ROW(pow, type, STRIDED), PEER_ROW(prelu, type, STRIDED),                                \
      PEER_ROW(squared_diff, type, STRIDED)

static const ulpb_kernel ROWS[] = {
    FLOAT_ROWS("f32"),
    FLOAT_ROWS("f16"),
    PEER_ROW(exp, "bf16", DENSE),
    PEER_ARITHMETIC_ROWS("s32", STRIDED),
    PEER_ROW(squared_diff, "s32", STRIDED),
    PEER_ROW(quantized_softmax, "u8", STRIDED),
};
PEER_EXPORT(ROWS, "XNNPACK of ExecuTorch " EXECUTORCH_VERSION);
