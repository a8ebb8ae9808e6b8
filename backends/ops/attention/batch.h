// attention_softmax on a batch of rows. Each pass goes through all of them, so that one row's
// reductions overlap the next row's work.
#pragma once

#include "backends/ops/attention/passes.h"
#include "backends/ops/attention/softcap.h"

enum { X, MASK, SINK, QUERY, Y }; // a nest's operands; the offset of QUERY is the row's index

enum { BATCH_ROWS = 32, BATCH_SCORES = 2048 };

typedef struct attention_batch attention_batch;
typedef void attention_pass(attention_batch *b);

// What `prepare` settles. An operand that is `staged` is converted to or from floats in the
// scratch.
typedef struct {
  loop_nest nest;
  size_t length, pitch; // of a row, and of its room in the scratch
  size_t batch_rows;
  size_t tasks, piece; // the tasks take `piece` rows each, in turn
  size_t scratch_per_task;
  ptrdiff_t first_kept; // the columns that row 0 keeps, if causal
  uint32_t type, mask_type, sink_type;
  bool stages_x, stages_mask, stages_y;
  bool works_in_y; // and not in the scratch
  bool may_stream; // if y starts on a whole vector, since then every row does
  float scale;     // what is left of it after the cap
  softcap cap;
} attention_plan;

// One entry per row, and room for a whole vector at the last.
enum { ROW_ENTRIES = BATCH_ROWS + V_MAX_LANES };

struct attention_batch {
  _Alignas(64) double sum[ROW_ENTRIES];
  float sink[ROW_ENTRIES], peak[ROW_ENTRIES];
  float floor[ROW_ENTRIES], anchor[ROW_ENTRIES];
  float reciprocal[ROW_ENTRIES];
  float least[ROW_ENTRIES]; // a term below this would give a subnormal result
  attention_row rows[BATCH_ROWS];
  size_t count;
  bool streams;
  float *fours; // in the scratch
  const attention_plan *plan;
};

INLINE strip typed_row(uint32_t type, const void *data, size_t length) {
  return (strip){
      .kind = ROW, .x = data, .y = (void *)data, .x_type = type, .y_type = type, .length = length};
}

INLINE void score_rows(uint32_t type, uint32_t mask_type, attention_batch *b) {
  const size_t length = b->plan->length;
  const vf32 scale = v_set(b->plan->scale);
  for (size_t i = 0, count = b->count; i < count; i++) {
    const attention_row *row = &b->rows[i];
    b->peak[i] = score_pass(typed_row(type, row->x, length),
                            typed_row(mask_type, row->mask, length), scale, row);
  }
}

INLINE void output_rows(uint32_t type, bool streams, attention_batch *b) {
  const size_t length = b->plan->length;
  for (size_t i = 0, count = b->count; i < count; i++) {
    strip y = typed_row(type, b->rows[i].y, length);
    y.streams = streams;
    output_pass(y, &b->rows[i], v_set(b->least[i]), v_set(b->reciprocal[i]));
  }
}

#define DEFINE_SCORES(name, type, mask_type)                                                       \
  static void name(attention_batch *b) { score_rows(type, mask_type, b); }
#define DEFINE_PASSES(name, type)                                                                  \
  DEFINE_SCORES(score_##name, type, NO_MASK)                                                       \
  DEFINE_SCORES(score_##name##_f32, type, ULPB_F32)                                                \
  static void output_##name(attention_batch *b) { output_rows(type, false, b); }

DEFINE_PASSES(f32, ULPB_F32)
DEFINE_PASSES(f16, ULPB_F16)
DEFINE_PASSES(bf16, ULPB_BF16)
DEFINE_SCORES(score_f16_f16, ULPB_F16, ULPB_F16)
DEFINE_SCORES(score_bf16_bf16, ULPB_BF16, ULPB_BF16)

static void output_streamed(attention_batch *b) { output_rows(ULPB_F32, true, b); }

// By the types of x and of the mask.
static attention_pass *const SCORE_PASSES[][ULPB_BF16 + 1] = {
    [ULPB_F32] = {[NO_MASK] = score_f32, [ULPB_F32] = score_f32_f32},
    [ULPB_F16] = {[NO_MASK] = score_f16, [ULPB_F32] = score_f16_f32, [ULPB_F16] = score_f16_f16},
    [ULPB_BF16] = {
        [NO_MASK] = score_bf16, [ULPB_F32] = score_bf16_f32, [ULPB_BF16] = score_bf16_bf16}};

static attention_pass *const OUTPUT_PASSES[] = {
    [ULPB_F32] = output_f32, [ULPB_F16] = output_f16, [ULPB_BF16] = output_bf16};

static float read_float(uint32_t type, const void *element) {
  if (type == ULPB_F32) {
    return *(const float *)element;
  }
  float values[2 * V_MAX_LANES];
  to_floats(type, element, 1, 1, values);
  return values[0];
}

// A sink with no mask comes with a mask of one 0.
static void stage_mask(const attention_plan *plan, attention_row *row, float *floats) {
  const ptrdiff_t stride = plan->nest.along.stride[MASK];
  if (stride) {
    to_floats(plan->mask_type, row->mask, stride, row->kept, floats);
  } else {
    fill_vectors(row_strip(floats, floats, row->kept), 0, row->kept,
                 v_set(read_float(plan->mask_type, row->mask)));
  }
  row->mask = floats;
}

static void stage_inputs(attention_batch *b) {
  const attention_plan *plan = b->plan;
  const ptrdiff_t *strides = plan->nest.along.stride;
  for (attention_row *row = b->rows; row < b->rows + b->count; row++) {
    if (plan->stages_x) {
      to_floats(plan->type, row->x, strides[X], row->kept, row->w);
      row->x = row->w;
    }
    if (plan->cap.applies) {
      cap_row(plan->cap, row_strip(row->x, row->w, row->kept));
      row->x = row->w;
    }
    if (plan->stages_mask) {
      stage_mask(plan, row, b->fours + (row->w - b->rows[0].w)); // which are not yet in use
    }
  }
}

// Each sum starts from its sink's term.
INLINE void set_frames(bool narrow, attention_batch *b) {
  for (size_t i = 0; i < b->count; i += v_lanes()) {
    vf32 peak = v_load(b->peak + i);
    if (b->plan->sink_type) {
      peak = v_max(peak, v_load(b->sink + i));
      v_store(b->peak + i, peak);
    }
    const vf32 shift = peak_shift(peak);
    const vf32 floor = peak_floor(v_sub(peak, shift));
    const vf32 anchor = peak_anchor(narrow ? &EXP_16_BITS : &EXP_IN_PROPORTION, v_sub(peak, shift));
    v_store(b->floor + i, floor);
    v_store(b->anchor + i, anchor);
    const vf32 term = b->plan->sink_type
                          ? term_of(narrow, v_sub(v_load(b->sink + i), shift), floor, anchor)
                          : v_set(0);
    w_store(b->sum + i, v_widen_low(term), v_widen_high(term));
  }
}

INLINE void shift_row(const attention_row *row, float peak) {
  float *w = row->w;
  for (size_t at = row->start, end = row->end; at < end; at += v_lanes()) {
    v_store(w + at, v_sub(v_load(w + at), v_set(peak)));
  }
}

static void trim_and_shift_rows(attention_batch *b) {
  for (size_t i = 0, count = b->count; i < count; i++) {
    trim_row(&b->rows[i], b->peak[i]);
    if (__builtin_expect(!(__builtin_fabsf(b->peak[i]) < NEAR_PEAK), 0)) {
      shift_row(&b->rows[i], b->peak[i]);
    }
  }
}

// Meanwhile it fetches the output that is written next, and what are likely the next batch's
// inputs.
INLINE void sum_rows(bool narrow, attention_batch *b) {
  const attention_plan *plan = b->plan;
  const size_t count = b->count;
  const ptrdiff_t *strides = plan->nest.around[0].stride;
  const size_t width = narrow ? 2 : sizeof(float);
  const size_t mask_width = type_bytes(plan->mask_type);
  const ptrdiff_t x_ahead = strides[X] * (ptrdiff_t)(count * width);
  const ptrdiff_t mask_ahead = strides[MASK] * (ptrdiff_t)(count * mask_width);
  const ptrdiff_t y_ahead = plan->works_in_y ? strides[Y] * (ptrdiff_t)(count * width) : 0;
  float *fours[BATCH_ROWS + 1];
  fours[0] = b->fours;
  set_frames(narrow, b);
  trim_and_shift_rows(b);
  for (size_t i = 0; i < count; i++) {
    const attention_row *row = &b->rows[i];
    const lookahead next = {.x = (const char *)row->x + x_ahead,
                            .mask = (const char *)row->mask + mask_ahead,
                            .y = b->streams ? (char *)row->w : (char *)row->y + y_ahead,
                            .width = width,
                            .mask_width = mask_width};
    fours[i + 1] = term_pass(narrow, row, v_set(b->floor[i]), v_set(b->anchor[i]), next, fours[i]);
  }
  for (size_t i = 0; i < count; i++) {
    b->sum[i] += total_of(fours[i], fours[i + 1]);
  }
}

static __attribute__((noinline)) void sum_f32(attention_batch *b) { sum_rows(false, b); }
static __attribute__((noinline)) void sum_16_bits(attention_batch *b) { sum_rows(true, b); }

// A row that is wholly masked has no term near 2^80, and gets a reciprocal of 0. One with a NaN is
// trimmed to nothing, so that no payload of a mask's reaches the rounding to bf16.
INLINE void take_reciprocals(attention_batch *b) {
  for (size_t i = 0; i < b->count; i += v_lanes()) {
    vf64 low, high;
    w_load(b->sum + i, &low, &high);
    const vf32 sum = v_narrow(low, high);
    const vmask is_masked = v_less(sum, v_set(1));
    const vmask has_nan = v_unordered(sum, sum);
    const vf32 reciprocal = v_narrow(w_div(w_set(1), low), w_div(w_set(1), high));
    v_store(b->reciprocal + i, v_select(is_masked, v_set(0), reciprocal));
    v_store(b->least + i, v_mul(v_max(sum, v_set(2)), v_set(0x1.ffp-127f)));
    for (size_t row = i; v_any(has_nan) && row < at_most(i + v_lanes(), b->count); row++) {
      if (__builtin_isnan(b->sum[row])) {
        b->rows[row].start = b->rows[row].end = 0;
      }
    }
  }
}

static void store_staged(attention_batch *b) {
  const attention_plan *plan = b->plan;
  void *outputs[BATCH_ROWS];
  for (size_t i = 0; i < b->count; i++) {
    outputs[i] = b->rows[i].y;
    b->rows[i].y = b->rows[i].w;
  }
  output_f32(b);
  for (size_t i = 0; i < b->count; i++) {
    from_floats(plan->type, outputs[i], plan->nest.along.stride[Y], plan->length, b->rows[i].w);
  }
}

static void run_batch(attention_batch *b) {
  const attention_plan *plan = b->plan;
  if (plan->stages_x || plan->stages_mask || plan->cap.applies) {
    stage_inputs(b);
  }
  SCORE_PASSES[plan->stages_x ? ULPB_F32 : plan->type]
              [plan->stages_mask ? ULPB_F32 : plan->mask_type](b);
  (plan->type == ULPB_F32 ? sum_f32 : sum_16_bits)(b);
  take_reciprocals(b);
  if (V_STREAMS && b->streams) {
    output_streamed(b);
  } else {
    (plan->stages_y ? store_staged : OUTPUT_PASSES[plan->type])(b);
  }
  b->count = 0;
}
