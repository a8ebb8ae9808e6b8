// The kernels of softmax and log_softmax: `prepare` chooses between direct rows and staging.
#include "backends/layout/subnormals.h"
#include "backends/ops/softmax/epilogue.h"
#include "backends/ops/softmax/operations.h"
#include "backends/ops/softmax/table.h"

// The scales as one factor, if they are all that the parameters do to an 8-bit result; else 0.
static float sole_scale(const ulpb_call *call) {
  if (!call->param_count) {
    return 1;
  }
  const bool alone =
      call->param_count == ULPB_FIRST_POST_OP && call->params[ULPB_ZERO_MASKED_ROWS] == 0;
  const double scale = call->params[ULPB_SRC_SCALE] / call->params[ULPB_DST_SCALE];
  return alone && type_bytes(call->outputs[0]->type) == 1 && scale > 0x1p-20 && scale < 0x1p20
             ? (float)scale
             : 0;
}

INLINE bool is_alike(const ulpb_tensor *x, const ulpb_tensor *y) {
  return x->type == y->type && !(x->block | y->block);
}

INLINE bool is_plain(const ulpb_call *call) {
  return is_alike(call->inputs[0], call->outputs[0]) && call->inputs[0]->type == ULPB_F32 &&
         !call->param_count;
}

const char *softmax_prepare(const ulpb_call *call, size_t *scratch_bytes) {
  const ulpb_tensor *x = call->inputs[0];
  softmax_plan *plan = call->state;
  *plan = (softmax_plan){.plain = is_plain(call), .scale = sole_scale(call)};
  plan->direct = is_alike(x, call->outputs[0]) && has_contiguous_lines(call) && plan->scale != 0 &&
                 (plan->plain ? V_STREAMS && is_worth_streaming(element_count(x), axis_length(call))
                              : axis_length(call) >= LEAST_CONVERTED_ROW);
  if (!plan->plain || plan->direct) {
    plan->scratch_per_thread = ask_for_staging(call, 1, scratch_bytes);
  }
  return NULL;
}

// A variant's operations. `streamed` and `narrow` are NULL if it has no such direct rows.
typedef struct {
  const row_operation *f32, *streamed;
  const row_operation *const *narrow;
  bool flushes; // its claim lets a subnormal f32 become 0
  bool logarithm;
} softmax_operations;

static void run_plain(const void *context, const ulpb_call *call) {
  const softmax_operations *ops = context;
  const uint32_t mode =
      flush_begin(ops->flushes && is_worth_flushing(element_count(call->inputs[0])));
  run_rows(ops->f32, call);
  flush_end(mode);
}

// Parameters may bring a subnormal value back into view. bf16 has f32's subnormal numbers, which
// only softmax's direct rows make without floating-point arithmetic.
static bool may_flush(const softmax_operations *ops, const ulpb_call *call, bool direct) {
  return ops->flushes && (direct || !call->param_count) &&
         (call->outputs[0]->type != ULPB_BF16 || (direct && !ops->logarithm));
}

// Direct rows run on one thread, so a row that is worth sharing goes another way.
static void run_planned(const void *context, const ulpb_call *call) {
  const softmax_operations *ops = context;
  const softmax_plan *plan = call->state;
  const bool direct =
      plan->direct && ops->streamed && !is_worth_sharing_line(call, axis_length(call));
  const uint32_t mode = flush_begin(may_flush(ops, call, direct));
  if (direct) {
    run_rows(plan->plain ? ops->streamed : ops->narrow[call->inputs[0]->type], call);
  } else if (plan->plain) {
    run_rows(ops->f32, call);
  } else {
    run_staged(ops->f32, call, plan->scratch_per_thread, softmax_epilogue);
  }
  flush_end(mode);
}

// A plain call with no scratch has nothing to plan, and so may skip `prepare`.
INLINE void run_softmax(const softmax_operations *ops, const ulpb_call *call) {
  if (!call->scratch && is_plain(call)) {
    run_in_parts(call, call->axis, (part_job){.run = run_plain, .context = ops});
  } else {
    const softmax_plan *plan = call->state;
    run_lines_in_parts(call, run_planned, ops, plan->scratch_per_thread);
  }
}

#define DEFINE_KERNEL(name, ...)                                                                   \
  void name(const ulpb_call *call) {                                                               \
    static const softmax_operations OPERATIONS = {__VA_ARGS__};                                    \
    run_softmax(&OPERATIONS, call);                                                                \
  }

DEFINE_KERNEL(softmax_default, .f32 = &SOFTMAX_F32, .streamed = &SOFTMAX_STREAMED,
              .narrow = SOFTMAX_NARROW, .flushes = true)
DEFINE_KERNEL(log_softmax_default, .f32 = &LOG_SOFTMAX_F32, .streamed = &LOG_SOFTMAX_STREAMED,
              .narrow = LOG_SOFTMAX_NARROW, .flushes = true, .logarithm = true)
DEFINE_KERNEL(softmax_accurate, .f32 = &SOFTMAX_ACCURATE)
DEFINE_KERNEL(log_softmax_accurate, .f32 = &LOG_SOFTMAX_ACCURATE)

static bool suits_fast(const ulpb_call *call) {
  return is_plain(call) && axis_length(call) >= LEAST_FAST_ROW && has_contiguous_lines(call);
}

#define DEFINE_FAST_KERNEL(name, NAME)                                                             \
  void name##_fast(const ulpb_call *call) {                                                        \
    static const softmax_operations OPERATIONS = {                                                 \
        .f32 = &NAME##_FAST_F32, .streamed = &NAME##_FAST_STREAMED, .flushes = true};              \
    if (suits_fast(call)) {                                                                        \
      run_softmax(&OPERATIONS, call);                                                              \
    } else {                                                                                       \
      name##_default(call);                                                                        \
    }                                                                                              \
  }

DEFINE_FAST_KERNEL(softmax, SOFTMAX)
DEFINE_FAST_KERNEL(log_softmax, LOG_SOFTMAX)
