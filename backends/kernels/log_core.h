// The logarithm that log_softmax and the post-ops share.
#pragma once

#include "backends/simd/simd.h"

// ln(1 + rest/top) = k ln 2 + 2 atanh z, where 2^-k (1 + rest/top) = (1 + z)/(1 - z). |z| < 0.22,
// so the series is good to 2^-30; at k = 0, z keeps all the digits of a tiny `rest`.
INLINE vf64 log_of_ratio(vf64 rest, vf64 top, vf64 k, vf64 two_to_k) {
  const vf64 z = w_div(w_mul_add(top, w_sub(w_set(1), two_to_k), rest),
                       w_mul_add(top, w_add(w_set(1), two_to_k), rest));
  const vf64 square = w_mul(z, z);
  vf64 series = w_set(2.0 / 11);
#pragma GCC unroll 5
  for (int odd = 9; odd > 0; odd -= 2) {
    series = w_mul_add(series, square, w_set(2.0 / odd));
  }
  return w_mul_add(series, z, w_mul(k, w_set(0x1.62e42fefa39efp-1)));
}
