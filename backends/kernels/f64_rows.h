// exp, softmax and log_softmax of one contiguous row of doubles. u is 2^-53 here.
#pragma once

#include "backends/simd/simd.h"

#define W_ANCHOR (0x1.8p52 + 1023)
#define LN2_HIGH 0x1.62e42fefa4p-1 // 40 bits, so its product with n is exact
#define LN2_LOW (-0x1.8432a1b0e2634p-43)

// e^(x + extra) 2^k as in exp_core.h, with anchor = W_ANCHOR + k. Degree 11; within 1.5 u.
INLINE vf64 w_exp_scaled(vf64 x, vf64 extra, vf64 anchor) {
  static const double ODD[] = {0x1.ad92f6478e923p-26, 0x1.71df18e8e80f2p-19, 0x1.a01a012ff0962p-13,
                               0x1.1111111126b33p-7, 0x1.55555555554fep-3};
  static const double EVEN[] = {0x1.28adfde2632d6p-22, 0x1.a019995dec10ep-16, 0x1.6c16c184775b8p-10,
                                0x1.55555555506bbp-5, 0x1.000000000000ap-1};
  const vf64 t = w_mul_add(x, w_set(0x1.71547652b82fep0), anchor);
  const vf64 n = w_sub(t, anchor);
  const vf64 r = w_add(w_mul_add(n, w_set(-LN2_HIGH), x), w_mul_add(n, w_set(-LN2_LOW), extra));
  const vf64 square = w_mul(r, r);
  vf64 odd = w_set(ODD[0]);
  vf64 even = w_set(EVEN[0]);
#pragma GCC unroll 4
  for (int i = 1; i < 5; i++) {
    odd = w_mul_add(odd, square, w_set(ODD[i]));
    even = w_mul_add(even, square, w_set(EVEN[i]));
  }
  const vf64 power = w_bits_shift_left(t, 52);
  return w_mul_add(w_mul_add(w_mul_add(odd, r, even), square, r), power, power);
}

INLINE vf64 w_exp_anywhere(vf64 x) {
  const wmask negative = w_less(x, w_set(0));
  const vf64 anchor = w_select(negative, w_set(W_ANCHOR + 512), w_set(W_ANCHOR - 512));
  const vf64 scale = w_select(w_less(x, w_set(-746)), w_set(0),
                              w_select(negative, w_set(0x1p-512), w_set(0x1p512)));
  return w_mul(w_exp_scaled(w_min(w_set(710), w_max(w_set(-746), x)), w_set(-0.0), anchor), scale);
}

// A row's last vector goes through a copy, whose spare lanes hold -inf.
typedef struct {
  size_t whole; // the elements before it
  size_t count;
  double values[V_MAX_LANES];
} row_end;

static inline void row_end_read(row_end *end, const double *x, size_t length) {
  end->count = (length - 1) % w_lanes() + 1;
  end->whole = length - end->count;
  for (size_t i = 0; i < w_lanes(); i++) {
    end->values[i] = i < end->count ? x[end->whole + i] : -__builtin_inf();
  }
}

static inline void row_end_write(row_end *end, double *y, vf64 v) {
  w_store_one(end->values, v);
  for (size_t i = 0; i < w_lanes(); i++) {
    if (i < end->count) {
      y[end->whole + i] = end->values[i];
    }
  }
}

static void exp_row_f64(const double *x, double *y, size_t length) {
  row_end end;
  row_end_read(&end, x, length);
  size_t at = 0;
  for (; at + 2 * w_lanes() <= end.whole; at += 2 * w_lanes()) {
    const vf64 a = w_load_one(x + at);
    const vf64 b = w_load_one(x + at + w_lanes());
    const bool ordinary = w_all(w_less(w_mul_add(a, a, w_mul(b, b)), w_set(700 * 700)));
    if (__builtin_expect(ordinary, 1)) {
      w_store_one(y + at, w_exp_scaled(a, w_set(-0.0), w_set(W_ANCHOR)));
      w_store_one(y + at + w_lanes(), w_exp_scaled(b, w_set(-0.0), w_set(W_ANCHOR)));
    } else {
      w_store_one(y + at, w_exp_anywhere(a));
      w_store_one(y + at + w_lanes(), w_exp_anywhere(b));
    }
  }
  if (at < end.whole) {
    w_store_one(y + at, w_exp_anywhere(w_load_one(x + at)));
  }
  row_end_write(&end, y, w_exp_anywhere(w_load_one(end.values)));
}

// Knuth's two-sum: returns a + b, and puts in *lost what its rounding lost.
INLINE vf64 w_two_sum(vf64 a, vf64 b, vf64 *lost) {
  const vf64 sum = w_add(a, b);
  const vf64 b_part = w_sub(sum, a);
  *lost = w_add(w_sub(a, w_sub(sum, b_part)), w_sub(b, b_part));
  return sum;
}

// Terms are 2^128 times their value, so that even those of a subnormal sum are normal.
#define TERM_SCALE 0x1p128

// Adds e^(x - peak) to a sum of two parts. log_softmax counts the largest elements instead.
INLINE vf64 add_term_f64(bool logarithm, vf64 x, vf64 peak, vf64 *sum, vf64 *lost, vf64 *ties) {
  vf64 error;
  const vf64 difference = w_two_sum(x, w_sub(w_set(0), peak), &error);
  vf64 term = w_exp_scaled(difference, error, w_set(W_ANCHOR + 128));
  term = w_select(w_less(difference, w_set(-790)), w_set(0), term);
  if (logarithm) {
    const wmask largest = w_equal(difference, w_set(0));
    *ties = w_add(*ties, w_select(largest, w_set(1), w_set(0)));
    term = w_select(largest, w_set(0), term);
  }
  *sum = w_two_sum(*sum, term, &error);
  *lost = w_add(*lost, error);
  return term;
}

// The lanes' sums, to within one rounding: their parts above a common grid add exactly.
INLINE double join_lanes(vf64 sum, vf64 lost) {
  const vf64 grid_top = w_set(w_reduce_max(sum) * (2 * V_MAX_LANES));
  const vf64 coarse = w_sub(w_add(sum, grid_top), grid_top);
  return w_reduce_add(coarse, w_set(0)) + w_reduce_add(w_add(w_sub(sum, coarse), lost), w_set(0));
}

// ln(1 + rest) = k ln 2 + f - z (f - series), with 2^-k (1 + rest) = 1 + f and z = f / (2 + f).
static double log1p_f64(double rest) {
  union {
    double value;
    uint64_t bits;
  } power = {(1 + rest) * 0x1.6a09e667f3bcdp0};
  const int k = (int)(power.bits >> 52 & 0x7ff) - 1023;
  power.bits = (uint64_t)(1023 - k) << 52;
  const double f = rest * power.value + (power.value - 1);
  const double z = f / (2 + f);
  double series = 0;
#pragma GCC unroll 10
  for (int odd = 21; odd > 1; odd -= 2) {
    series = (series + 2.0 / odd) * (z * z);
  }
  return k * LN2_HIGH + (f - (z * (f - series) - k * LN2_LOW));
}

// A term errs by 1.5 u, the sum by 2.5 u and its reciprocal by 1 u: at most 5.5 ULP in all.
INLINE void normalise_row_f64(bool logarithm, const double *x, double *y, size_t length) {
  row_end end;
  row_end_read(&end, x, length);
  vf64 peak = w_load_one(end.values);
  for (size_t at = 0; at < end.whole; at += w_lanes()) {
    peak = w_max(peak, w_load_one(x + at));
  }
  peak = w_set(w_reduce_max(peak));
  vf64 sum = w_set(0), lost = sum, ties = sum;
  for (size_t at = 0; at < end.whole; at += w_lanes()) {
    const vf64 term = add_term_f64(logarithm, w_load_one(x + at), peak, &sum, &lost, &ties);
    if (!logarithm) {
      w_store_one(y + at, term);
    }
  }
  const vf64 last = w_load_one(end.values);
  const vf64 last_term = add_term_f64(logarithm, last, peak, &sum, &lost, &ties);
  const double total = join_lanes(sum, lost);
  const vf64 by = w_set(
      logarithm ? log1p_f64(total / TERM_SCALE + (w_reduce_add(ties, w_set(0)) - 1)) : 1 / total);
  for (size_t at = 0; at < end.whole; at += w_lanes()) {
    w_store_one(y + at, logarithm ? w_sub(w_sub(w_load_one(x + at), peak), by)
                                  : w_mul(w_load_one(y + at), by));
  }
  row_end_write(&end, y, logarithm ? w_sub(w_sub(last, peak), by) : w_mul(last_term, by));
}

static void softmax_row_f64(const double *x, double *y, size_t length) {
  normalise_row_f64(false, x, y, length);
}
static void log_softmax_row_f64(const double *x, double *y, size_t length) {
  normalise_row_f64(true, x, y, length);
}
