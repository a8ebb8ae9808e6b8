// logsumexp on the row driver. Of each line of the driver's output, only the first element exists.
#include "backends/layout/map.h"
#include "backends/layout/subnormals.h"
#include "backends/layout/typed_rows.h"
#include "backends/ops/logsumexp/passes.h"
#include "backends/ops/logsumexp/table.h"

static void join_peaks(logsumexp_state *state, size_t shares) {
  float peak = state->peak[0];
  for (size_t i = 1; i < shares; i++) {
    peak = state->peak[i] > peak || __builtin_isnan(state->peak[i]) ? state->peak[i] : peak;
  }
  for (size_t i = 0; i < shares; i++) {
    state->peak[i] = peak;
  }
}

// Shares are those of one row.
static void reduce_lines(batch *b, pass_function *find_peaks, pass_function *find_sums) {
  logsumexp_state *state = b->state;
  b->fill = -V_INFINITY;
  v_store(state->peak + b->count, v_set(0));
  w_store(state->ties + b->count, w_set(1), w_set(1));
  w_store(state->sum + b->count, w_set(0), w_set(0));
  run_pass(b, find_peaks);
  if (b->shares) {
    join_peaks(state, b->count);
  }
  set_frames(state, b->count);
  // No term is subnormal, but a tiny element would stall on the way to its own.
  const uint32_t mode =
      flush_begin(b->x.type != ULPB_F16 && is_worth_flushing(b->length * b->count));
  run_pass(b, find_sums);
  flush_end(mode);
  for (size_t i = 1; b->shares && i < b->count; i++) {
    state->sum[0] += state->sum[i];
    state->ties[0] += state->ties[i];
  }
  take_logarithms(state, b->shares ? 1 : b->count);
}

static void emit_results(const batch *b) {
  const logsumexp_state *state = b->state;
  if (b->first_line) {
    return; // a later share
  }
  if (b->y.type == ULPB_F32 && b->count < v_lanes()) {
    v_scatter(b->y.data, b->y.across, b->count, v_load(state->peak));
  } else {
    from_floats(b->y.type, b->y.data, b->y.across, b->count, state->peak);
  }
}

// The last arguments are fields of the format.
#define DEFINE_REDUCE(name, ...)                                                                   \
  static const pass_format name##_format = {__VA_ARGS__};                                          \
  static void name##_peaks(const batch *b) {                                                       \
    FOR_EACH_STRIP(name##_format, b, peak_strip, b->state);                                        \
  }                                                                                                \
  static void name##_sums(const batch *b) {                                                        \
    FOR_EACH_STRIP(name##_format, b, sum_strip, b->state);                                         \
  }                                                                                                \
  static void name(batch *b, const batch *earlier) {                                               \
    (void)earlier;                                                                                 \
    reduce_lines(b, name##_peaks, name##_sums);                                                    \
  }

DEFINE_REDUCE(reduce_rows, .kind = ROW, .type = ULPB_F32)
DEFINE_REDUCE(reduce_columns, .kind = COLUMNS, .type = ULPB_F32, .resumes = true)
DEFINE_REDUCE(reduce_f16, .kind = ROW, .type = ULPB_F16)
DEFINE_REDUCE(reduce_bf16, .kind = ROW, .type = ULPB_BF16)

#define STEPS(name) {.reduce = (name), .emit = emit_results}

static const row_operation BY_TYPE[] = {[ULPB_F32] = {.inputs = 1,
                                                      .rows = STEPS(reduce_rows),
                                                      .columns = STEPS(reduce_columns),
                                                      .resumes_columns = true,
                                                      .share_grain = V_MAX_LANES},
                                        [ULPB_F16] = {.inputs = 1, .rows = STEPS(reduce_f16)},
                                        [ULPB_BF16] = {.inputs = 1, .rows = STEPS(reduce_bf16)}};

static void store_staged(const staged_batch *b) {
  const staged_operand *y = &b->operands[1];
  for (size_t line = 1; !b->as_columns && line < b->count; line++) {
    b->results[line] = b->results[line * b->length];
  }
  from_floats(y->tensor->type, element_of(y->tensor, y->base), y->across, b->count, b->results);
}

typedef struct {
  ulpb_call call;
  ulpb_tensor y;
  const ulpb_tensor *output;
} driver_call;

// The driver chooses a walk by both operands, so the output's lines are contiguous if x's are.
// But many short rows are better staged as columns.
static void open_call(driver_call *view, const ulpb_call *call) {
  view->call = *call;
  view->y = *call->outputs[0];
  const size_t length = axis_length(call);
  const bool are_short =
      length < at_most(2 * v_lanes() - 1, 16) && line_count(call) >= 2 * v_lanes();
  view->y.stride[call->axis] = call->inputs[0]->stride[call->axis] == 1 && !are_short;
  view->output = &view->y;
  view->call.outputs = &view->output;
}

const char *logsumexp_prepare(const ulpb_call *call, size_t *scratch_bytes) {
  driver_call view;
  open_call(&view, call);
  *(typed_plan *)call->state = plan_typed_rows(&view.call, scratch_bytes);
  return NULL;
}

DEFINE_BLOCK_LOOP(copy_blocks, (void)b; n_store(y, n_load(a)))

// A line of one element is its own result.
void logsumexp(const ulpb_call *call) {
  if (axis_length(call) == 1) {
    map(call, copy_blocks);
    return;
  }
  driver_call view;
  open_call(&view, call);
  run_typed_rows(&view.call, &(typed_job){.plan = *(const typed_plan *)call->state,
                                          .own_type = &BY_TYPE[call->inputs[0]->type],
                                          .f32 = &BY_TYPE[ULPB_F32],
                                          .finish = store_staged});
}
