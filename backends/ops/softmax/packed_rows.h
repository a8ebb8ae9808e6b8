// packed.h for rows that lie end to end.
#pragma once

#include "backends/ops/softmax/packed.h"

// Tells the compiler when a row is less than two vectors, so that it drops the loops along it.
#define BY_LENGTH(pass, b, ...)                                                                    \
  ((b)->length < 2 * v_lanes() ? pass(__VA_ARGS__, *(b), v_lanes() + (b)->length % v_lanes())      \
                               : pass(__VA_ARGS__, *(b), (b)->length))

INLINE void find_row_maxima(float *maxima, packed_batch b, size_t length) {
  for (size_t line = 0; line < b.slabs; line++, b.x += length) {
    maxima[line] = v_reduce_max(short_max(row_strip(b.x, NULL, length)));
  }
}

INLINE void map_rows(const softmax_variant *variant, line_map map, packed_batch b, size_t length) {
  for (size_t line = 0; line < b.slabs; line++, b.x += length, b.y += b.y_stride) {
    float copies[3]; // which no store can change
    for (size_t i = 0; i < values_of(variant, map); i++) {
      copies[i] = map.values[i][line];
    }
    map_run(variant, (line_map){.step = map.step, .values = {copies, copies + 1, copies + 2}},
            row_window(ROW, 0, length), b.x, b.y, length);
  }
}

// For log_softmax, the held terms that reach the peak's stay out of the sum.
INLINE void sum_rows(const softmax_variant *variant, const float *terms, line_state *state,
                     packed_batch b, size_t length) {
  for (size_t line = 0; variant->logarithm && line < b.slabs; line += v_lanes()) {
    v_store(state->normaliser + line, v_bits_sub(top_term(state, line), v_bits_set(1)));
  }
  for (size_t line = 0; line < b.slabs; line++, terms += length) {
    vf64 low, high;
    const wide_sum sum = {.low = &low, .high = &high};
    vf32 held, pair, single;
    sum_made_terms(variant, sum, row_strip(terms, NULL, length), &held, &pair, &single);
    if (variant->logarithm) {
      const vmask at_top = v_less(v_set(state->normaliser[line]), held);
      held = v_select(at_top, v_set(0), held);
      state->ties[line] = (float)(v_count(at_top) - 1);
    }
    sum_add_pairs(sum, variant->adds_pairs, pair, v_add(single, held));
    state->sum[line] = w_reduce_add(low, high);
  }
}

INLINE void packed_row_maxima(const packed_batch *b, float *maxima) {
  BY_LENGTH(find_row_maxima, b, maxima);
}

INLINE void map_packed_rows(const softmax_variant *variant, line_map map, const packed_batch *b) {
  BY_LENGTH(map_rows, b, variant, map);
}

INLINE void sum_packed_rows(const softmax_variant *variant, const packed_batch *b,
                            const float *terms, line_state *state) {
  BY_LENGTH(sum_rows, b, variant, terms, state);
}
