// The norms' steps for the row driver. A batch's call has the weights, contiguous and of x's type.
#pragma once

#include "backends/layout/rows.h"
#include "backends/ops/norm/finish.h"
#include "backends/ops/norm/passes.h"

typedef struct {
  const void *gamma, *beta;
} norm_weights;

// From the batch's first element on. A thread's batch is one share of a row.
INLINE norm_weights weights_of(const batch *b) {
  const ptrdiff_t start = b->shares ? (ptrdiff_t)b->first_line * b->x.across : 0;
  return (norm_weights){
      .gamma = advanced(b->call->inputs[1]->data, b->x.type, start),
      .beta = advanced(b->call->inputs[b->call->input_count - 1]->data, b->x.type, start)};
}

#define DECLARE_OUTPUT(name, is_centred, may_scale, weights, b, w)                                 \
  const norm_state *name##_state = (b)->state;                                                     \
  vf32 name##_scale = load_per_line(w, name##_state->scale);                                       \
  vf32 name##_shift = load_per_line(w, name##_state->shift);                                       \
  vf32 name##_factor = load_per_line(w, name##_state->factor);                                     \
  vf32 name##_offset = load_per_line(w, name##_state->offset);                                     \
  const norm_output name = {.centred = (is_centred),                                               \
                            .scales = (may_scale),                                                 \
                            .s = strip_of(b, (b)->x, (b)->y, w),                                   \
                            .gamma = (weights).gamma,                                              \
                            .beta = (weights).beta,                                                \
                            .scale = &name##_scale,                                                \
                            .shift = &name##_shift,                                                \
                            .factor = &name##_factor,                                              \
                            .offset = &name##_offset}

// A line's origin is its first element. A row stores a whole vector; later rows overwrite the rest.
INLINE void origin_strip(norm_state *state, const batch *b, window w) {
  const strip s = strip_of(b, b->x, b->y, w);
  const bool is_short = s.x_type == ULPB_F32 && s.length < strip_advance(s);
  v_store(state->origin + w.line, is_short ? strip_load(s, 0, true) : strip_load(s, 0, false));
}

INLINE void sum_join(wide_sum sum, wide_sum other) {
  *sum.low = w_add(*sum.low, *other.low);
  *sum.high = w_add(*sum.high, *other.high);
}

INLINE void store_totals(double *totals, window w, wide_sum sum) {
  if (is_row(w.kind)) {
    totals[w.line] = w_reduce_add(*sum.low, *sum.high);
  } else {
    w_store(totals + w.line, *sum.low, *sum.high);
  }
}

// Also writes the same line of the batch `earlier`, unless that is NULL. One row's loads then
// overlap another's stores.
INLINE void moments_strip(bool centred, const batch *earlier, norm_weights weights, const batch *b,
                          window w) {
  norm_state *state = b->state;
  const strip s = strip_of(b, b->x, b->y, w);
  DECLARE_MOMENTS(even, centred, centred ? load_per_line(w, state->origin) : v_set(0));
  DECLARE_MOMENTS(odd, centred, *even.origin);
  size_t at = 0;
  if (earlier) {
    DECLARE_OUTPUT(o, centred, false, weights, earlier, w);
    at = output_pass(o, true, even, odd, s);
  }
  for (; !earlier && at + 4 * strip_advance(s) <= s.length; at += 4 * strip_advance(s)) {
    add_four(even, odd, s, at);
  }
  add_rest(even, s, at, centred ? state->origin[w.line] : 0);
  sum_join(even.sum, odd.sum);
  sum_join(even.squares, odd.squares);
  if (centred) {
    store_totals(state->sum, w, even.sum);
  } else {
    sum_join(even.squares, even.sum);
  }
  store_totals(state->squares, w, even.squares);
}

// Rows of fewer than four vectors skip the unrolled loop, whose set-up would cost more than their
// sums.
INLINE bool has_short_rows(pass_format format, const batch *b) {
  return format.kind == ROW && !format.streams && b->length < 4 * v_lanes();
}

INLINE void short_moments_strip(bool centred, const batch *b, window w) {
  norm_state *state = b->state;
  const float origin = centred ? state->origin[w.line] : 0;
  DECLARE_MOMENTS(m, centred, v_set(origin));
  add_rest(m, strip_of(b, b->x, b->y, w), 0, origin);
  if (centred) {
    store_totals(state->sum, w, m.sum);
  }
  store_totals(state->squares, w, m.squares);
}

INLINE void output_strip(bool centred, norm_weights weights, const batch *b, window w) {
  DECLARE_OUTPUT(o, centred, true, weights, b, w);
  output_pass(o, false, (moments){0}, (moments){0}, o.s);
}

INLINE void short_output_strip(bool centred, norm_weights weights, const batch *b, window w) {
  DECLARE_OUTPUT(o, centred, true, weights, b, w);
  short_output_pass(o);
}

INLINE void doubles_strip(norm_weights weights, const batch *b, window w) {
  const norm_state *state = b->state;
  vf64 low = w_set(state->squares[w.line]);
  vf64 high = low;
  if (!is_row(w.kind)) {
    w_load(state->squares + w.line, &low, &high);
  }
  output_in_doubles(strip_of(b, b->x, b->y, w), weights.gamma, low, high);
}

// The passes of one norm, in one format.
typedef struct {
  pass_function *origins, *moments, *emit;
  void (*moments_and_emit)(const batch *b, const batch *earlier);
} norm_passes;

INLINE void find_moments(bool centred, pass_format format, norm_passes passes, const batch *b,
                         const batch *earlier) {
  const norm_state *state = b->state;
  if (earlier && !has_short_rows(format, b) && (centred || !state->needs_scales)) {
    passes.moments_and_emit(b, earlier);
    return;
  }
  if (earlier) {
    passes.emit(earlier);
  }
  run_pass(b, passes.moments);
}

// The most that the mean square may exceed the variance by. The additions lose 2^-53 each, the
// cancellation multiplies that, and the factor may lose 0.2 u. In f16 it is 2^-22 and 2^-13.
INLINE double most_cancellation(pass_format format, size_t length) {
  const size_t depth = length / (is_row(format.kind) ? 2 * v_lanes() : 2) + 16;
  return format.type == ULPB_F16 ? 0x1p9 : 0x1p26 / (double)depth;
}

// If an origin was an outlier, the lines are added up again, about their means.
INLINE void reduce_lines(bool centred, pass_format format, norm_passes passes, const batch *b,
                         const batch *earlier) {
  norm_state *state = b->state;
  if (!centred) {
    find_moments(false, format, passes, b, earlier);
    finish_rms_norm(b);
    return;
  }
  batch first = *b;
  first.count = b->shares ? 1 : b->count;
  passes.origins(&first);
  for (size_t i = first.count; i < b->count; i++) {
    state->origin[i] = state->origin[0];
  }
  find_moments(true, format, passes, b, earlier);
  if (!finish_layer_norm(b, most_cancellation(format, b->length))) {
    run_pass(b, passes.moments);
    finish_layer_norm(b, V_INFINITY);
  }
}

// The last arguments are fields of the format.
#define DEFINE_NORM_STEPS(name, centred, ...)                                                      \
  static const pass_format name##_format = {__VA_ARGS__};                                          \
  static void name##_origins(const batch *b) {                                                     \
    FOR_EACH_STRIP(name##_format, b, origin_strip, b->state);                                      \
  }                                                                                                \
  static __attribute__((noinline)) void name##_moments(const batch *b) {                           \
    if (has_short_rows(name##_format, b)) {                                                        \
      FOR_EACH_STRIP(name##_format, b, short_moments_strip, centred);                              \
      return;                                                                                      \
    }                                                                                              \
    FOR_EACH_STRIP(name##_format, b, moments_strip, centred, NULL, (norm_weights){0});             \
  }                                                                                                \
  static __attribute__((noinline)) void name##_emit(const batch *b) {                              \
    const norm_weights weights = weights_of(b);                                                    \
    if (!(centred) && ((const norm_state *)b->state)->needs_doubles) {                             \
      FOR_EACH_STRIP(name##_format, b, doubles_strip, weights);                                    \
    } else if (has_short_rows(name##_format, b)) {                                                 \
      FOR_EACH_STRIP(name##_format, b, short_output_strip, centred, weights);                      \
    } else {                                                                                       \
      FOR_EACH_STRIP(name##_format, b, output_strip, centred, weights);                            \
    }                                                                                              \
  }                                                                                                \
  static void name##_moments_and_emit(const batch *b, const batch *given) {                        \
    const batch earlier = batch_in(name##_format, given);                                          \
    const norm_weights weights = weights_of(b);                                                    \
    FOR_EACH_STRIP(name##_format, b, moments_strip, centred, &earlier, weights);                   \
  }                                                                                                \
  static void name##_reduce(batch *b, const batch *earlier) {                                      \
    reduce_lines(centred, name##_format,                                                           \
                 (norm_passes){.origins = name##_origins,                                          \
                               .moments = name##_moments,                                          \
                               .emit = name##_emit,                                                \
                               .moments_and_emit = name##_moments_and_emit},                       \
                 b, name##_format.kind == ROW ? earlier : NULL);                                   \
  }
