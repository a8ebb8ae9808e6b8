// oneDNN 3, through its C API: one primitive for each problem.
#include <oneapi/dnnl/dnnl.h>
#include <stdio.h>

#include "backends/peers/adapter.h"

#if DNNL_CPU_RUNTIME != DNNL_RUNTIME_OMP
#error "The thread count is set through OpenMP"
#endif
void omp_set_num_threads(int count); // from the runtime that oneDNN loads

enum { SCALES = 2 };

static dnnl_engine_t engine;
static dnnl_stream_t stream;
static char version[32];

static struct plan {
  dnnl_memory_desc_t layouts[PEER_MOST_OPERANDS];
  dnnl_primitive_attr_t attributes;
  dnnl_post_ops_t chain;
  dnnl_primitive_desc_t forward, backward;
  dnnl_primitive_t primitive;
  dnnl_exec_arg_t arguments[PEER_MOST_OPERANDS + SCALES]; // the operands come first
  int argument_count;
  float scales[SCALES];
} plan;

static void check(dnnl_status_t status) {
  if (status != dnnl_success) {
    peer_fail("a call to oneDNN failed");
  }
}

__attribute__((constructor)) static void start(void) {
  const dnnl_version_t *loaded = dnnl_version();
  snprintf(version, sizeof version, "oneDNN %d.%d.%d", loaded->major, loaded->minor, loaded->patch);
  check(dnnl_engine_create(&engine, dnnl_cpu, 0));
  check(dnnl_stream_create(&stream, engine, dnnl_stream_default_flags));
}

static bool describe(const ulpb_tensor *tensor, dnnl_memory_desc_t *layout) {
  static const dnnl_data_type_t TYPES[] = {
      [ULPB_F32] = dnnl_f32, [ULPB_F16] = dnnl_f16, [ULPB_BF16] = dnnl_bf16,
      [ULPB_S32] = dnnl_s32, [ULPB_S8] = dnnl_s8,   [ULPB_U8] = dnnl_u8};
  static const dnnl_format_tag_t BLOCKED[ULPB_MAX_RANK + 1][2] = {
      [3] = {dnnl_aBc8b, dnnl_aBc16b},
      [4] = {dnnl_aBcd8b, dnnl_aBcd16b},
      [5] = {dnnl_aBcde8b, dnnl_aBcde16b}};
  const struct peer_view view = peer_view_of(tensor);
  dnnl_dims_t shape = {0};
  dnnl_dims_t strides = {0};
  for (int i = 0; i < view.rank; i++) {
    shape[i] = view.shape[i];
    strides[i] = view.stride[i];
  }
  const dnnl_data_type_t type = TYPES[tensor->type];
  if (!tensor->block) {
    return !view.reversed && dnnl_memory_desc_create_with_strides(layout, view.rank, shape, type,
                                                                  strides) == dnnl_success;
  }
  const dnnl_format_tag_t tag = BLOCKED[view.rank][tensor->block == 16];
  const dnnl_dims_t *tagged = NULL;
  bool matches =
      tag &&
      dnnl_memory_desc_create_with_tag(layout, view.rank, shape, type, tag) == dnnl_success &&
      dnnl_memory_desc_query(*layout, dnnl_query_strides, (void *)&tagged) == dnnl_success;
  for (int i = 0; i < view.rank && matches; i++) {
    matches = shape[i] == 1 || (*tagged)[i] == strides[i];
  }
  return matches;
}

static void add_scale(size_t index, int argument, double value) {
  if (value == 1) {
    return;
  }
  plan.scales[index] = (float)value;
  dnnl_exec_arg_t *next = &plan.arguments[plan.argument_count++];
  dnnl_memory_desc_t layout = NULL;
  next->arg = DNNL_ARG_ATTR_SCALES | argument;
  check(dnnl_primitive_attr_set_scales_mask(plan.attributes, argument, 0));
  check(dnnl_memory_desc_create_with_tag(&layout, 1, (dnnl_dims_t){1}, dnnl_f32, dnnl_a));
  check(dnnl_memory_create(&next->memory, layout, engine, &plan.scales[index]));
  dnnl_memory_desc_destroy(layout);
}

static bool append_post_op(const double *step, size_t *next_input) {
  static const dnnl_alg_kind_t ALGORITHMS[] = {
      [ULPB_POST_RELU] = dnnl_eltwise_relu, [ULPB_POST_LINEAR] = dnnl_eltwise_linear,
      [ULPB_POST_CLIP] = dnnl_eltwise_clip, [ULPB_POST_EXP] = dnnl_eltwise_exp,
      [ULPB_POST_LOG] = dnnl_eltwise_log,   [ULPB_POST_ADD] = dnnl_binary_add,
      [ULPB_POST_SUB] = dnnl_binary_sub,    [ULPB_POST_MUL] = dnnl_binary_mul,
      [ULPB_POST_DIV] = dnnl_binary_div,    [ULPB_POST_MAX] = dnnl_binary_max,
      [ULPB_POST_MIN] = dnnl_binary_min};
  const int kind = (int)step[0];
  if (kind == ULPB_POST_SUM || kind == ULPB_POST_PRELU) {
    return false;
  }
  if (kind < ULPB_POST_PRELU) {
    return dnnl_post_ops_append_eltwise(plan.chain, ALGORITHMS[kind], (float)step[1],
                                        (float)step[2]) == dnnl_success;
  }
  const size_t input = (*next_input)++;
  plan.arguments[input].arg =
      DNNL_ARG_ATTR_MULTIPLE_POST_OP(dnnl_post_ops_len(plan.chain)) | DNNL_ARG_SRC_1;
  return dnnl_post_ops_append_binary(plan.chain, ALGORITHMS[kind], plan.layouts[input]) ==
         dnnl_success;
}

static bool is_byte(const ulpb_tensor *tensor) {
  return tensor->type == ULPB_S8 || tensor->type == ULPB_U8;
}

static const char *set_attributes(const ulpb_call *call) {
  if (call->params[ULPB_ZERO_MASKED_ROWS] != 0) {
    return "oneDNN's softmax primitive has no masked_rows=zero";
  }
  // Older versions accept them anyway, and some of their kernels ignore them.
  if ((call->params[ULPB_SRC_SCALE] != 1 || call->params[ULPB_DST_SCALE] != 1) &&
      !is_byte(call->inputs[0]) && !is_byte(call->outputs[0])) {
    return "oneDNN has scales only for 8-bit softmax";
  }
  check(dnnl_primitive_attr_create(&plan.attributes));
  check(dnnl_post_ops_create(&plan.chain));
  add_scale(0, DNNL_ARG_SRC, call->params[ULPB_SRC_SCALE]);
  add_scale(1, DNNL_ARG_DST, call->params[ULPB_DST_SCALE]);
  size_t next_input = 1;
  for (size_t i = ULPB_FIRST_POST_OP; i < call->param_count; i += 3) {
    if (!append_post_op(call->params + i, &next_input)) {
      return "oneDNN's softmax does not take this post-op";
    }
  }
  check(dnnl_primitive_attr_set_post_ops(plan.attributes, plan.chain));
  return NULL;
}

// Also names the arguments that are not the usual source and destination.
static dnnl_status_t choose_implementation(enum peer_op op, const ulpb_call *call) {
  static const dnnl_alg_kind_t ALGORITHMS[PEER_OP_COUNT] = {
      [OP_softmax] = dnnl_softmax_accurate, [OP_softmax_backward] = dnnl_softmax_accurate,
      [OP_log_softmax] = dnnl_softmax_log,  [OP_log_softmax_backward] = dnnl_softmax_log,
      [OP_add] = dnnl_binary_add,           [OP_sub] = dnnl_binary_sub,
      [OP_mul] = dnnl_binary_mul,           [OP_div] = dnnl_binary_div,
      [OP_max] = dnnl_binary_max,           [OP_min] = dnnl_binary_min,
      [OP_equal] = dnnl_binary_eq,          [OP_not_equal] = dnnl_binary_ne,
      [OP_greater] = dnnl_binary_gt,        [OP_greater_equal] = dnnl_binary_ge,
      [OP_less] = dnnl_binary_lt,           [OP_less_equal] = dnnl_binary_le};
  const_dnnl_memory_desc_t first = plan.layouts[0];
  const_dnnl_memory_desc_t second = plan.layouts[1];
  const_dnnl_memory_desc_t output = plan.layouts[call->input_count];
  const int axis = (int)call->axis;
  switch (op) {
  case OP_softmax:
  case OP_log_softmax:
    return dnnl_softmax_forward_primitive_desc_create(&plan.forward, engine, dnnl_forward_inference,
                                                      ALGORITHMS[op], first, output, axis,
                                                      plan.attributes);
  case OP_softmax_backward:
  case OP_log_softmax_backward: {
    plan.arguments[0].arg = DNNL_ARG_DST;
    plan.arguments[1].arg = DNNL_ARG_DIFF_DST;
    plan.arguments[2].arg = DNNL_ARG_DIFF_SRC;
    const dnnl_status_t status = dnnl_softmax_forward_primitive_desc_create(
        &plan.forward, engine, dnnl_forward_training, ALGORITHMS[op], first, first, axis, NULL);
    return status != dnnl_success
               ? status
               : dnnl_softmax_backward_primitive_desc_create(&plan.backward, engine, ALGORITHMS[op],
                                                             output, second, first, axis,
                                                             plan.forward, NULL);
  }
  case OP_exp:
    return dnnl_eltwise_forward_primitive_desc_create(&plan.forward, engine, dnnl_forward_inference,
                                                      dnnl_eltwise_exp, first, output, 0, 0, NULL);
  case OP_prelu:
    plan.arguments[1].arg = DNNL_ARG_WEIGHTS;
    return dnnl_prelu_forward_primitive_desc_create(&plan.forward, engine, dnnl_forward_inference,
                                                    first, second, output, NULL);
  default:
    plan.arguments[1].arg = DNNL_ARG_SRC_1;
    return dnnl_binary_primitive_desc_create(&plan.forward, engine, ALGORITHMS[op], first, second,
                                             output, NULL);
  }
}

const char *plan_open(enum peer_op op, const ulpb_call *call) {
  omp_set_num_threads((int)call->threads);
  for (size_t i = 0; i <= call->input_count; i++) {
    if (!describe(peer_operand(call, i), &plan.layouts[i])) {
      return "oneDNN cannot describe this layout";
    }
    check(dnnl_memory_create(&plan.arguments[plan.argument_count++].memory, plan.layouts[i], engine,
                             DNNL_MEMORY_NONE));
  }
  plan.arguments[0].arg = DNNL_ARG_SRC;
  plan.arguments[call->input_count].arg = DNNL_ARG_DST;
  const char *refusal = call->param_count ? set_attributes(call) : NULL;
  if (refusal) {
    return refusal;
  }
  const bool created =
      choose_implementation(op, call) == dnnl_success &&
      dnnl_primitive_create(&plan.primitive, plan.backward ? plan.backward : plan.forward) ==
          dnnl_success;
  return created ? NULL : "oneDNN has no implementation of this problem";
}

void plan_bind(const ulpb_call *call) {
  for (size_t i = 0; i <= call->input_count; i++) {
    check(dnnl_memory_set_data_handle(plan.arguments[i].memory, peer_operand(call, i)->data));
  }
}

void plan_execute(void) {
  check(dnnl_primitive_execute(plan.primitive, stream, plan.argument_count, plan.arguments));
  check(dnnl_stream_wait(stream));
}

void plan_close(void) {
  dnnl_primitive_destroy(plan.primitive);
  dnnl_primitive_desc_destroy(plan.backward);
  dnnl_primitive_desc_destroy(plan.forward);
  dnnl_primitive_attr_destroy(plan.attributes);
  dnnl_post_ops_destroy(plan.chain);
  for (int i = 0; i < plan.argument_count; i++) {
    dnnl_memory_destroy(plan.arguments[i].memory);
  }
  for (size_t i = 0; i < PEER_MOST_OPERANDS; i++) {
    dnnl_memory_desc_destroy(plan.layouts[i]);
  }
  plan = (struct plan){0};
}

static const ulpb_claim FORWARD =
    PEER_CLAIM(ULPB_STRIDED | ULPB_IN_PLACE | ULPB_BLOCKED | ULPB_OPTIONAL_PARAMS, 0);
// These two work in place only on one of their inputs, which a claim cannot say.
static const ulpb_claim BACKWARD = PEER_CLAIM(ULPB_STRIDED | ULPB_BLOCKED, 0);
static const ulpb_claim BINARY = PEER_CLAIM(ULPB_STRIDED, 0);
static const ulpb_claim UNARY = PEER_CLAIM(ULPB_STRIDED | ULPB_IN_PLACE, 0);

#define FORWARD_FROM(input, a, b, c, d)                                                            \
  PEER_FORWARD_ROWS(input, FORWARD), PEER_FORWARD_ROWS(input ":" a, FORWARD),                      \
      PEER_FORWARD_ROWS(input ":" b, FORWARD), PEER_FORWARD_ROWS(input ":" c, FORWARD),            \
      PEER_FORWARD_ROWS(input ":" d, FORWARD)
#define FLOAT_ROWS(type) PEER_BACKWARD_ROWS(type, BACKWARD), PEER_ROW(exp, type, UNARY)
#define BINARY_ROWS(type)                                                                          \
  PEER_ARITHMETIC_ROWS(type, BINARY), PEER_ROW(prelu, type, BINARY),                               \
      PEER_COMPARISON_ROWS(type ":u8", BINARY)

static const ulpb_kernel ROWS[] = {
    FORWARD_FROM("f32", "f16", "bf16", "s8", "u8"),
    FORWARD_FROM("f16", "f32", "bf16", "s8", "u8"),
    FORWARD_FROM("bf16", "f32", "f16", "s8", "u8"),
    FORWARD_FROM("s8", "f32", "f16", "bf16", "u8"),
    FORWARD_FROM("u8", "f32", "f16", "bf16", "s8"),
    FLOAT_ROWS("f32"),
    FLOAT_ROWS("f16"),
    FLOAT_ROWS("bf16"),
    BINARY_ROWS("f32"),
    BINARY_ROWS("f16"),
    BINARY_ROWS("s32"),
    PEER_ROW(div, "f32", BINARY),
    PEER_ROW(div, "f16", BINARY),
    PEER_COMPARISON_ROWS("s8:u8", BINARY),
    PEER_COMPARISON_ROWS("u8", BINARY),
};
PEER_EXPORT(ROWS, version);
