// rms_norm and layer_norm: the weights are made ready, and the row driver does the rest.
#include "backends/layout/typed_rows.h"
#include "backends/ops/norm/gamma.h"
#include "backends/ops/norm/steps.h"
#include "backends/ops/norm/table.h"
#include "backends/ops/softmax/dense.h"

typedef struct {
  typed_plan rows;
  bool streams;
  size_t weights_at; // in the scratch, unless the rows are direct
} norm_plan;

// Of each weight's copy.
static size_t padded_length(const ulpb_call *call) {
  return (axis_length(call) + 2 * V_MAX_LANES) & -(size_t)V_MAX_LANES;
}

const char *norm_prepare(const ulpb_call *call, size_t *scratch_bytes) {
  const ulpb_tensor *x = call->inputs[0];
  const size_t length = axis_length(call);
  norm_plan *plan = call->state;
  plan->rows = plan_typed_rows(call, scratch_bytes);
  plan->streams = plan->rows.direct && x->type == ULPB_F32 &&
                  !is_worth_sharing_line(call, length) &&
                  is_worth_streaming(element_count(x), length);
  plan->weights_at = *scratch_bytes;
  if (!plan->rows.direct) {
    *scratch_bytes += (call->input_count - 1) * padded_length(call) * sizeof(float);
  }
  return NULL;
}

typedef struct {
  row_operation by_type[ULPB_BF16 + 1];
  row_operation streamed;
} norm_operations;

// The driver gets weights of x's shape, which repeat from line to line.
static void run_norm(const norm_operations *ops, const ulpb_call *given) {
  const norm_plan *plan = given->state;
  const ulpb_tensor *x = given->inputs[0];
  const size_t length = axis_length(given);
  if (!element_count(x)) {
    return;
  }
  ulpb_tensor weights[2];
  for (size_t i = 0; i + 1 < given->input_count; i++) {
    const ulpb_tensor *weight = given->inputs[i + 1];
    weights[i] = *x;
    weights[i].data = weight->data;
    for (size_t dimension = 0; dimension < ULPB_MAX_RANK; dimension++) {
      weights[i].stride[dimension] = dimension == given->axis;
    }
    if (!plan->rows.direct) {
      weights[i].type = ULPB_F32;
      weights[i].data =
          (float *)((char *)given->scratch + plan->weights_at) + i * padded_length(given);
      to_floats(weight->type, weight->data, weight->stride[given->axis], length, weights[i].data);
    }
  }
  double params[NORM_PARAMS] = {[ULPB_EPSILON] = given->params[ULPB_EPSILON]};
  if (given->input_count == 2) {
    bound_gamma(&weights[0], length, params);
  }
  ulpb_call call = *given;
  call.inputs = (const ulpb_tensor *[]){x, &weights[0], &weights[1]};
  call.params = params;
  run_typed_rows(
      &call,
      &(typed_job){.plan = plan->rows,
                   .own_type = V_STREAMS && plan->streams ? &ops->streamed : &ops->by_type[x->type],
                   .f32 = &ops->by_type[ULPB_F32]});
}

#define NORM_ROWS(name) .inputs = 1, .rows = ROW_STEPS(name), .emits_earlier = true

#if V_STREAMS
#define STREAMED_ROWS(name) NORM_ROWS(name), .streams = true
#define DEFINE_STREAMED_STEPS(name, centred)                                                       \
  DEFINE_NORM_STEPS(name, centred, .kind = ROW, .type = ULPB_F32, .streams = true)
#else
#define STREAMED_ROWS(name) .inputs = 1
#define DEFINE_STREAMED_STEPS(name, centred)
#endif

#define DEFINE_NORM(name, centred)                                                                 \
  DEFINE_NORM_STEPS(name##_rows, centred, .kind = ROW, .type = ULPB_F32)                           \
  DEFINE_NORM_STEPS(name##_columns, centred, .kind = COLUMNS, .type = ULPB_F32)                    \
  DEFINE_NORM_STEPS(name##_f16, centred, .kind = ROW, .type = ULPB_F16)                            \
  DEFINE_NORM_STEPS(name##_bf16, centred, .kind = ROW, .type = ULPB_BF16)                          \
  DEFINE_STREAMED_STEPS(name##_streamed, centred)                                                  \
  void name(const ulpb_call *call) {                                                               \
    static const norm_operations OPERATIONS = {                                                    \
        .by_type = {[ULPB_F32] = {NORM_ROWS(name##_rows), .columns = ROW_STEPS(name##_columns),    \
                                  .share_grain = V_MAX_LANES},                                     \
                    [ULPB_F16] = {NORM_ROWS(name##_f16)},                                          \
                    [ULPB_BF16] = {NORM_ROWS(name##_bf16)}},                                       \
        .streamed = {STREAMED_ROWS(name##_streamed)}};                                             \
    run_norm(&OPERATIONS, call);                                                                   \
  }

DEFINE_NORM(rms_norm, false)
DEFINE_NORM(layer_norm, true)
