// The two passes of a norm over one strip: the moments, and the output. `centred` is layer_norm.
//
// The moments are added in double, where no square of a float overflows, underflows or rounds.
// layer_norm takes them about an origin, so that a row's offset does not cancel.
#pragma once

#include "backends/layout/prefetch.h"
#include "backends/layout/strip.h"
#include "backends/math/sum.h"

// These two point to locals, since vectors may be sizeless.
typedef struct {
  bool centred;
  vf32 *origin;
  wide_sum sum, squares;
} moments;

//   rms_norm    y = (gamma factor) (x scale)
//   layer_norm  y = gamma ((x scale + shift) factor + offset) + beta
typedef struct {
  bool centred;
  bool scales; // false if rms_norm's scale is known to be 1
  strip s;
  const void *gamma, *beta; // of x's type, and contiguous
  vf32 *scale, *shift, *factor, *offset;
} norm_output;

#define DECLARE_MOMENTS(name, is_centred, about)                                                   \
  vf32 name##_origin = (about);                                                                    \
  vf64 name##_a = w_set(0), name##_b = name##_a, name##_c = name##_a, name##_d = name##_a;         \
  const moments name = {.centred = (is_centred),                                                   \
                        .origin = &name##_origin,                                                  \
                        .sum = {.low = &name##_a, .high = &name##_b},                              \
                        .squares = {.low = &name##_c, .high = &name##_d}}

INLINE void add_doubles(bool centred, vf64 x, vf64 origin, vf64 *sum, vf64 *squares) {
  if (centred) {
    x = w_sub(x, origin);
    *sum = w_add(*sum, x);
  }
  *squares = w_mul_add(x, x, *squares);
}

INLINE void add_vector(moments m, vf32 x) {
  add_doubles(m.centred, v_widen_low(x), v_widen_low(*m.origin), m.sum.low, m.squares.low);
  add_doubles(m.centred, v_widen_high(x), v_widen_high(*m.origin), m.sum.high, m.squares.high);
}

// The square of an f16 fits in a float, and an f16 result can afford adding four of them in f32.
INLINE void add_four_f16(moments m, vf32 a, vf32 b, vf32 c, vf32 d) {
  if (m.centred) {
    a = v_sub(a, *m.origin);
    b = v_sub(b, *m.origin);
    c = v_sub(c, *m.origin);
    d = v_sub(d, *m.origin);
    sum_add(m.sum, v_add(v_add(a, b), v_add(c, d)));
  }
  sum_add(m.squares, v_add(v_fma(a, a, v_mul(b, b)), v_fma(c, c, v_mul(d, d))));
}

// Two sets of sums hide the latency of their additions. rms_norm has less else to do, and so adds
// squares to its idle `sum` as well.
INLINE void add_four(moments even, moments odd, strip s, size_t at) {
  vf32 a, b, c, d;
  strip_load4(s, at, &a, &b, &c, &d);
  if (s.x_type == ULPB_F16) {
    add_four_f16(even, a, b, c, d);
    return;
  }
  add_vector(even, a);
  add_vector(odd, b);
  if (!even.centred) {
    even.squares = even.sum;
    odd.squares = odd.sum;
  }
  add_vector(even, c);
  add_vector(odd, d);
}

// From element `at` to the end. Lanes past a row's end hold the origin, and so add nothing.
INLINE void add_rest(moments m, strip s, size_t at, float origin) {
#pragma GCC unroll 1
  for (; at + strip_advance(s) <= s.length; at += strip_advance(s)) {
    add_vector(m, strip_load(s, at, false));
  }
  if (strip_tail(s)) {
    add_vector(m, strip_load_or(s, at, true, origin));
  }
}

// A weight per element of the strip: as a row, or the same in each column.
INLINE vf32 load_weight(strip s, const void *weights, size_t at, bool tail) {
  s.x = weights;
  return is_row(s.kind) ? strip_load_or(s, at, tail, 0) : v_set(((const float *)weights)[at]);
}

INLINE void load_weight4(strip s, const void *weights, size_t at, vf32 *a, vf32 *b, vf32 *c,
                         vf32 *d) {
  if (is_row(s.kind)) {
    s.x = weights;
    strip_load4(s, at, a, b, c, d);
    return;
  }
  *a = load_weight(s, weights, at, false);
  *b = load_weight(s, weights, at + 1, false);
  *c = load_weight(s, weights, at + 2, false);
  *d = load_weight(s, weights, at + 3, false);
}

INLINE vf32 normed(norm_output o, vf32 x, vf32 gamma, vf32 beta) {
  if (!o.centred) {
    return v_mul(v_mul(gamma, *o.factor), o.scales ? v_mul(x, *o.scale) : x);
  }
  return v_fma(v_fma(v_fma(x, *o.scale, *o.shift), *o.factor, *o.offset), gamma, beta);
}

INLINE vf32 normed_at(norm_output o, size_t at, bool tail) {
  return normed(o, strip_load_or(o.s, at, tail, 0), load_weight(o.s, o.gamma, at, tail),
                load_weight(o.s, o.beta, at, tail));
}

INLINE void write_four(norm_output o, size_t at) {
  vf32 a, b, c, d, gamma_a, gamma_b, gamma_c, gamma_d, beta_a, beta_b, beta_c, beta_d;
  strip_load4(o.s, at, &a, &b, &c, &d);
  load_weight4(o.s, o.gamma, at, &gamma_a, &gamma_b, &gamma_c, &gamma_d);
  load_weight4(o.s, o.beta, at, &beta_a, &beta_b, &beta_c, &beta_d);
  strip_store4(o.s, at, normed(o, a, gamma_a, beta_a), normed(o, b, gamma_b, beta_b),
               normed(o, c, gamma_c, beta_c), normed(o, d, gamma_d, beta_d));
}

// The whole vectors from `at` on, and then any tail, as the row's `last` vector.
INLINE void write_rest(norm_output o, size_t at, vf32 last) {
#pragma GCC unroll 1
  for (; at + strip_advance(o.s) <= o.s.length; at += strip_advance(o.s)) {
    strip_store(o.s, at, false, normed_at(o, at, false));
  }
  o.s.streams = false;
  if (at < o.s.length) {
    strip_store(o.s, o.s.length - strip_advance(o.s), false, last);
  }
}

// It overlaps the vector before it, and y may overwrite an input; so it is computed first.
INLINE vf32 last_vector(norm_output o, size_t head) {
  const bool has_tail = (o.s.length - head) % strip_advance(o.s);
  return has_tail ? normed_at(o, o.s.length - strip_advance(o.s), false) : v_set(0);
}

INLINE void short_output_pass(norm_output o) {
  if (o.s.x_type == ULPB_F32 && o.s.length < v_lanes()) {
    strip_store(o.s, 0, true, normed_at(o, 0, true));
  } else {
    write_rest(o, 0, last_vector(o, 0));
  }
}

// Writes a strip of at least a vector and, if `adds`, meanwhile adds up the start of `next`, which
// is as long. Returns how much of that it added. The head, before an aligned stream, goes as a tail
// does.
INLINE size_t output_pass(norm_output o, bool adds, moments even, moments odd, strip next) {
  const size_t four = 4 * strip_advance(o.s);
  const size_t head = o.s.streams ? -(uintptr_t)o.s.y / sizeof(float) % v_lanes() : 0;
  const vf32 first = head ? normed_at(o, 0, false) : v_set(0);
  const vf32 last = last_vector(o, head);
  const bool goes_back = !adds && !o.s.streams; // from the end, which the sum left in the cache
  const size_t last_four = o.s.length / four * four - four;
  size_t added = 0;
  for (; head + added + four <= o.s.length; added += four) {
    if (adds) {
      add_four(even, odd, next, added);
      prefetch_four((const char *)strip_input(next, added) + 1024);
    }
    write_four(o, goes_back ? last_four - added : head + added);
  }
  write_rest(o, head + added, last);
  if (head) {
    v_store(o.s.y, first);
  }
  return added;
}

// rms_norm where no scale keeps every product with the factor in a float's range.
INLINE void write_in_doubles(strip s, const void *gamma, vf64 low, vf64 high, size_t at,
                             bool tail) {
  const vf32 x = strip_load_or(s, at, tail, 0);
  const vf32 weight = load_weight(s, gamma, at, tail);
  strip_store(s, at, tail,
              v_narrow(w_mul(w_mul(v_widen_low(weight), low), v_widen_low(x)),
                       w_mul(w_mul(v_widen_high(weight), high), v_widen_high(x))));
}

INLINE void output_in_doubles(strip s, const void *gamma, vf64 low, vf64 high) {
  size_t at = 0;
  s.streams = false;
#pragma GCC unroll 1
  for (; at + strip_advance(s) <= s.length; at += strip_advance(s)) {
    write_in_doubles(s, gamma, low, high, at, false);
  }
  if (strip_tail(s)) {
    write_in_doubles(s, gamma, low, high, at, true);
  }
}
