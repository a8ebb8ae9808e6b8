// oneDNN 3, through its C API: one primitive for each step, which takes the functions after it as
// post-ops.
#include <oneapi/dnnl/dnnl.h>
#include <stdio.h>

#include "backends/peers/adapter.h"

#if DNNL_CPU_RUNTIME != DNNL_RUNTIME_OMP
#error "The thread count is set through OpenMP"
#endif
void omp_set_num_threads(int count); // from the runtime that oneDNN loads

// The tests' 3.2 has no rms_norm, and takes weights only in f32.
#define HAS_NORMS (DNNL_VERSION_MAJOR > 3 || DNNL_VERSION_MINOR >= 13)

enum { SCALES = 2 };

static const dnnl_data_type_t TYPES[] = {
    [ULPB_F32] = dnnl_f32, [ULPB_F16] = dnnl_f16, [ULPB_BF16] = dnnl_bf16,
    [ULPB_S32] = dnnl_s32, [ULPB_S8] = dnnl_s8,   [ULPB_U8] = dnnl_u8};

// Functions of one value.
static const dnnl_alg_kind_t FUNCTIONS[PEER_OP_COUNT] = {[OP_exp] = dnnl_eltwise_exp,
                                                         [OP_log] = dnnl_eltwise_log,
                                                         [OP_tanh] = dnnl_eltwise_tanh,
                                                         [OP_sigmoid] = dnnl_eltwise_logistic,
                                                         [OP_silu] = dnnl_eltwise_swish,
                                                         [OP_gelu] = dnnl_eltwise_gelu_erf,
                                                         [OP_gelu_tanh] = dnnl_eltwise_gelu_tanh,
                                                         [OP_scale] = dnnl_eltwise_linear};

static dnnl_engine_t engine;
static dnnl_stream_t stream;
static char version[32];

struct stage {
  const struct peer_step *step;
  dnnl_memory_desc_t layouts[PEER_MOST_OPERANDS];
  dnnl_primitive_attr_t attributes;
  dnnl_post_ops_t chain;
  dnnl_primitive_desc_t forward, backward;
  dnnl_primitive_t primitive;
  dnnl_exec_arg_t arguments[PEER_MOST_OPERANDS + SCALES]; // the operands come first
  int argument_count;
  float scales[SCALES];
};

static struct plan {
  size_t stage_count;
  struct stage stages[PEER_MOST_STEPS];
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

bool library_has(enum peer_op op) { return op != OP_attention_softmax && op != OP_logsumexp; }

static bool describe(const ulpb_tensor *tensor, dnnl_memory_desc_t *layout) {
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

static void add_scale(struct stage *stage, size_t index, int argument, double value) {
  if (value == 1) {
    return;
  }
  stage->scales[index] = (float)value;
  dnnl_exec_arg_t *next = &stage->arguments[stage->argument_count++];
  dnnl_memory_desc_t layout = NULL;
  next->arg = DNNL_ARG_ATTR_SCALES | argument;
  check(dnnl_primitive_attr_set_scales_mask(stage->attributes, argument, 0));
  check(dnnl_memory_desc_create_with_tag(&layout, 1, (dnnl_dims_t){1}, dnnl_f32, dnnl_a));
  check(dnnl_memory_create(&next->memory, layout, engine, &stage->scales[index]));
  dnnl_memory_desc_destroy(layout);
}

static bool append_post_op(struct stage *stage, const double *post_op, size_t *next_input) {
  static const dnnl_alg_kind_t ALGORITHMS[] = {
      [ULPB_POST_RELU] = dnnl_eltwise_relu, [ULPB_POST_LINEAR] = dnnl_eltwise_linear,
      [ULPB_POST_CLIP] = dnnl_eltwise_clip, [ULPB_POST_EXP] = dnnl_eltwise_exp,
      [ULPB_POST_LOG] = dnnl_eltwise_log,   [ULPB_POST_ADD] = dnnl_binary_add,
      [ULPB_POST_SUB] = dnnl_binary_sub,    [ULPB_POST_MUL] = dnnl_binary_mul,
      [ULPB_POST_DIV] = dnnl_binary_div,    [ULPB_POST_MAX] = dnnl_binary_max,
      [ULPB_POST_MIN] = dnnl_binary_min};
  const int kind = (int)post_op[0];
  if (kind == ULPB_POST_SUM || kind == ULPB_POST_PRELU) {
    return false;
  }
  if (kind < ULPB_POST_PRELU) {
    return dnnl_post_ops_append_eltwise(stage->chain, ALGORITHMS[kind], (float)post_op[1],
                                        (float)post_op[2]) == dnnl_success;
  }
  const size_t input = (*next_input)++;
  stage->arguments[input].arg =
      DNNL_ARG_ATTR_MULTIPLE_POST_OP(dnnl_post_ops_len(stage->chain)) | DNNL_ARG_SRC_1;
  return dnnl_post_ops_append_binary(stage->chain, ALGORITHMS[kind], stage->layouts[input]) ==
         dnnl_success;
}

static bool is_byte(const ulpb_tensor *tensor) {
  return tensor->type == ULPB_S8 || tensor->type == ULPB_U8;
}

static const char *add_epilogue(struct stage *stage) {
  const struct peer_step *step = stage->step;
  if (step->params[ULPB_ZERO_MASKED_ROWS] != 0) {
    return "oneDNN's softmax primitive has no masked_rows=zero";
  }
  // Older versions accept them anyway, and some of their kernels ignore them.
  if ((step->params[ULPB_SRC_SCALE] != 1 || step->params[ULPB_DST_SCALE] != 1) &&
      !is_byte(step->operands[0]) && !is_byte(peer_output(step))) {
    return "oneDNN has scales only for 8-bit softmax";
  }
  add_scale(stage, 0, DNNL_ARG_SRC, step->params[ULPB_SRC_SCALE]);
  add_scale(stage, 1, DNNL_ARG_DST, step->params[ULPB_DST_SCALE]);
  size_t next_input = 1;
  for (size_t i = ULPB_FIRST_POST_OP; i < step->param_count; i += 3) {
    if (!append_post_op(stage, step->params + i, &next_input)) {
      return "oneDNN's softmax does not take this post-op";
    }
  }
  return NULL;
}

static float alpha_of(const struct peer_step *step) {
  return step->op == OP_scale ? (float)step->params[0] : (float)(step->op == OP_silu);
}

// A norm's weights have one dimension.
static ulpb_tensor last_dimension(const ulpb_tensor *tensor) {
  const uint32_t last = tensor->rank ? tensor->rank - 1 : 0;
  return (ulpb_tensor){.type = tensor->type,
                       .rank = tensor->rank != 0,
                       .shape = {tensor->shape[last]},
                       .stride = {tensor->stride[last]}};
}

// Also names the arguments that are not the usual source and destination.
static dnnl_status_t choose_implementation(struct stage *stage) {
  static const dnnl_alg_kind_t ALGORITHMS[PEER_OP_COUNT] = {
      [OP_softmax] = dnnl_softmax_accurate, [OP_softmax_backward] = dnnl_softmax_accurate,
      [OP_log_softmax] = dnnl_softmax_log,  [OP_log_softmax_backward] = dnnl_softmax_log,
      [OP_add] = dnnl_binary_add,           [OP_sub] = dnnl_binary_sub,
      [OP_mul] = dnnl_binary_mul,           [OP_div] = dnnl_binary_div,
      [OP_max] = dnnl_binary_max,           [OP_min] = dnnl_binary_min,
      [OP_equal] = dnnl_binary_eq,          [OP_not_equal] = dnnl_binary_ne,
      [OP_greater] = dnnl_binary_gt,        [OP_greater_equal] = dnnl_binary_ge,
      [OP_less] = dnnl_binary_lt,           [OP_less_equal] = dnnl_binary_le,
      [OP_scaled_add] = dnnl_binary_add,    [OP_reduce_max] = dnnl_reduction_max,
      [OP_reduce_sum] = dnnl_reduction_sum};
  const struct peer_step *step = stage->step;
  const enum peer_op op = step->op;
  const_dnnl_memory_desc_t first = stage->layouts[0];
  const_dnnl_memory_desc_t second = stage->layouts[1];
  const_dnnl_memory_desc_t output = stage->layouts[step->input_count];
  const int axis = (int)step->axis;
  if (FUNCTIONS[op]) {
    return dnnl_eltwise_forward_primitive_desc_create(&stage->forward, engine,
                                                      dnnl_forward_inference, FUNCTIONS[op], first,
                                                      output, alpha_of(step), 0, NULL);
  }
  switch (op) {
  case OP_softmax:
  case OP_log_softmax:
    return dnnl_softmax_forward_primitive_desc_create(&stage->forward, engine,
                                                      dnnl_forward_inference, ALGORITHMS[op], first,
                                                      output, axis, stage->attributes);
  case OP_softmax_backward:
  case OP_log_softmax_backward: {
    stage->arguments[0].arg = DNNL_ARG_DST;
    stage->arguments[1].arg = DNNL_ARG_DIFF_DST;
    stage->arguments[2].arg = DNNL_ARG_DIFF_SRC;
    const dnnl_status_t status = dnnl_softmax_forward_primitive_desc_create(
        &stage->forward, engine, dnnl_forward_training, ALGORITHMS[op], first, first, axis, NULL);
    return status != dnnl_success
               ? status
               : dnnl_softmax_backward_primitive_desc_create(&stage->backward, engine,
                                                             ALGORITHMS[op], output, second, first,
                                                             axis, stage->forward, NULL);
  }
#if HAS_NORMS
  case OP_rms_norm:
  case OP_layer_norm:
    stage->arguments[1].arg = DNNL_ARG_SCALE;
    stage->arguments[2].arg = op == OP_rms_norm ? DNNL_ARG_DST : DNNL_ARG_SHIFT;
    return dnnl_layer_normalization_forward_primitive_desc_create_v2(
        &stage->forward, engine, dnnl_forward_inference, first, output, NULL,
        TYPES[step->operands[1]->type], (float)step->params[ULPB_EPSILON],
        dnnl_use_scale | (op == OP_rms_norm ? dnnl_rms_norm : dnnl_use_shift), NULL);
#endif
  case OP_reduce_max:
  case OP_reduce_sum:
    return dnnl_reduction_primitive_desc_create(&stage->forward, engine, ALGORITHMS[op], first,
                                                output, 0, 0, stage->attributes);
  case OP_prelu:
    stage->arguments[1].arg = DNNL_ARG_WEIGHTS;
    return dnnl_prelu_forward_primitive_desc_create(&stage->forward, engine, dnnl_forward_inference,
                                                    first, second, output, NULL);
  default:
    stage->arguments[1].arg = DNNL_ARG_SRC_1;
    return dnnl_binary_primitive_desc_create(&stage->forward, engine, ALGORITHMS[op], first, second,
                                             output, stage->attributes);
  }
}

static const char *describe_stage(struct stage *stage) {
  const struct peer_step *step = stage->step;
  for (size_t i = 0; i <= step->input_count; i++) {
    const bool is_weight = peer_is_norm(step->op) && i && i < step->input_count;
    const ulpb_tensor tensor = is_weight ? last_dimension(step->operands[i]) : *step->operands[i];
    if (!describe(&tensor, &stage->layouts[i]) || (is_weight && !peer_view_of(&tensor).dense)) {
      return "oneDNN cannot describe this layout";
    }
    check(dnnl_memory_create(&stage->arguments[stage->argument_count++].memory, stage->layouts[i],
                             engine, DNNL_MEMORY_NONE));
  }
  stage->arguments[0].arg = DNNL_ARG_SRC;
  stage->arguments[step->input_count].arg = DNNL_ARG_DST;
  check(dnnl_primitive_attr_create(&stage->attributes));
  check(dnnl_post_ops_create(&stage->chain));
  add_scale(stage, 0, DNNL_ARG_SRC, step->op == OP_scaled_add ? step->params[0] : 1);
  return step->param_count && !peer_is_norm(step->op) ? add_epilogue(stage) : NULL;
}

// A binary primitive or a reduction takes a function of its output, in place, as a post-op.
static bool absorbs(const struct stage *stage, const struct peer_step *next) {
  const ulpb_tensor *output = peer_output(stage->step);
  return (stage->step->input_count == 2 || peer_reduces(stage->step->op)) && FUNCTIONS[next->op] &&
         next->operands[0] == output && peer_output(next) == output &&
         dnnl_post_ops_append_eltwise(stage->chain, FUNCTIONS[next->op], alpha_of(next), 0) ==
             dnnl_success;
}

static bool create_primitive(struct stage *stage) {
  check(dnnl_primitive_attr_set_post_ops(stage->attributes, stage->chain));
  return choose_implementation(stage) == dnnl_success &&
         dnnl_primitive_create(&stage->primitive,
                               stage->backward ? stage->backward : stage->forward) == dnnl_success;
}

const char *plan_open(const struct peer_recipe *recipe) {
  omp_set_num_threads((int)recipe->threads);
  for (size_t i = 0; i < recipe->step_count;) {
    struct stage *stage = &plan.stages[plan.stage_count++];
    stage->step = &recipe->steps[i++];
    const char *refusal = describe_stage(stage);
    if (refusal) {
      return refusal;
    }
    i += i < recipe->step_count && absorbs(stage, &recipe->steps[i]);
    if (!create_primitive(stage)) {
      return "oneDNN has no implementation of this problem";
    }
  }
  return NULL;
}

void plan_bind(const struct peer_recipe *recipe) {
  (void)recipe;
  for (const struct stage *stage = plan.stages; stage < plan.stages + plan.stage_count; stage++) {
    for (size_t i = 0; i <= stage->step->input_count; i++) {
      check(
          dnnl_memory_set_data_handle(stage->arguments[i].memory, stage->step->operands[i]->data));
    }
  }
}

void plan_execute(void) {
  for (const struct stage *stage = plan.stages; stage < plan.stages + plan.stage_count; stage++) {
    check(
        dnnl_primitive_execute(stage->primitive, stream, stage->argument_count, stage->arguments));
  }
  check(dnnl_stream_wait(stream));
}

static void close_stage(const struct stage *stage) {
  dnnl_primitive_destroy(stage->primitive);
  dnnl_primitive_desc_destroy(stage->backward);
  dnnl_primitive_desc_destroy(stage->forward);
  dnnl_primitive_attr_destroy(stage->attributes);
  dnnl_post_ops_destroy(stage->chain);
  for (int i = 0; i < stage->argument_count; i++) {
    dnnl_memory_destroy(stage->arguments[i].memory);
  }
  for (size_t i = 0; i < PEER_MOST_OPERANDS; i++) {
    dnnl_memory_desc_destroy(stage->layouts[i]);
  }
}

void plan_close(void) {
  for (size_t i = 0; i < plan.stage_count; i++) {
    close_stage(&plan.stages[i]);
  }
  plan = (struct plan){0};
}

static const ulpb_claim FORWARD =
    PEER_CLAIM(ULPB_STRIDED | ULPB_IN_PLACE | ULPB_BLOCKED | ULPB_OPTIONAL_PARAMS);
// These two work in place only on one of their inputs, which a claim cannot say.
static const ulpb_claim BACKWARD = PEER_CLAIM(ULPB_STRIDED | ULPB_BLOCKED);
static const ulpb_claim BINARY = PEER_CLAIM(ULPB_STRIDED);
static const ulpb_claim APART = PEER_CLAIM(ULPB_STRIDED);
static const ulpb_claim UNARY = PEER_CLAIM(ULPB_STRIDED | ULPB_IN_PLACE);

#define FORWARD_FROM(input, a, b, c, d)                                                            \
  PEER_FORWARD_ROWS(input, FORWARD), PEER_FORWARD_ROWS(input ":" a, FORWARD),                      \
      PEER_FORWARD_ROWS(input ":" b, FORWARD), PEER_FORWARD_ROWS(input ":" c, FORWARD),            \
      PEER_FORWARD_ROWS(input ":" d, FORWARD)
#define FLOAT_ROWS(type)                                                                           \
  PEER_BACKWARD_ROWS(type, BACKWARD), PEER_FUNCTION_ROWS(type, UNARY),                             \
      PEER_ROW(silu, type, UNARY), PEER_GELU_ROWS(type, UNARY), PEER_SUM_OF_EXP_ROWS(type, APART)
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
#if HAS_NORMS
    PEER_NORM_ROWS("f32", APART),
    PEER_NORM_ROWS("f16", APART),
    PEER_NORM_ROWS("bf16", APART),
#endif
    BINARY_ROWS("f32"),
    BINARY_ROWS("f16"),
    BINARY_ROWS("s32"),
    PEER_ROW(div, "f32", BINARY),
    PEER_ROW(div, "f16", BINARY),
    PEER_COMPARISON_ROWS("s8:u8", BINARY),
    PEER_COMPARISON_ROWS("u8", BINARY),
};
PEER_EXPORT(ROWS, version);
