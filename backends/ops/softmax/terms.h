// The terms of softmax: exponentials, scaled so that they neither overflow nor vanish.
//
// Rounding x - max would cost up to 64 ULP, so it is not formed. A line's `centre` only picks a
// power of two, which folds exactly into exp's anchor. Any element may be the centre, as long as
// none lies more than about 60 above it, so the largest of a few will usually do.
//
// A line is `far` if its centre is 1024 or more in size. Then the centre is the maximum, and is
// subtracted, which is exact for every element within 512 of it; the others underflow.
//
// Terms are added in fours, then in double, so the sum loses 2 u at any length. docs/kernels.md has
// the whole error budget.
#pragma once

#include "backends/math/peak_frame.h"
#include "backends/math/sum.h"

typedef struct {
  const exp_method *method;
  bool logarithm;
  bool precise;     // keeps each term in two parts, and rounds once at the end
  bool adds_pairs;  // in f32, not fours, and so loses only 1 u
  bool adds_runs;   // of RUN_BLOCKS fours in f32, and so loses RUN_BLOCKS + 1 u
  bool rough_ln2;   // see term_reduce
  bool mixes_lines; // a lane meets the elements of several lines
} softmax_variant;

enum { RUN_BLOCKS = 4 };

// The fields of the variants. FEXPA's table costs 1 ULP more; adding in pairs gives it back.
#if V_HAS_FEXPA
#define TERM_METHOD EXP_FEXPA
#else
#define TERM_METHOD EXP_IN_PROPORTION
#endif
#define DEFAULT_VARIANT .method = &TERM_METHOD, .adds_pairs = V_HAS_FEXPA
#define ACCURATE_VARIANT .method = &EXP_PRECISE, .precise = true
#define FAST_VARIANT .method = &TERM_METHOD, .adds_runs = true, .rough_ln2 = true

// Plain softmax keeps its terms and scales them; the others compute their output from x again.
INLINE bool keeps_terms(const softmax_variant *variant) {
  return !variant->logarithm && !variant->precise;
}

// Where the terms of a line lie among the floats.
typedef struct {
  float octaves;      // the centre's term is about 2^octaves
  float below, above; // how far the floor and the ceiling lie from the centre
} term_range;

// Elements below the floor are raised to it. Its term is a normal number, as is a precise one's
// small part, yet 2^-152 of the centre's, so its result rounds to 0. For log_softmax a whole line
// of them must be that small. A whole line at the ceiling sums to less than 2^124.
INLINE term_range range_for(const softmax_variant *variant, size_t length) {
  const int length_bits = 64 - __builtin_clzll(length + V_MAX_LANES); // idle lanes count too
  const int depth = 152 + (variant->logarithm ? length_bits : 0);
  const int octaves = depth - (variant->precise ? 100 : 124);
  return (term_range){.octaves = (float)octaves,
                      .below = (float)depth * 0.6932f,
                      .above = (float)(123 - length_bits - octaves) * 0.6931f};
}

// A frame fixes the scale of a line's terms: term = e^(x - shift) 2^k, with k in the anchor.
// These point to locals, since vectors may be sizeless.
typedef struct {
  bool shifts;   // false if no lane can be far
  bool is_guess; // an element may exceed the ceiling
  vf32 *shift;   // the maximum in far lanes, else 0
  vf32 *anchor;
  vf32 *floor, *ceiling; // less `shift`
} frame;

// All that is under the ceiling of a centre this near vanishes beside a far maximum.
#define FARTHEST_GUESS 800.0f

// NaN is far, and so reaches every lane.
INLINE void frame_set(frame f, const exp_method *method, term_range range, vf32 centre) {
  *f.shift = peak_shift(centre);
  centre = f.shifts ? near_part(centre) : centre;
  *f.anchor = anchor_around(method, centre, range.octaves);
  *f.floor = v_sub(centre, v_set(range.below));
  *f.ceiling = v_add(centre, v_set(range.above));
}

#define DECLARE_FRAME(name, variant, may_be_far, range, centre)                                    \
  vf32 name##_shift, name##_anchor, name##_floor, name##_ceiling;                                  \
  frame name = {.shifts = (may_be_far),                                                            \
                .shift = &name##_shift,                                                            \
                .anchor = &name##_anchor,                                                          \
                .floor = &name##_floor,                                                            \
                .ceiling = &name##_ceiling};                                                       \
  frame_set(name, (variant)->method, range, centre)

INLINE vf32 frame_shift(frame f, vf32 x) { return f.shifts ? v_sub(x, *f.shift) : x; }

// The first half of the term of an x under the ceiling: returns exp's r, and sets its t.
//
// With ln 2 as one float a term saves a step, and is too small by 0.032 u for each octave of its
// size. That costs softmax up to 4 u in its least results. For log_softmax, pick_octaves corrects
// the ratio of the sum to the top term, which leaves 0.032 u for each bit of the line's entropy.
INLINE vf32 term_reduce(const softmax_variant *variant, frame f, vf32 x, vf32 *t) {
  x = v_max(*f.floor, frame_shift(f, x));
  *t = exp_round(x, *f.anchor);
  const vf32 n = v_sub(*t, *f.anchor);
  return variant->rough_ln2 ? exp_reduce_roughly(x, n) : exp_reduce(x, n);
}

// The term is *power (1 + the result).
INLINE vf32 term_split(const softmax_variant *variant, frame f, vf32 x, vf32 *power) {
  vf32 t;
  const vf32 r = term_reduce(variant, f, x, &t);
  *power = variant->method->power(t);
  return variant->method->excess(r, t);
}

// log_softmax takes log1p of the sum without the largest term, so it holds back the largest element
// of each lane.
typedef struct {
  wide_sum total;
  vf32 *held;
  float *pending;   // a sum in f32 on its way to the total
  unsigned *blocks; // how many have been added, if it adds_runs
} accumulator;

#define DECLARE_ACCUMULATOR(name)                                                                  \
  vf64 name##_low = w_set(0), name##_high = name##_low;                                            \
  vf32 name##_held = v_set(-V_INFINITY);                                                           \
  _Alignas(64) float name##_pending[V_MAX_LANES];                                                  \
  v_store(name##_pending, v_set(0));                                                               \
  const accumulator name = {.total = {.low = &name##_low, .high = &name##_high},                   \
                            .held = &name##_held,                                                  \
                            .blocks = &(unsigned){0},                                              \
                            .pending = name##_pending}

// If precise, the term's large part goes straight to the accumulator and only the small one is
// returned.
INLINE vf32 term_join(const softmax_variant *variant, accumulator sum, vf32 power, vf32 excess) {
  if (variant->precise) {
    sum_add(sum.total, power);
    return v_mul(power, excess);
  }
  return v_fma(excess, power, power);
}

INLINE vf32 term_of(const softmax_variant *variant, frame f, accumulator sum, vf32 x) {
  vf32 power;
  const vf32 excess = term_split(variant, f, x, &power);
  return term_join(variant, sum, power, excess);
}
