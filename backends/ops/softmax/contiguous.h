// Contiguous rows of f32, for a variant that may flush. The file that includes this defines the
// variant's FIELDS and LOGARITHM, and NAMED(x) and UPPER_NAMED(x), which put its name before x.
#pragma once

#include "backends/ops/softmax/batch.h"

DEFINE_VARIANT(VARIANT, FIELDS, .logarithm = LOGARITHM)
#define EXPANDED(macro, ...) macro(__VA_ARGS__) // so that the macro pastes the name itself
EXPANDED(DEFINE_STEPS, NAMED(f32_rows), VARIANT, .kind = ROW, .type = ULPB_F32)

INLINE batch lone_batch(const float *x, float *y, float *terms, size_t length, line_state *state) {
  return (batch){.x = f32_grid(x, 1, 0),
                 .y = f32_grid(y, 1, 0),
                 .kept = f32_grid(terms, 1, 0),
                 .length = length,
                 .count = 1,
                 .state = state};
}

static __attribute__((noinline)) void end_lone_row(const float *x, float *y, float *terms,
                                                   size_t length, line_state *state) {
  const batch b = lone_batch(x, y, terms, length, state);
  sum_exactly(&NAMED(f32_rows_passes), &b, false);
  VARIANT_finish(&b, true);
  NAMED(f32_rows_emit)(&b);
}

// The passes of a batch in one function, with no loop over lines.
static void lone_row(const float *x, float *y, size_t length) {
  _Alignas(64) float terms[BATCH_ELEMENTS];
  line_state state;
  state.sum[0] = state.peak[0] = 0; // GCC cannot see that they are written first
  const batch b = lone_batch(x, y, terms, length, &state);
  const window w = row_window(ROW, 0, length);
  begin_batch(&VARIANT, &b, NULL);
  const float centre = state.centre[0] = v_reduce_max(sample_max(row_strip(x, NULL, length)));
  const sum_pass pass = {.guessed = true, .earlier = &b, .range = state.range};
  const bool summed =
      __builtin_fabsf(centre) < FARTHEST_GUESS && sum_part(&VARIANT, pass, v_set(centre), &b, w, w);
  if (__builtin_expect(!summed, 0)) {
    end_lone_row(x, y, terms, length, &state);
    return;
  }
  finish_lines(&VARIANT, true, &state, 1);
  // With 16 lanes, lifting costs less than reading the mode.
  if (!LOGARITHM && SUBNORMALS_MAY_STALL &&
      (v_lanes() >= 16 || !is_worth_flushing(length) || subnormals_stall())) {
    output_strip(&VARIANT, true, &b, w);
  } else {
    output_strip(&VARIANT, false, &b, w);
  }
}

#if V_STREAMS
DEFINE_STEPS(streamed, VARIANT, .kind = ROW, .type = ULPB_F32, .streams = true)
const row_operation UPPER_NAMED(STREAMED) = {.inputs = 1,
                                             .rows = ROW_STEPS(streamed),
                                             .keeps_values = !LOGARITHM,
                                             .large_batches = LOGARITHM,
                                             .emits_earlier = true,
                                             .streams = true};
#else
const row_operation UPPER_NAMED(STREAMED) = {0};
#endif

INLINE void run_dense(const float *x, float *y, size_t rows, size_t length,
                      float *scratch) { // NOLINT(readability-non-const-parameter)
  const uint32_t mode = flush_begin(is_worth_flushing(rows * length));
  if (rows == 1 && length <= BATCH_ELEMENTS) {
    lone_row(x, y, length);
  } else {
    run_panel(V_STREAMS && scratch ? &UPPER_NAMED(STREAMED) : &UPPER_NAMED(F32),
              &(panel){.x = f32_grid(x, 1, (ptrdiff_t)length),
                       .y = f32_grid(y, 1, (ptrdiff_t)length),
                       .length = length,
                       .count = rows,
                       .call = &(ulpb_call){.threads = 1, .scratch = scratch}});
  }
  flush_end(mode);
}
