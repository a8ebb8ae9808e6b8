// The entry to softmax and log_softmax. Plain f32 runs where it lies; all else goes through the
// scratch, between a conversion and the epilogue.
#pragma once

#include "backends/kernels/epilogue.h"
#include "backends/kernels/softmax.h"

static inline bool is_plain(const ulpb_call *call) {
  const ulpb_tensor *x = call->inputs[0];
  const ulpb_tensor *y = call->outputs[0];
  return x->type == ULPB_F32 && y->type == ULPB_F32 && !(call->param_count | x->block | y->block);
}

// Past every cache, an output that is streamed need not be read first. A row's terms then wait in
// the scratch, and should fit the second-level cache.
static inline bool is_huge(const ulpb_call *call) {
  return V_STREAMS && axis_length(call) <= 1 << 18 && element_count(call->inputs[0]) >= 1 << 22;
}

static const char *softmax_prepare(const ulpb_call *call, size_t *scratch_bytes) {
  *scratch_per_thread(call) = 0;
  *scratch_bytes = is_plain(call) && !is_huge(call) ? 0 : ask_for_buffers(call, 1);
  return NULL;
}

static void load_stretch(const staged_batch *b, size_t start, size_t length) {
  move_lines(b, 0, true, start, length, b->buffers[0] + buffer_offset(b, start));
}

static bool is_all_masked(const staged_batch *b, size_t line) {
  enum { PIECE = 256 };
  _Alignas(64) float values[PIECE + V_MAX_LANES];
  staged_batch one = {b->call, {b->operands[0]}, b->length, .count = 1};
  one.operands[0].base += (ptrdiff_t)line * one.operands[0].across;
  for (size_t start = 0; start < b->length; start += PIECE) {
    const size_t length = at_most(b->length - start, PIECE);
    move_lines(&one, 0, true, start, length, values);
    vmask saw_nan;
    if (v_reduce_max(strip_max((strip){ROW, values, .length = length}, &saw_nan)) > -V_INFINITY ||
        v_any(saw_nan)) {
      return false;
    }
  }
  return true;
}

// A masked row has come out as NaN, and the input, still untouched, tells it from a row with NaN.
static void zero_masked_rows(const staged_batch *b, grid values) {
  for (size_t line = 0; line < b->count; line++) {
    if (__builtin_isnan(*grid_at(values, 0, line)) && is_all_masked(b, line)) {
      for (size_t i = 0; i < b->length; i++) {
        *grid_at(values, i, line) = 0;
      }
    }
  }
}

static void softmax_staged(const softmax_walks *walks, const staged_batch *b) {
  const grid values = {b->buffers[0], b->as_columns ? (ptrdiff_t)b->count : 1,
                       b->as_columns ? 1 : (ptrdiff_t)b->length};
  in_stretches(b, load_stretch);
  softmax_panel(walks, b->call, &(panel){values, values, b->length, b->count});
  if (b->call->param_count && b->call->params[ULPB_ZERO_MASKED_ROWS] != 0) {
    zero_masked_rows(b, values);
  }
  in_stretches(b, finish_stretch);
}

// The two scales as one factor, if they are all the parameters do and the result has 8 bits; else
// 0.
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

static bool is_streamable(const ulpb_call *call, const nest *loops) {
  uintptr_t offsets = (uintptr_t)call->outputs[0]->data;
  for (size_t level = 0; level < loops->depth; level++) {
    offsets |= (uintptr_t)loops->around[level].step[1] * sizeof(float);
  }
  return offsets % (v_lanes() * sizeof(float)) == 0;
}

// Contiguous rows of one narrow type are converted as they are read and written, and huge tensors
// of f32 are streamed. False, having done nothing, for any other call.
static bool softmax_directly(panel_function *const rows_by_type[], const ulpb_call *call) {
  const ulpb_tensor *x = call->inputs[0];
  const ulpb_tensor *y = call->outputs[0];
  const float scale = sole_scale(call);
  nest loops;
  if (!rows_by_type || x->type != y->type || scale == 0 || (x->block | y->block) ||
      call->threads > 1 || axis_length(call) < LEAST_DIRECT_LENGTH || x->stride[call->axis] != 1 ||
      y->stride[call->axis] != 1 || !nest_open(&loops, call, call->axis, 1, 1) ||
      (x->type == ULPB_F32 && !(is_huge(call) && is_streamable(call, &loops)))) {
    return false;
  }
  do {
    const loop across = loops.around[0];
    rows_by_type[x->type](&(panel){{element_of(x, loops.offset[0]), 1, across.step[0]},
                                   {element_of(y, loops.offset[1]), 1, across.step[1]},
                                   loops.along.count,
                                   across.count,
                                   call->scratch,
                                   scale});
  } while (nest_next(&loops));
  v_stream_end();
  return true;
}

#define DEFINE_DIRECT_ROWS(name, type, narrow_type)                                                \
  static void name##_##type(const panel *lines) {                                                  \
    softmax_lines(&name##_recipe, ROW, narrow_type, !(narrow_type), lines);                        \
  }

#define DEFINE_SOFTMAX_ENTRY(name, rows_by_type)                                                   \
  static void name##_staged(const staged_batch *b) { softmax_staged(&name##_walks, b); }           \
  static void name##_part(const ulpb_call *call) {                                                 \
    if (call->scratch && softmax_directly(rows_by_type, call)) {                                   \
      return;                                                                                      \
    }                                                                                              \
    if (is_plain(call)) {                                                                          \
      softmax_plain(&name##_walks, call);                                                          \
    } else {                                                                                       \
      stage_call(call, 1, name##_staged);                                                          \
    }                                                                                              \
  }                                                                                                \
  static void name(const ulpb_call *call) {                                                        \
    if (!split_across_threads(call, call->axis, name##_part)) {                                    \
      name##_part(call);                                                                           \
    }                                                                                              \
    finish_blocks(call);                                                                           \
  }

// The arguments after the name initialise a softmax_recipe. The first form gives only f32.
#define DEFINE_SOFTMAX_TO_F32(name, ...)                                                           \
  DEFINE_SOFTMAX_WALKS(name, __VA_ARGS__)                                                          \
  DEFINE_SOFTMAX_ENTRY(name, NULL)

#define DEFINE_SOFTMAX(name, ...)                                                                  \
  DEFINE_SOFTMAX_WALKS(name, __VA_ARGS__)                                                          \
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
