// A strip is the run of vectors that one pass walks: along one line, or across several at once.
#pragma once

#include "backends/kernels/convert.h"
#include "backends/kernels/few_bytes.h"

typedef enum {
  ROW,         // one contiguous line; the lanes are neighbours on it
  SPREAD_ROW,  // the same at any step
  COLUMNS,     // a line per lane, side by side in memory
  FEW_COLUMNS, // the same with only `width` lanes
} walk;

typedef struct {
  walk kind;
  const float *x;
  float *y;
  ptrdiff_t x_step, y_step; // along the line
  size_t length;
  size_t width;
  uint32_t x_type, y_type; // of a ROW of narrow elements, at least a vector long; else 0
  bool streams;            // y is a ROW of floats that no cache could hold; see align_output
  float spare;             // what the lanes past FEW_COLUMNS read
} strip;

// `p` is a pointer to floats only in name if there is a narrow type.
INLINE float *advanced(const float *p, uint32_t narrow_type, ptrdiff_t elements) {
  return (float *)((const char *)p +
                   elements * (ptrdiff_t)type_bytes(narrow_type ? narrow_type : ULPB_F32));
}

INLINE bool is_row(walk kind) { return kind == ROW || kind == SPREAD_ROW; }

// How far one vector advances along the line.
INLINE size_t strip_advance(strip s) { return is_row(s.kind) ? v_lanes() : 1; }

// The elements of a row after its last whole vector.
INLINE size_t strip_tail(strip s) { return is_row(s.kind) ? s.length % v_lanes() : 0; }

// Loads the vector at element `at`, which is the row's tail if `tail`. Lanes past a row's end hold
// `fill`.
INLINE vf32 strip_load_or(strip s, size_t at, bool tail, float fill) {
  const float *p = advanced(s.x, s.x_type, (ptrdiff_t)at * (s.kind == ROW ? 1 : s.x_step));
  if (s.x_type && tail) { // the row's last whole vector, moved down
    float last[V_MAX_LANES];
    v_store(last, load_as_floats(s.x_type,
                                 advanced(p, s.x_type, (ptrdiff_t)(strip_tail(s) - v_lanes()))));
    return v_load_first(last + v_lanes() - strip_tail(s), strip_tail(s), fill);
  }
  if (s.x_type) {
    return load_as_floats(s.x_type, p);
  }
  if (s.kind == SPREAD_ROW) {
    return v_gather(p, s.x_step, tail ? strip_tail(s) : v_lanes(), fill);
  }
  if (s.kind == FEW_COLUMNS) {
    return v_load_first(p, s.width, s.spare);
  }
  return tail ? v_load_first(p, strip_tail(s), fill) : v_load(p);
}

// -inf adds nothing to a maximum or to a sum of exponentials.
INLINE vf32 strip_load(strip s, size_t at, bool tail) {
  return strip_load_or(s, at, tail, -V_INFINITY);
}

INLINE void strip_store(strip s, size_t at, bool tail, vf32 v) {
  float *p = advanced(s.y, s.y_type, (ptrdiff_t)at * (s.kind == ROW ? 1 : s.y_step));
  if (s.y_type && tail) {
    _Alignas(64) char packed[V_MAX_LANES * sizeof(float)];
    store_from_floats(s.y_type, packed, v);
    copy_few_bytes(p, packed, strip_tail(s) * type_bytes(s.y_type));
  } else if (s.y_type) {
    store_from_floats(s.y_type, p, v);
  } else if (s.kind == SPREAD_ROW) {
    v_scatter(p, s.y_step, tail ? strip_tail(s) : v_lanes(), v);
  } else if (s.kind == FEW_COLUMNS || tail) {
    v_store_first(p, tail ? strip_tail(s) : s.width, v);
  } else if (s.streams) {
    v_stream(p, v);
  } else {
    v_store(p, v);
  }
}

// Moves the strip on, and leaves its length to the caller.
INLINE void strip_skip(strip *s, size_t count) {
  s->x = advanced(s->x, s->x_type, (ptrdiff_t)count * (s->kind == ROW ? 1 : s->x_step));
  s->y = advanced(s->y, s->y_type, (ptrdiff_t)count * (s->kind == ROW ? 1 : s->y_step));
}

// Loads the whole vector at `at` and the three after it. bf16 comes in another order, which
// strip_store4 undoes.
INLINE void strip_load4(strip s, size_t at, vf32 *a, vf32 *b, vf32 *c, vf32 *d) {
  if (s.kind == ROW && !s.x_type) {
    v_load4(s.x + at, a, b, c, d);
    return;
  }
  if (s.x_type == ULPB_BF16) {
    load_bf16_pairs(advanced(s.x, ULPB_BF16, (ptrdiff_t)at), a, b);
    load_bf16_pairs(advanced(s.x, ULPB_BF16, (ptrdiff_t)(at + 2 * v_lanes())), c, d);
    return;
  }
  *a = strip_load(s, at, false);
  *b = strip_load(s, at + strip_advance(s), false);
  *c = strip_load(s, at + 2 * strip_advance(s), false);
  *d = strip_load(s, at + 3 * strip_advance(s), false);
}

INLINE void strip_store4(strip s, size_t at, vf32 a, vf32 b, vf32 c, vf32 d) {
  if (s.kind == ROW && !s.y_type && !s.streams) {
    v_store4(s.y + at, a, b, c, d);
    return;
  }
  if (s.y_type == ULPB_BF16) {
    store_bf16_pairs(advanced(s.y, ULPB_BF16, (ptrdiff_t)at), a, b);
    store_bf16_pairs(advanced(s.y, ULPB_BF16, (ptrdiff_t)(at + 2 * v_lanes())), c, d);
    return;
  }
  strip_store(s, at, false, a);
  strip_store(s, at + strip_advance(s), false, b);
  strip_store(s, at + 2 * strip_advance(s), false, c);
  strip_store(s, at + 3 * strip_advance(s), false, d);
}

// The largest value in each lane. If `saw_nan` is given, it tells where NaN was met.
INLINE vf32 strip_max(strip s, vmask *saw_nan) {
  const size_t advance = strip_advance(s);
  vf32 even = strip_tail(s) ? strip_load(s, s.length - strip_tail(s), true) : v_set(-V_INFINITY);
  vf32 odd = even;
  vmask nan = v_unordered(even, even);
  size_t at = 0;
  for (; at + 4 * advance <= s.length; at += 4 * advance) {
    vf32 a, b, c, d;
    strip_load4(s, at, &a, &b, &c, &d);
    nan = v_either(nan, v_either(v_unordered(a, b), v_unordered(c, d)));
    even = v_max(even, v_max(a, b));
    odd = v_max(odd, v_max(c, d));
  }
  for (; at + advance <= s.length; at += advance) {
    const vf32 a = strip_load(s, at, false);
    nan = v_either(nan, v_unordered(a, a));
    even = v_max(even, a);
  }
  if (saw_nan) {
    *saw_nan = nan;
  }
  return v_max(even, odd);
}
