// The terms of softmax: exponentials, scaled so that they neither overflow nor vanish.
//
// Rounding x - max would cost up to 64 ULP, so it is not formed. A `centre` near the maximum only
// picks a power of two that brings its term to about 2^80, and that folds exactly into exp's
// anchor. Any centre within about 29 of the maximum gives the same bits, so it can be a guess.
//
// A line is `far` if its maximum is 1024 or more in size. Then the maximum is subtracted, which is
// exact for every element within 512 of it; the others underflow.
//
// Terms are added in fours, then in double, so the sum loses 2 u at any length. docs/kernels.md has
// the whole error budget.
#pragma once

#include "backends/kernels/exp_core.h"

typedef struct {
  const exp_method *method;
  bool logarithm;
  bool precise;    // keeps each term in two parts, and rounds once at the end
  bool adds_pairs; // not fours, and so loses only 1 u
  bool tilted;     // see term_parts; for a logarithm, or a result of 16 bits or fewer
} softmax_recipe;

// Precise softmax works at 2^96 times the result, where no part of it is subnormal.
#define PRECISE_LIFT 0x1p96f

// Plain softmax keeps its terms and scales them; the others return to x.
INLINE bool keeps_terms(const softmax_recipe *recipe) {
  return !recipe->logarithm && !recipe->precise;
}

// Where a line's terms sit. These point to locals, since vectors may be sizeless.
typedef struct {
  bool shifts;  // false if no lane can be far
  vf32 *shift;  // the maximum in far lanes, else 0
  vf32 *centre; // less `shift`
  vf32 *anchor;
} frame;

#define FAR 1024.0f

// A sum in this range has no term that overflowed, and beside it a term at the floor is nothing.
#define LEAST_SUM 0x1p28f
#define MOST_SUM 0x1p125f

INLINE void frame_set(frame f, const exp_method *method, vf32 centre) {
  const vmask near = v_less(v_abs(centre), v_set(FAR)); // NaN is far, and so reaches every lane
  *f.shift = v_select(near, v_set(0), centre);
  *f.centre = f.shifts ? v_select(near, centre, v_set(0)) : centre;
  const vf32 rounder = v_set(0x1.8p23f);
  const vf32 octaves = v_sub(v_fma(*f.centre, v_set(LOG2_E), rounder), rounder);
  *f.anchor = v_fma(octaves, v_set(-exp_octave(method)), v_set(exp_anchor(method, 80)));
}

#define DECLARE_FRAME(name, recipe, may_be_far, around)                                            \
  vf32 name##_shift, name##_centre, name##_anchor;                                                 \
  const frame name = {may_be_far, &name##_shift, &name##_centre, &name##_anchor};                  \
  frame_set(name, (recipe)->method, around)

INLINE vf32 frame_shift(frame f, vf32 x) { return f.shifts ? v_sub(x, *f.shift) : x; }

// The term at the floor is still a normal number, as is a precise one's small part.
INLINE vf32 frame_floor(const softmax_recipe *recipe, frame f) {
  return v_sub(*f.centre, v_set(recipe->precise ? 128 : 141));
}

// A tilted term saves a step, and so falls short by 0.032 u for each octave of its size. The
// logarithm makes up for that between the sum and the top term. What is left is 0.032 u for each
// bit of the line's entropy.
INLINE vf32 term_parts(const softmax_recipe *recipe, frame f, vf32 x, vf32 t, vf32 *power) {
  if (!recipe->tilted) {
    return exp_split(recipe->method, x, t, *f.anchor, power);
  }
  *power = recipe->method->power(t);
  return recipe->method->excess(exp_reduce_roughly(recipe->method, x, v_sub(t, *f.anchor)), t);
}

// The term of any shifted x is *power (1 + the result). Below the floor it is exactly 0, since a
// product that underflows is slow. At the ceiling, which only a guessed centre lets x reach, it is
// finite but past MOST_SUM.
INLINE vf32 term_split(const softmax_recipe *recipe, frame f, vf32 x, vf32 *power) {
  const vf32 floor = frame_floor(recipe, f);
  const vmask vanishes = v_less(x, floor);
  x = v_max(floor, f.shifts ? x : v_min(v_add(*f.centre, v_set(32.5f)), x));
  const vf32 excess = term_parts(recipe, f, x, exp_round(recipe->method, x, *f.anchor), power);
  *power = v_select(vanishes, v_set(0), *power);
  return excess;
}

// A sum per lane, in double. For log1p, log_softmax holds each lane's largest element out of it.
typedef struct {
  vf64 *low, *high;
  vf32 *held;
  float *pending; // a vector of four terms each, that are not in it yet
} tally;

INLINE void tally_add(tally sum, vf32 v) {
  *sum.low = w_add(*sum.low, v_widen_low(v));
  *sum.high = w_add(*sum.high, v_widen_high(v));
}

INLINE void tally_add_pairs(tally sum, bool apart, vf32 pair, vf32 other_pair) {
  if (apart) {
    tally_add(sum, pair);
    tally_add(sum, other_pair);
  } else {
    tally_add(sum, v_add(pair, other_pair));
  }
}

// The shifted element that goes into the sum in place of x. A NaN ends up there, or stays held.
INLINE vf32 tally_admit(const softmax_recipe *recipe, frame f, tally sum, vf32 x) {
  if (!recipe->logarithm) {
    return frame_shift(f, x);
  }
  const vf32 lesser = v_min(*sum.held, x);
  *sum.held = v_max(x, *sum.held);
  return frame_shift(f, lesser);
}

// If precise, the term's large part goes straight to the tally and only the small one is returned.
INLINE vf32 term_join(const softmax_recipe *recipe, tally sum, vf32 power, vf32 excess) {
  if (recipe->precise) {
    tally_add(sum, power);
    return v_mul(power, excess);
  }
  return v_fma(excess, power, power);
}

INLINE vf32 term_anywhere(const softmax_recipe *recipe, frame f, tally sum, vf32 x) {
  vf32 power;
  const vf32 excess = term_split(recipe, f, x, &power);
  return term_join(recipe, sum, power, excess);
}

INLINE vf32 term_in_range(const softmax_recipe *recipe, frame f, tally sum, vf32 x, vf32 t) {
  vf32 power;
  const vf32 excess = term_parts(recipe, f, x, t, &power);
  return term_join(recipe, sum, power, excess);
}

static inline bool all_vanish(vf32 floor, vf32 a, vf32 b, vf32 c, vf32 d) {
  const vmask counts = v_less(floor, v_max(v_max(a, b), v_max(c, d)));
  return !v_any(v_either(counts, v_either(v_unordered(a, b), v_unordered(c, d))));
}
