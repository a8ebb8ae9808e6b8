// packed.h for lines that lie side by side. Only a lone slab, of a vector's width or more, may have
// gaps between its rows.
//
// In a wide slab, the last vector of columns overlaps the one before. In a narrow one, vectors
// advance by a multiple of the width, so that lane i always holds line i % width: those lanes are
// shares.
#pragma once

#include "backends/ops/softmax/packed.h"

INLINE bool is_narrow(const packed_batch *b) { return v_lanes() > 1 && b->width < v_lanes(); }

// How a narrow slab is read: whole vectors `step` apart, and then `rest` elements.
typedef struct {
  size_t step, vectors, rest;
} narrow_slab;

INLINE narrow_slab narrow_slab_of(const packed_batch *b) {
  const uint32_t size = (uint32_t)(b->length * b->width);
  const uint32_t step = (uint32_t)v_lanes() / (uint32_t)b->width * (uint32_t)b->width;
  const uint32_t vectors = (size - (uint32_t)v_lanes()) / step + 1;
  return (narrow_slab){.step = step, .vectors = vectors, .rest = size - vectors * step};
}

INLINE void packed_column_maxima(const packed_batch *b, float *maxima) {
  const narrow_slab narrow = is_narrow(b) ? narrow_slab_of(b) : (narrow_slab){0};
  const float *x = b->x;
  for (size_t i = 0; i < b->slabs; i++, x += b->length * b->width, maxima += b->width) {
    if (is_narrow(b)) {
      const vf32 rest = v_load_first(x + narrow.vectors * narrow.step, narrow.rest, -V_INFINITY);
      v_store(maxima, v_max(rest, short_max(column_strip(x, NULL, (ptrdiff_t)narrow.step,
                                                         narrow.vectors))));
      join_maxima(maxima, b->width, narrow.step);
      continue;
    }
    for (size_t next = 0; next < b->width; next += v_lanes()) {
      const size_t column = at_most(next, b->width - v_lanes());
      v_store(maxima + column, short_max(column_strip(x + column, NULL, b->x_stride, b->length)));
    }
  }
}

// For log_softmax, the held term stays out, unless it is NaN.
INLINE vf32 last_term(const softmax_variant *variant, vf32 held) {
  return variant->logarithm ? v_sub(held, held) : held;
}

INLINE void sum_wide_slab(const softmax_variant *variant, const packed_batch *b, const float *terms,
                          double *sums) {
  for (size_t next = 0; next < b->width; next += v_lanes()) {
    const size_t column = at_most(next, b->width - v_lanes());
    vf64 low, high;
    const wide_sum sum = {.low = &low, .high = &high};
    vf32 held, pair, single;
    sum_made_terms(variant, sum, column_strip(terms + column, NULL, (ptrdiff_t)b->width, b->length),
                   &held, &pair, &single);
    sum_add_pairs(sum, variant->adds_pairs, pair, v_add(single, last_term(variant, held)));
    w_store(sums + column, low, high);
  }
}

INLINE void sum_narrow_slab(const softmax_variant *variant, narrow_slab slab, size_t width,
                            const float *terms, double *sums) {
  vf64 low, high;
  const wide_sum sum = {.low = &low, .high = &high};
  vf32 held, pair, single;
  sum_made_terms(variant, sum, column_strip(terms, NULL, (ptrdiff_t)slab.step, slab.vectors), &held,
                 &pair, &single);
  if (slab.rest) {
    const vf32 rest = v_load_first(terms + slab.vectors * slab.step, slab.rest, 0);
    sum_add(sum, unheld(variant, &held, rest));
  }
  sum_add_pairs(sum, variant->adds_pairs, pair, v_add(single, last_term(variant, held)));
  w_store(sums, low, high);
  float tops[V_MAX_LANES];
  v_store(tops, held);
  for (size_t i = slab.step; variant->logarithm && i-- > width;) { // a line holds only its largest
    sums[i] += tops[i] < tops[i - width] ? tops[i] : tops[i - width];
    tops[i - width] = tops[i] > tops[i - width] ? tops[i] : tops[i - width];
  }
  add_shares(sums, width, slab.step);
}

INLINE void sum_packed_columns(const softmax_variant *variant, const packed_batch *b,
                               const float *terms, line_state *state) {
  const narrow_slab narrow = is_narrow(b) ? narrow_slab_of(b) : (narrow_slab){0};
  for (size_t i = 0; i < b->slabs; i++, terms += b->length * b->width) {
    if (is_narrow(b)) {
      sum_narrow_slab(variant, narrow, b->width, terms, state->sum + i * b->width);
    } else {
      sum_wide_slab(variant, b, terms, state->sum + i * b->width);
    }
  }
}

// Element i belongs to line i % width. With the lines' values laid out repeatedly, the vector at i
// loads its own from offset i % width.
INLINE void map_gapless_slab(const softmax_variant *variant, line_map map, packed_batch b,
                             size_t line) {
  float repeated[3][BATCH_LINES + 3 * V_MAX_LANES];
  for (size_t at = 0, from = 0; at < v_lanes() + b.width - 1;) {
    for (size_t i = 0; i < values_of(variant, map); i++) {
      v_store(repeated[i] + at, v_load(map.values[i] + line + from));
    }
    const size_t count = at_most(b.width - from, v_lanes());
    at += count;
    from = from + count < b.width ? from + count : 0;
  }
  map = (line_map){.step = map.step, .values = {repeated[0], repeated[1], repeated[2]}};
  const size_t size = b.length * b.width;
  const size_t turn = (uint32_t)v_lanes() % (uint32_t)b.width;
  window w = {.kind = COLUMNS};
  size_t at = 0;
  for (; at + v_lanes() <= size; at += v_lanes()) {
    v_store(b.y + at, mapped(variant, map, w, v_load(b.x + at)));
    w.line += w.line + turn < b.width ? turn : turn - b.width;
  }
  if (at < size) {
    v_store_first(b.y + at, size - at,
                  mapped(variant, map, w, v_load_first(b.x + at, size - at, 0)));
  }
}

INLINE void map_packed_columns(const softmax_variant *variant, line_map map,
                               const packed_batch *given) {
  packed_batch b = *given;
  const bool gapless = b.x_stride == (ptrdiff_t)b.width && b.y_stride == b.x_stride;
  // A wide slab repays the set-up of a flat pass only if overlapping vectors would waste much.
  const bool is_flat = is_narrow(&b) || (keeps_terms(variant) && v_lanes() >= 16 && gapless &&
                                         b.width % v_lanes() && b.length * b.width >= 1024);
  for (size_t line = 0; line < b.slabs * b.width; line += b.width) {
    if (is_flat) {
      map_gapless_slab(variant, map, b, line);
      b.x += b.length * b.width;
      b.y += b.length * b.width;
      continue;
    }
    for (size_t at = 0; at < b.length; at++, b.x += b.x_stride, b.y += b.y_stride) {
      map_run(variant, map, (window){.kind = COLUMNS, .line = line}, b.x, b.y, b.width);
    }
  }
}
