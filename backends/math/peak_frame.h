// Exponentials of a line whose maximum, the peak, is known: term = e^(x - shift) 2^k.
//
// Rounding x - peak would cost up to 64 ULP. So the peak only picks k, which folds exactly into
// exp's anchor and brings the peak's own term to about 2^80. A peak of 1024 or more in size is the
// shift too, and that subtraction is exact for every element that counts.
#pragma once

#include "backends/math/exp_core.h"

// An element further below the peak is raised to there, so that no term is subnormal. 2^50 such
// terms are less than the least float, against the peak's.
#define PEAK_DEPTH 140.0f

#define NEAR_PEAK 1024.0f

// The peak, or 0 if it is far or NaN.
INLINE vf32 near_part(vf32 peak) {
  return v_select(v_less(v_abs(peak), v_set(NEAR_PEAK)), peak, v_set(0));
}

// Selecting 0 here would become a masked load of it, which on AVX-512 takes hundreds of nanoseconds
// if no lane is selected and the constant's page has not been touched.
INLINE vf32 peak_shift(vf32 peak) { return v_sub(peak, near_part(peak)); }

INLINE vf32 whole_octaves(vf32 x) {
  const vf32 rounder = v_set(0x1.8p23f);
  return v_sub(v_fma(x, v_set(LOG2_E), rounder), rounder);
}

// Brings the term of `centre` to about 2^octaves.
INLINE vf32 anchor_around(const exp_method *method, vf32 centre, float octaves) {
  return v_sub(v_set(exp_anchor(method, octaves)), whole_octaves(centre));
}

// Here and below, `centre` is the peak less the shift.
INLINE vf32 peak_anchor(const exp_method *method, vf32 centre) {
  return anchor_around(method, centre, 80);
}

INLINE vf32 peak_floor(vf32 centre) { return v_sub(centre, v_set(PEAK_DEPTH)); }

// Of a shifted x. NaN stays NaN.
INLINE vf32 peak_term(const exp_method *method, vf32 x, vf32 floor, vf32 anchor) {
  return exp_scaled(method, v_max(floor, x), anchor);
}
