// The arithmetic of softmax and log_softmax on one strip.
//
// Rounding x - max would cost up to 64 ULP, so it is not formed. The maximum only picks a power of
// two that brings the largest term near 2^90, and that folds exactly into exp's anchor. A line is
// `far` if its maximum is 1024 or more in size: then it is subtracted, which is exact for every
// element within 512 of it, and the others underflow.
//
// Terms are added in fours, then in double, so the sum loses 2 u at any length. docs/kernels.md has
// the whole error budget.
#pragma once

#include "backends/kernels/exp_core.h"
#include "backends/kernels/strip.h"

typedef struct {
  exp_method method;
  bool logarithm;
  bool precise; // keeps each term in two parts, and rounds once at the end
} softmax_recipe;

// Where a line's terms sit. These point to locals, since vectors may be sizeless.
typedef struct {
  bool far;
  vf32 *shift;  // the maximum in far lanes, else 0
  vf32 *top;    // the maximum less `shift`
  vf32 *floor;  // lower elements count as this: 2^-184 of the top term, yet a normal number
  vf32 *anchor; // scales the top term to 2^90
} frame;

#define FAR 1024.0f

// NaN is far too, and so reaches every lane of its line.
INLINE vmask is_near(vf32 peak) { return v_less(v_abs(peak), v_set(FAR)); }

INLINE void frame_set(frame f, exp_method method, vf32 peak) {
  *f.shift = v_select(is_near(peak), v_set(0), peak);
  *f.top = f.far ? v_select(is_near(peak), peak, v_set(0)) : peak;
  *f.floor = v_sub(*f.top, v_set(128));
  *f.anchor = v_fma(*f.top, v_set(-LOG2_E), v_set(exp_anchor(method, 90)));
}

#define DECLARE_FRAME(name, recipe, is_far, peak)                                                  \
  vf32 name##_shift, name##_top, name##_floor, name##_anchor;                                      \
  const frame name = {is_far, &name##_shift, &name##_top, &name##_floor, &name##_anchor};          \
  frame_set(name, (recipe).method, peak)

INLINE vf32 frame_place(frame f, vf32 x) { return v_max(*f.floor, f.far ? v_sub(x, *f.shift) : x); }

// A sum per lane, in double.
typedef struct {
  vf64 *low, *high;
  vf32 *ties; // log_softmax: how many elements equal the maximum, as an integer
} tally;

INLINE void tally_add(tally sum, vf32 v) {
  *sum.low = w_add(*sum.low, v_widen_low(v));
  *sum.high = w_add(*sum.high, v_widen_high(v));
}

// Returns the term of x. If precise, its large part goes straight to the tally and only the small
// one is returned. For log1p, log_softmax counts the largest terms and leaves them out.
INLINE vf32 term_of(softmax_recipe recipe, frame f, tally sum, vf32 x) {
  x = frame_place(f, x);
  vf32 power;
  const vf32 excess = exp_split(recipe.method, x, *f.anchor, &power);
  if (recipe.logarithm) {
    const vmask largest = v_equal(x, *f.top);
    *sum.ties = v_bits_sub(*sum.ties, v_select(largest, v_bits_set(UINT32_MAX), v_set(0)));
    power = v_select(largest, v_set(0), power);
  }
  if (recipe.precise) {
    tally_add(sum, power);
    return v_mul(power, excess);
  }
  return v_fma(power, excess, power);
}

// Plain softmax leaves its terms in y and scales them there; the others return to x.
INLINE bool keeps_terms(softmax_recipe recipe) { return !recipe.logarithm && !recipe.precise; }

INLINE vf32 term_at(softmax_recipe recipe, frame f, tally sum, strip s, size_t at, bool tail) {
  const vf32 term = term_of(recipe, f, sum, strip_load(s, at, tail));
  if (keeps_terms(recipe)) {
    strip_store(s, at, tail, term);
  }
  return term;
}

INLINE void sum_pass(softmax_recipe recipe, frame f, tally sum, strip s) {
  const size_t advance = strip_advance(s);
  size_t at = 0;
  for (; at + 4 * advance <= s.length; at += 4 * advance) {
    vf32 a, b, c, d;
    strip_load4(s, at, &a, &b, &c, &d);
    a = term_of(recipe, f, sum, a);
    b = term_of(recipe, f, sum, b);
    c = term_of(recipe, f, sum, c);
    d = term_of(recipe, f, sum, d);
    if (keeps_terms(recipe)) {
      strip_store4(s, at, a, b, c, d);
    }
    tally_add(sum, v_add(v_add(a, b), v_add(c, d)));
  }
  if (at == s.length) {
    return;
  }
  vf32 pair = v_set(0);
  vf32 rest = v_set(0);
  if (at + 2 * advance <= s.length) {
    pair = term_at(recipe, f, sum, s, at, false);
    pair = v_add(pair, term_at(recipe, f, sum, s, at + advance, false));
    at += 2 * advance;
  }
  if (at + advance <= s.length) {
    rest = term_at(recipe, f, sum, s, at, false);
    at += advance;
  }
  if (strip_tail(s)) {
    rest = v_add(rest, term_at(recipe, f, sum, s, at, true));
  }
  tally_add(sum, v_add(pair, rest));
}

// ln(1 + rest/top) = k ln 2 + 2 atanh z, where 2^-k (1 + rest/top) = (1 + z)/(1 - z). |z| < 0.22,
// so the series is good to 2^-30; at k = 0, z keeps all the digits of a tiny `rest`.
INLINE vf64 log_of_ratio(vf64 rest, vf64 top, vf64 k, vf64 two_to_k) {
  const vf64 lifted = w_mul(top, two_to_k);
  const vf64 z = w_div(w_add(rest, w_sub(top, lifted)), w_add(rest, w_add(top, lifted)));
  const vf64 square = w_mul(z, z);
  vf64 series = w_set(2.0 / 11);
#pragma GCC unroll 5
  for (int odd = 9; odd > 0; odd -= 2) {
    series = w_add(w_mul(series, square), w_set(2.0 / odd));
  }
  return w_add(w_mul(series, z), w_mul(k, w_set(0x1.62e42fefa39efp-1)));
}

// Replaces the sum of the lesser terms by ln(sum of all terms / top term). *ties is a float.
INLINE void take_logarithm(softmax_recipe recipe, frame f, tally sum) {
  vf32 power;
  const vf32 excess = exp_split(recipe.method, *f.top, *f.anchor, &power);
  const vf32 small = v_mul(power, excess);
  const vf64 top_low = w_add(v_widen_low(power), v_widen_low(small));
  const vf64 top_high = w_add(v_widen_high(power), v_widen_high(small));
  const vf32 others = v_sub(*sum.ties, v_set(1));
  const vf64 rest_low = w_add(*sum.low, w_mul(top_low, v_widen_low(others)));
  const vf64 rest_high = w_add(*sum.high, w_mul(top_high, v_widen_high(others)));

  // The difference of two floats' bits is their ratio's log2, times 2^23, within 0.09.
  const vf32 top = v_add(power, small);
  const vf32 octaves = v_bits_to_float(v_bits_sub(v_add(v_narrow(rest_low, rest_high), top), top));
  const vf32 anchor = v_set(exp_anchor(EXP_P6, 0));
  const vf32 t = v_fma(octaves, v_set(0x1p-23f), anchor);
  const vf32 k = v_sub(t, anchor);
  *sum.low = log_of_ratio(rest_low, top_low, v_widen_low(k), v_widen_low(whole_power(t)));
  *sum.high = log_of_ratio(rest_high, top_high, v_widen_high(k), v_widen_high(whole_power(t)));
}

// Precise softmax works at 2^96 times the result, where no part of it is subnormal.
#define PRECISE_LIFT 0x1p96f

// What the last pass applies to a line: `first + second` is the logarithm or the reciprocal of its
// sum.
typedef struct {
  vf32 *peak, *first, *second;
} finish;

INLINE vf32 output_of(softmax_recipe recipe, frame f, finish by, vf32 v) {
  if (keeps_terms(recipe)) {
    return v_mul(v, *by.first);
  }
  if (!recipe.precise) {
    return v_sub(v_sub(v, *by.peak), *by.first);
  }
  if (recipe.logarithm) {
    const vf64 low = w_add(v_widen_low(*by.first), v_widen_low(*by.second));
    const vf64 high = w_add(v_widen_high(*by.first), v_widen_high(*by.second));
    return v_narrow(w_sub(w_sub(v_widen_low(v), v_widen_low(*by.peak)), low),
                    w_sub(w_sub(v_widen_high(v), v_widen_high(*by.peak)), high));
  }
  vf32 power;
  const vf32 excess = exp_split(recipe.method, frame_place(f, v), *f.anchor, &power);
  const vf32 small = v_mul(power, v_fma(excess, *by.first, *by.second));
  return v_mul(v_fma(power, *by.first, small), v_set(1 / PRECISE_LIFT));
}

INLINE void output_pass(softmax_recipe recipe, finish by, strip s) {
  DECLARE_FRAME(f, recipe, true, *by.peak);
  if (keeps_terms(recipe)) {
    s.x = s.y;
    s.x_step = s.y_step;
  }
  const size_t advance = strip_advance(s);
  size_t at = 0;
  for (; at + 4 * advance <= s.length; at += 4 * advance) {
    vf32 a, b, c, d;
    strip_load4(s, at, &a, &b, &c, &d);
    strip_store4(s, at, output_of(recipe, f, by, a), output_of(recipe, f, by, b),
                 output_of(recipe, f, by, c), output_of(recipe, f, by, d));
  }
  for (; at + advance <= s.length; at += advance) {
    strip_store(s, at, false, output_of(recipe, f, by, strip_load(s, at, false)));
  }
  if (strip_tail(s)) {
    strip_store(s, at, true, output_of(recipe, f, by, strip_load(s, at, true)));
  }
}
