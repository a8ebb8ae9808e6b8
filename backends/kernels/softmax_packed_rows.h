// softmax_packed.h for rows that lie end to end.
#pragma once

#include "backends/kernels/softmax_packed.h"

INLINE void sum_packed_rows(const softmax_recipe *recipe, packed_batch b, size_t length,
                            const float *terms, line_state *state) {
  for (size_t line = 0; line < b.slabs; line++, terms += length, b.x += length) {
    vf64 low, high;
    const vf32 peak =
        sum_made_terms(recipe, (tally){&low, &high}, (strip){ROW, terms, .length = length},
                       (strip){ROW, b.x, .length = length});
    state->sum[line] = w_reduce_add(low, high);
    if (recipe->logarithm) {
      state->peak[line] = v_reduce_max(peak);
    }
  }
}

INLINE void output_packed_rows(const softmax_recipe *recipe, packed_batch b, size_t length,
                               const float *terms, const line_state *state) {
  const float *from = recipe->logarithm ? b.x : terms;
  for (size_t line = 0; line < b.slabs; line++, from += length, b.y += b.y_step) {
    output_run(recipe, (run_factors){ROW, state->peak + line, state->first + line}, from, b.y,
               length);
  }
}

// Tells the compiler when a row is less than two vectors, so that it drops the loops along it.
#define BY_LENGTH(pass, recipe, b, ...)                                                            \
  ((b).length < 2 * v_lanes() ? pass(recipe, b, v_lanes() + (b).length % v_lanes(), __VA_ARGS__)   \
                              : pass(recipe, b, (b).length, __VA_ARGS__))

INLINE bool softmax_packed_rows(const softmax_recipe *recipe, packed_batch b, float centre) {
  _Alignas(64) float terms[BUFFER_TERMS];
  line_state state;
  state.sum[0] = state.peak[0] = 0; // GCC cannot see that there is a row to write them
  DECLARE_FRAME(guess, recipe, false, v_set(centre));
  make_terms(recipe, guess, b.x, terms, b.slabs * b.length);
  BY_LENGTH(sum_packed_rows, recipe, b, terms, &state);
  if (!finish_packed(recipe, guess, &state, b, terms)) {
    return false;
  }
  BY_LENGTH(output_packed_rows, recipe, b, terms, &state);
  return true;
}
