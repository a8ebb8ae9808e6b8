// The logarithm that log_softmax subtracts, for a vector of lines at once.
#pragma once

#include "backends/kernels/softmax_terms.h"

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

// The term of x without its last rounding. Returns it rounded too.
INLINE vf32 wide_term(const softmax_recipe *recipe, frame f, vf32 x, vf64 *low, vf64 *high) {
  vf32 power;
  const vf32 excess = term_split(recipe, f, frame_shift(f, x), &power);
  const vf32 small = v_mul(power, excess);
  *low = w_add(v_widen_low(power), v_widen_low(small));
  *high = w_add(v_widen_high(power), v_widen_high(small));
  return v_add(power, small);
}

// Replaces the sum of the lesser terms by ln(all terms / top term). `ties` is how many more
// elements equal `peak`, and were left out too. Returns the top term.
INLINE vf32 take_logarithm(const softmax_recipe *recipe, frame f, vf32 peak, vf32 ties, vf64 *low,
                           vf64 *high) {
  vf64 top_low, top_high;
  const vf32 top = wide_term(recipe, f, peak, &top_low, &top_high);
  const vf64 rest_low = w_add(*low, w_mul(top_low, v_widen_low(ties)));
  const vf64 rest_high = w_add(*high, w_mul(top_high, v_widen_high(ties)));

  // The difference of two floats' bits is their ratio's log2, times 2^23, within 0.09.

  const vf32 octaves = v_bits_to_float(v_bits_sub(v_add(v_narrow(rest_low, rest_high), top), top));
  const vf32 anchor = v_set(exp_anchor(&EXP_P5, 0));
  const vf32 t = v_fma(octaves, v_set(0x1p-23f), anchor);
  const vf32 k = v_sub(t, anchor);
  *low = log_of_ratio(rest_low, top_low, v_widen_low(k), v_widen_low(whole_power(t)));
  *high = log_of_ratio(rest_high, top_high, v_widen_high(k), v_widen_high(whole_power(t)));
  return top;
}
