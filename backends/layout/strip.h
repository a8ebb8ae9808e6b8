// A strip is the run of vectors that a pass goes through: along one line, or down several lines
// that lie side by side.
#pragma once

#include "backends/layout/convert.h"
#include "backends/layout/few_bytes.h"

typedef enum {
  ROW,         // one contiguous line; the lanes are neighbours on it
  STRIDED_ROW, // the same at any stride
  COLUMNS,     // a line per lane, side by side in memory
  FEW_COLUMNS, // the same with only `width` lanes
} strip_kind;

// A file whose strips are all f32, or all of the kind ROW, says so before it includes this. The
// other cases then go before anything is inlined, which spares the compiler up to half its time.
#ifndef STRIPS_ARE_F32
#define STRIPS_ARE_F32 false
#endif
#ifndef STRIPS_ARE_ROWS
#define STRIPS_ARE_ROWS false
#endif
#define STRIP_TYPE(type) (STRIPS_ARE_F32 ? ULPB_F32 : (type))
#define STRIP_KIND(kind) (STRIPS_ARE_ROWS ? ROW : (kind))

// It is read from x and written to y. Only a ROW of at least a vector may be other than f32.
typedef struct {
  strip_kind kind;
  const void *x;
  void *y;
  uint32_t x_type, y_type;
  ptrdiff_t x_stride, y_stride; // along the line; a ROW ignores them
  size_t length;
  size_t width;
  bool streams;  // y is a ROW of f32, whose whole vectors are aligned and bypass the caches
  bool in_order; // see strip_load4
  float fill;    // what the lanes past FEW_COLUMNS read
} strip;

INLINE strip row_strip(const float *x, float *y, size_t length) {
  return (strip){
      .kind = ROW, .x = x, .y = y, .x_type = ULPB_F32, .y_type = ULPB_F32, .length = length};
}

INLINE strip column_strip(const float *x, float *y, ptrdiff_t stride, size_t length) {
  strip s = row_strip(x, y, length);
  s.kind = COLUMNS;
  s.x_stride = s.y_stride = stride;
  return s;
}

INLINE void *advanced(const void *p, uint32_t type, ptrdiff_t elements) {
  return (char *)p + elements * (ptrdiff_t)type_bytes(type);
}

INLINE bool is_row(strip_kind kind) { return STRIP_KIND(kind) == ROW || kind == STRIDED_ROW; }

INLINE const void *strip_input(strip s, size_t at) {
  return advanced(s.x, STRIP_TYPE(s.x_type),
                  (ptrdiff_t)at * (STRIP_KIND(s.kind) == ROW ? 1 : s.x_stride));
}

INLINE void *strip_output(strip s, size_t at) {
  return advanced(s.y, STRIP_TYPE(s.y_type),
                  (ptrdiff_t)at * (STRIP_KIND(s.kind) == ROW ? 1 : s.y_stride));
}

// How far one vector advances along the line.
INLINE size_t strip_advance(strip s) { return is_row(s.kind) ? v_lanes() : 1; }

// The elements of a row after its last whole vector.
INLINE size_t strip_tail(strip s) { return is_row(s.kind) ? s.length % v_lanes() : 0; }

// Loads the vector at element `at`, which is the row's tail if `tail`. Lanes past a row's end hold
// `fill`.
INLINE vf32 strip_load_or(strip s, size_t at, bool tail, float fill) {
  const void *p = strip_input(s, at);
  if (STRIP_TYPE(s.x_type) != ULPB_F32 &&
      tail) { // converts the row's last v_lanes() elements, and keeps the tail
    float last[V_MAX_LANES];
    v_store(last, load_as_floats(s.x_type,
                                 advanced(p, s.x_type, (ptrdiff_t)(strip_tail(s) - v_lanes()))));
    return v_load_first(last + v_lanes() - strip_tail(s), strip_tail(s), fill);
  }
  if (STRIP_TYPE(s.x_type) != ULPB_F32) {
    return load_as_floats(s.x_type, p);
  }
  if (STRIP_KIND(s.kind) == STRIDED_ROW) {
    return v_gather(p, s.x_stride, tail ? strip_tail(s) : v_lanes(), fill);
  }
  if (STRIP_KIND(s.kind) == FEW_COLUMNS) {
    return v_load_first(p, s.width, s.fill);
  }
  return tail ? v_load_first(p, strip_tail(s), fill) : v_load(p);
}

// -inf adds nothing to a maximum or to a sum of exponentials.
INLINE vf32 strip_load(strip s, size_t at, bool tail) {
  return strip_load_or(s, at, tail, -V_INFINITY);
}

// The first `count` lanes.
INLINE vmask lanes_before(size_t count) {
  static const float EDGE[2 * V_MAX_LANES] = {[V_MAX_LANES... 2 * V_MAX_LANES - 1] = 1};
  return v_equal(v_load(EDGE + V_MAX_LANES - count), v_set(0));
}

// The tail, or else -inf, in any lanes. That spares a narrow type the way through memory.
INLINE vf32 strip_load_tail_unordered(strip s) {
  if (STRIP_TYPE(s.x_type) == ULPB_F32) {
    return strip_load(s, s.length - strip_tail(s), true);
  }
  return v_select(lanes_before(v_lanes() - strip_tail(s)), v_set(-V_INFINITY),
                  strip_load(s, s.length - v_lanes(), false));
}

INLINE void strip_store(strip s, size_t at, bool tail, vf32 v) {
  void *p = strip_output(s, at);
  if (STRIP_TYPE(s.y_type) != ULPB_F32 && tail) {
    _Alignas(64) char packed[V_MAX_LANES * sizeof(float)];
    store_from_floats(s.y_type, packed, v);
    copy_few_bytes(p, packed, strip_tail(s) * type_bytes(s.y_type));
  } else if (STRIP_TYPE(s.y_type) != ULPB_F32) {
    store_from_floats(s.y_type, p, v);
  } else if (STRIP_KIND(s.kind) == STRIDED_ROW) {
    v_scatter(p, s.y_stride, tail ? strip_tail(s) : v_lanes(), v);
  } else if (STRIP_KIND(s.kind) == FEW_COLUMNS || tail) {
    v_store_first(p, tail ? strip_tail(s) : s.width, v);
  } else if (s.streams) {
    v_stream(p, v);
  } else {
    v_store(p, v);
  }
}

// Moves the strip on, and leaves its length to the caller.
INLINE void strip_skip(strip *s, size_t count) {
  s->x = strip_input(*s, count);
  s->y = strip_output(*s, count);
}

// The whole vector at `at` and the three after it.
INLINE void strip_load4_in_order(strip s, size_t at, vf32 *a, vf32 *b, vf32 *c, vf32 *d) {
  if (STRIP_KIND(s.kind) == ROW && STRIP_TYPE(s.x_type) == ULPB_F32) {
    v_load4(strip_input(s, at), a, b, c, d);
    return;
  }
  *a = strip_load(s, at, false);
  *b = strip_load(s, at + strip_advance(s), false);
  *c = strip_load(s, at + 2 * strip_advance(s), false);
  *d = strip_load(s, at + 3 * strip_advance(s), false);
}

INLINE void strip_store4_in_order(strip s, size_t at, vf32 a, vf32 b, vf32 c, vf32 d) {
  if (STRIP_KIND(s.kind) == ROW && STRIP_TYPE(s.y_type) == ULPB_F32 && !s.streams) {
    v_store4(strip_output(s, at), a, b, c, d);
    return;
  }
  strip_store(s, at, false, a);
  strip_store(s, at + strip_advance(s), false, b);
  strip_store(s, at + 2 * strip_advance(s), false, c);
  strip_store(s, at + 3 * strip_advance(s), false, d);
}

// The same, but quicker for bf16, which comes as even and odd elements unless `in_order`: see
// store_bf16_pairs.
INLINE void strip_load4(strip s, size_t at, vf32 *a, vf32 *b, vf32 *c, vf32 *d) {
  if (STRIP_TYPE(s.x_type) == ULPB_BF16 && !s.in_order) {
    load_bf16_pairs(strip_input(s, at), a, b);
    load_bf16_pairs(strip_input(s, at + 2 * v_lanes()), c, d);
  } else {
    strip_load4_in_order(s, at, a, b, c, d);
  }
}

INLINE void strip_store4(strip s, size_t at, vf32 a, vf32 b, vf32 c, vf32 d) {
  if (STRIP_TYPE(s.y_type) == ULPB_BF16 && s.in_order) {
    store_bf16_quickly(strip_output(s, at), a);
    store_bf16_quickly(strip_output(s, at + v_lanes()), b);
    store_bf16_quickly(strip_output(s, at + 2 * v_lanes()), c);
    store_bf16_quickly(strip_output(s, at + 3 * v_lanes()), d);
  } else if (STRIP_TYPE(s.y_type) == ULPB_BF16) {
    store_bf16_pairs(strip_output(s, at), a, b);
    store_bf16_pairs(strip_output(s, at + 2 * v_lanes()), c, d);
  } else {
    strip_store4_in_order(s, at, a, b, c, d);
  }
}

// A NaN may be passed over.
INLINE vf32 max_of_four(vf32 a, vf32 b, vf32 c, vf32 d) {
  return v_max_number(v_max_number(a, b), v_max_number(c, d));
}

// The largest value in each lane. If `saw_nan` is given, it tells where NaN was met.
INLINE vf32 strip_max(strip s, vmask *saw_nan) {
  const size_t advance = strip_advance(s);
  vf32 even = strip_tail(s) ? strip_load_tail_unordered(s) : v_set(-V_INFINITY);
  vf32 odd = even;
  vmask nan = v_unordered(even, even);
  size_t at = 0;
#pragma GCC unroll 2
  for (; at + 4 * advance <= s.length; at += 4 * advance) {
    vf32 a, b, c, d;
    strip_load4(s, at, &a, &b, &c, &d);
    nan = v_either(nan, v_either(v_unordered(a, b), v_unordered(c, d)));
    even = v_max_number(even, v_max_number(a, b));
    odd = v_max_number(odd, v_max_number(c, d));
  }
  for (; at + advance <= s.length; at += advance) {
    const vf32 a = strip_load(s, at, false);
    nan = v_either(nan, v_unordered(a, a));
    even = v_max_number(even, a);
  }
  if (saw_nan) {
    *saw_nan = nan;
  }
  return v_max_number(even, odd);
}
