// A few columns that fill their memory, as with a small inner dimension. Taking several rows as one
// makes more columns, each a share of one true column.
#pragma once

#include "backends/kernels/softmax_shares.h"

// How many rows to take as one. Long columns repay the joining of whole vectors of shares; others
// fill one vector as well as they can.
static inline size_t fold_of(const panel *p) {
  const ptrdiff_t count = (ptrdiff_t)p->count;
  if (p->x.along != count || p->y.along != count || p->count >= v_lanes()) {
    return 1;
  }
  if (p->length >= 16 * v_lanes() && p->count * v_lanes() <= BATCH_LINES && v_lanes() % p->count) {
    return v_lanes();
  }
  return p->length >= 2 * v_lanes() ? (uint32_t)v_lanes() / (uint32_t)p->count : 1;
}

// The rows that are left over go on where the others ended, in some of the same lanes.
#define SWEEP_FOLDED(parts, visit, ...)                                                            \
  _Pragma("GCC unroll 1") for (const batch *part = parts; part < (parts) + 2; part++) {            \
    SWEEP(COLUMNS, part, visit, __VA_ARGS__);                                                      \
  }

INLINE void softmax_folded(const softmax_recipe *recipe, const panel *p) {
  line_state state;
  const size_t fold = fold_of(p);
  const size_t rows = p->length / fold;
  const size_t shares = p->count * fold;
  const grid x = {p->x.base, (ptrdiff_t)shares, 1};
  const grid y = {p->y.base, (ptrdiff_t)shares, 1};
  batch parts[] = {{x, y, y, rows, shares, 64, &state},
                   {x, y, y, rows + 1, p->length % fold * p->count, 1, &state, .spare = -V_INFINITY,
                    .first = rows}};
  const float centre =
      !p->must_not_guess && may_guess(recipe, x.base, y.base) ? guess_centre(COLUMNS, parts) : FAR;
  bool suited = __builtin_fabsf(centre) < FAR;
  if (suited) {
    DECLARE_FRAME(guess, recipe, false, v_set(centre));
    parts[0].spare = centre;
    SWEEP_FOLDED(parts, sum_strip, recipe, guess, part, NULL)
    suited = finish_shares(recipe, COLUMNS, &guess, parts, p->count, p->length);
  }
  if (!suited) {
    SWEEP_FOLDED(parts, max_strip, part)
    share_maxima(state.centre, p->count, shares);
    SWEEP_FOLDED(parts, exact_sum_strip, recipe, part)
    finish_shares(recipe, COLUMNS, NULL, parts, p->count, p->length);
  }
  SWEEP_FOLDED(parts, output_strip, recipe, part)
}
