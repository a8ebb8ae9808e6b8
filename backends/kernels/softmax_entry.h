// The entry to softmax and log_softmax. `prepare` picks the route.
#pragma once

#include "backends/kernels/softmax_staged.h"

typedef struct {
  size_t scratch_per_thread;
  bool plain;  // f32 with no parameters, which runs where it lies; all else may be staged
  bool direct; // contiguous rows, converted or streamed on the way
  float scale; // of direct 8-bit results
} softmax_plan;

// Past every cache, an output that is streamed need not be read first. A row's terms then wait in
// the scratch, and should fit the second-level cache.
static inline bool is_huge(const ulpb_call *call) {
  return V_STREAMS && axis_length(call) <= 1 << 18 && element_count(call->inputs[0]) >= 1 << 22;
}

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

static const char *softmax_prepare(const ulpb_call *call, size_t *scratch_bytes) {
  const ulpb_tensor *x = call->inputs[0];
  const ulpb_tensor *y = call->outputs[0];
  const bool alike = x->type == y->type && !(x->block | y->block);
  const bool long_rows = axis_length(call) >= LEAST_DIRECT_LENGTH && x->stride[call->axis] == 1 &&
                         y->stride[call->axis] == 1;
  softmax_plan *plan = call->state;
  *plan = (softmax_plan){.plain = alike && x->type == ULPB_F32 && !call->param_count,
                         .scale = sole_scale(call)};
  plan->direct = alike && long_rows && plan->scale != 0 && (!plan->plain || is_huge(call));
  *scratch_bytes = plan->plain && !plan->direct ? 0 : ask_for_buffers(call, 1);
  return NULL;
}

static void softmax_directly(panel_function *rows, const ulpb_call *call, float scale) {
  nest loops;
  for (bool more = nest_open(&loops, call, call->axis, 1, 1); more; more = nest_next(&loops)) {
    const loop across = loops.around[0];
    rows(&(panel){{element_of(call->inputs[0], loops.offset[0]), 1, across.step[0]},
                  {element_of(call->outputs[0], loops.offset[1]), 1, across.step[1]},
                  loops.along.count,
                  across.count,
                  call->scratch,
                  scale});
  }
  v_stream_end();
}

// The direct rows run on one thread, so a lone row that is worth sharing goes another way.
INLINE void softmax_part(const softmax_walks *walks, panel_function *const direct_rows[],
                         staged_function *staged, const ulpb_call *call) {
  static const softmax_plan UNPREPARED = {.plain = true}; // as a direct caller may leave f32
  const softmax_plan *plan = call->state ? call->state : &UNPREPARED;
  if (direct_rows && plan->direct && !is_worth_sharing(call, axis_length(call))) {
    softmax_directly(direct_rows[call->inputs[0]->type], call, plan->scale);
  } else if (plan->plain) {
    softmax_plain(walks, call);
  } else {
    stage_call(call, 1, staged);
  }
}

#define DEFINE_DIRECT_ROWS(name, type, narrow_type)                                                \
  static void name##_##type(const panel *lines) {                                                  \
    softmax_recipe recipe = name##_recipe;                                                         \
    recipe.tilted |= (narrow_type) != 0;                                                           \
    softmax_lines(&recipe, ROW, narrow_type, !(narrow_type), lines);                               \
  }

#define DEFINE_SOFTMAX_ENTRY(name, direct_rows)                                                    \
  static void name##_staged(const staged_batch *b) { softmax_staged(&name##_walks, b); }           \
  static void name##_part(const ulpb_call *call) {                                                 \
    softmax_part(&name##_walks, direct_rows, name##_staged, call);                                 \
  }                                                                                                \
  static void name(const ulpb_call *call) { run_in_parts(call, name##_part); }

// The arguments after the name initialise a softmax_recipe. The first form, for precise ones, gives
// only f32.
#define DEFINE_SOFTMAX_TO_F32(name, ...)                                                           \
  static const softmax_recipe name##_recipe = {__VA_ARGS__};                                       \
  DEFINE_SOFTMAX_WALKS(name, NULL, NULL)                                                           \
  DEFINE_SOFTMAX_ENTRY(name, NULL)

#define DEFINE_SOFTMAX(name, ...)                                                                  \
  static const softmax_recipe name##_recipe = {__VA_ARGS__};                                       \
  DEFINE_PACKED_WALKS(name)                                                                        \
  DEFINE_SOFTMAX_WALKS(name, name##_packed_rows, name##_packed_columns)                            \
  DEFINE_DIRECT_ROWS(name, F32, 0)                                                                 \
  DEFINE_DIRECT_ROWS(name, F16, ULPB_F16)                                                          \
  DEFINE_DIRECT_ROWS(name, BF16, ULPB_BF16)                                                        \
  DEFINE_DIRECT_ROWS(name, S8, ULPB_S8)                                                            \
  DEFINE_DIRECT_ROWS(name, U8, ULPB_U8)                                                            \
  static panel_function *const name##_by_type[] = {[ULPB_F32] = V_STREAMS ? name##_F32 : NULL,     \
                                                   [ULPB_F16] = name##_F16,                        \
                                                   [ULPB_BF16] = name##_BF16,                      \
                                                   [ULPB_S8] = name##_S8,                          \
                                                   [ULPB_U8] = name##_U8};                         \
  DEFINE_SOFTMAX_ENTRY(name, name##_by_type)
