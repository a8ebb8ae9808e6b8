// The default variant on f32, in every layout. See contiguous.h for what must be defined.
#pragma once

#define STRIPS_ARE_F32 true
#define FIELDS DEFAULT_VARIANT, .rough_ln2 = LOGARITHM
#include "backends/ops/softmax/contiguous.h"
#include "backends/ops/softmax/packed_columns.h"
#include "backends/ops/softmax/packed_rows.h"

EXPANDED(DEFINE_STRIDED_STEPS, NAMED(f32), VARIANT)

static void sum_packed_rows_of_variant(const packed_batch *b, const float *terms,
                                       line_state *state) {
  sum_packed_rows(&VARIANT, b, terms, state);
}

static void sum_packed_columns_of_variant(const packed_batch *b, const float *terms,
                                          line_state *state) {
  sum_packed_columns(&VARIANT, b, terms, state);
}

static void packed_rows(const packed_batch *b, guess_record *guesses) {
  const packed_passes passes = {.find_maxima = packed_row_maxima,
                                .map = map_packed_rows,
                                .sum = sum_packed_rows_of_variant,
                                .rows = true};
  softmax_packed(&VARIANT, passes, b, guesses);
}

static void packed_columns(const packed_batch *b, guess_record *guesses) {
  const packed_passes passes = {.find_maxima = packed_column_maxima,
                                .map = map_packed_columns,
                                .sum = sum_packed_columns_of_variant};
  softmax_packed(&VARIANT, passes, b, guesses);
}

const row_operation UPPER_NAMED(F32) = {
    EXPANDED(F32_STEPS, NAMED(f32)), .keeps_values = !LOGARITHM,       .large_batches = LOGARITHM,
    .emits_earlier = true,           .looks_ahead = V_OVERLAPS_BLOCKS, .lone_row = lone_row,
    .packed_rows = packed_rows,      .packed_columns = packed_columns};

void NAMED(dense)(const float *x, float *y, size_t rows, size_t length, float *scratch) {
  run_dense(x, y, rows, length, scratch);
}
