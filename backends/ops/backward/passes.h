// The two passes of a backward kernel over one strip: the total, and the gradient.
//
//   softmax_backward      dx = y dy - y total,   where total sums y dy
//   log_softmax_backward  dx = dy - e^y total,   where total sums dy
//
// An exact total errs by its last rounding. With e^y and one fused step, that makes 3.3 ULP at the
// size of the terms. Without e^y there is room to add pairs in f32 first, for 3.5 ULP.
//
// Throughout, the strip `y` reads y, and the strip `dy` reads dy and writes dx.
#pragma once

#include "backends/layout/strip.h"
#include "backends/math/exp_core.h"
#include "backends/math/sum.h"

INLINE void add_gradient(bool logarithm, strip y, strip dy, size_t at, bool tail, vf64 *low,
                         vf64 *high) {
  const vf32 gradient = strip_load_or(dy, at, tail, 0);
  const vf32 weight = logarithm ? v_set(1) : strip_load_or(y, at, tail, 0);
  *low = logarithm ? w_add(*low, v_widen_low(gradient))
                   : w_mul_add(v_widen_low(gradient), v_widen_low(weight), *low);
  *high = logarithm ? w_add(*high, v_widen_high(gradient))
                    : w_mul_add(v_widen_high(gradient), v_widen_high(weight), *high);
}

INLINE void exact_totals(bool logarithm, strip y, strip dy, vf64 *low, vf64 *high) {
  const size_t advance = strip_advance(y);
  vf64 odd_low = w_set(0);
  vf64 odd_high = w_set(0);
  *low = *high = w_set(0);
  size_t at = 0;
  for (; at + 2 * advance <= y.length; at += 2 * advance) {
    add_gradient(logarithm, y, dy, at, false, low, high);
    add_gradient(logarithm, y, dy, at + advance, false, &odd_low, &odd_high);
  }
  if (at + advance <= y.length) {
    add_gradient(logarithm, y, dy, at, false, low, high);
    at += advance;
  }
  if (strip_tail(y)) {
    add_gradient(logarithm, y, dy, at, true, &odd_low, &odd_high);
  }
  *low = w_add(*low, odd_low);
  *high = w_add(*high, odd_high);
}

INLINE vf32 plus_term(bool logarithm, vf32 sum, vf32 y, vf32 dy) {
  return logarithm ? v_add(sum, dy) : v_fma(y, dy, sum);
}

INLINE vf32 plus_term_at(bool logarithm, vf32 sum, strip y, strip dy, size_t at, bool tail) {
  return plus_term(logarithm, sum, strip_load_or(y, at, tail, 0), strip_load_or(dy, at, tail, 0));
}

// Of a row, adding terms in f32 first: in pairs, or in fours for a 16-bit result, which has the
// room.
INLINE double rounded_total(bool logarithm, strip y, strip dy) {
  const size_t lanes = v_lanes();
  const vf32 none = v_set(-0.0f);
  vf64 low = w_set(0);
  vf64 high = w_set(0);
  const wide_sum total = {.low = &low, .high = &high};
  size_t at = 0;
  for (; at + 4 * lanes <= y.length; at += 4 * lanes) {
    vf32 ya, yb, yc, yd, a, b, c, d;
    strip_load4(y, at, &ya, &yb, &yc, &yd);
    strip_load4(dy, at, &a, &b, &c, &d);
    sum_add_pairs(total, y.x_type == ULPB_F32,
                  plus_term(logarithm, plus_term(logarithm, none, ya, a), yb, b),
                  plus_term(logarithm, plus_term(logarithm, none, yc, c), yd, d));
  }
  vf32 pair = none;
  vf32 rest = none;
  if (at + 2 * lanes <= y.length) {
    pair = plus_term_at(logarithm, pair, y, dy, at, false);
    pair = plus_term_at(logarithm, pair, y, dy, at + lanes, false);
    at += 2 * lanes;
  }
  if (at + lanes <= y.length) {
    rest = plus_term_at(logarithm, rest, y, dy, at, false);
    at += lanes;
  }
  if (strip_tail(y)) {
    rest = plus_term_at(logarithm, rest, y, dy, at, true);
  }
  sum_add_pairs(total, y.x_type == ULPB_F32, pair, rest);
  return w_reduce_add(low, high);
}

// A total of moderate size shows that no term overflowed in f32, and that none that underflowed
// counts.
INLINE double row_total(bool logarithm, strip y, strip dy) {
  if (!logarithm || y.x_type != ULPB_F32) {
    const double total = rounded_total(logarithm, y, dy);
    if (__builtin_expect(__builtin_fabs(total) > 0x1p-80 && __builtin_fabs(total) < 0x1p128, 1)) {
      return total;
    }
  }
  vf64 low, high;
  exact_totals(logarithm, y, dy, &low, &high);
  return w_reduce_add(low, high);
}

// Below this, e^y counts as 0.
#define VANISHES (-174.0f)

// dy - e^y total. Where e^y would be subnormal, it is (2^126 e^y) (2^-126 total), which loses no
// digits.
INLINE vf32 log_gradient_anywhere(vf32 y, vf32 dy, vf32 minus_total) {
  const vmask vanishes = v_less(y, v_set(VANISHES));
  const vmask subnormal = v_less(v_select(vanishes, v_set(0), y), v_set(-87));
  const vf32 anchor =
      v_select(subnormal, v_set(exp_anchor(&EXP_FAST, 126)), v_set(exp_anchor(&EXP_FAST, 0)));
  vf32 weight = exp_scaled(&EXP_FAST, v_select(vanishes, v_set(0), y), anchor);
  weight = v_select(vanishes, v_set(0), v_select(v_less(v_set(88), y), v_set(V_INFINITY), weight));
  return v_fma(weight, v_mul(minus_total, v_select(subnormal, v_set(0x1p-126f), v_set(1))), dy);
}

INLINE vf32 gradient_of(bool logarithm, vf32 y, vf32 dy, vf32 minus_total) {
  if (!logarithm) {
    return v_fma(y, minus_total, v_mul(y, dy));
  }
  if (__builtin_expect(v_any(v_less(v_set(87), v_abs(y))), 0)) {
    const bool masked = v_count(v_less(y, v_set(VANISHES))) == (int)v_lanes();
    return masked ? v_fma(v_set(0), minus_total, dy) : log_gradient_anywhere(y, dy, minus_total);
  }
  return v_fma(exp_scaled(&EXP_FAST, y, v_set(exp_anchor(&EXP_FAST, 0))), minus_total, dy);
}

INLINE void write_gradient(bool logarithm, strip y, strip dy, size_t at, bool tail,
                           vf32 minus_total) {
  strip_store(dy, at, tail,
              gradient_of(logarithm, strip_load_or(y, at, tail, 0), strip_load_or(dy, at, tail, 0),
                          minus_total));
}

INLINE void gradient_pass(bool logarithm, strip y, strip dy, vf32 minus_total) {
  const size_t advance = strip_advance(y);
  // A tail is done as the row's last whole vector, and first, because dx may overwrite its inputs.
  const bool overlaps = strip_tail(y) && y.length > advance;
  const size_t last = y.length - advance;
  const vf32 end = overlaps ? gradient_of(logarithm, strip_load(y, last, false),
                                          strip_load(dy, last, false), minus_total)
                            : v_set(0);
  void *last_dx = strip_output(dy, overlaps ? last : 0);
  size_t left = y.length;
  for (; left >= 4 * advance; left -= 4 * advance) {
    vf32 ya, yb, yc, yd, a, b, c, d;
    strip_load4(y, 0, &ya, &yb, &yc, &yd);
    strip_load4(dy, 0, &a, &b, &c, &d);
    strip_store4(dy, 0, gradient_of(logarithm, ya, a, minus_total),
                 gradient_of(logarithm, yb, b, minus_total),
                 gradient_of(logarithm, yc, c, minus_total),
                 gradient_of(logarithm, yd, d, minus_total));
    strip_skip(&y, 4 * advance);
    strip_skip(&dy, 4 * advance);
    if (!is_row(y.kind)) { // keeps these as three pointers, where Clang would make them twelve
      __asm__("" : "+r"(y.x), "+r"(dy.x), "+r"(dy.y));
    }
  }
#pragma GCC unroll 1
  for (size_t at = 0; at + advance <= left; at += advance) {
    write_gradient(logarithm, y, dy, at, false, minus_total);
  }
  if (overlaps) {
    dy.y = last_dx;
    strip_store(dy, 0, false, end);
  } else if (strip_tail(y)) {
    write_gradient(logarithm, y, dy, left - strip_tail(y), true, minus_total);
  }
}
