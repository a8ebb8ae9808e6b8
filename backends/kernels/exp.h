// exp of each element, over the whole range, with subnormal results kept.
#pragma once

#include "backends/kernels/convert.h"
#include "backends/kernels/exp_core.h"
#include "backends/kernels/split.h"
#include "backends/kernels/strip.h"

// e^x rounds to 0 below the first, and to +inf above the second.
#define EXP_LEAST (-104.0f)
#define EXP_MOST 89.0f

// A product that underflows is slow, so the results that must be 0 are made so directly.
INLINE vmask exp_vanishes(vf32 x) { return v_less(x, v_set(EXP_LEAST)); }

// Computes e^x 2^-+64, which is a normal number, and lets the last product overflow or underflow.
INLINE vf32 exp_anywhere(const exp_method *method, vf32 x) {
  const vmask negative = v_less(x, v_set(0));
  const vf32 anchor =
      v_select(negative, v_set(exp_anchor(method, 64)), v_set(exp_anchor(method, -64)));
  const vf32 clamped = v_min(v_set(EXP_MOST), v_max(v_set(EXP_LEAST), x));
  const vf32 scale = v_select(negative, v_set(0x1p-64f), v_set(0x1p64f));
  return v_mul(exp_scaled(method, clamped, anchor), v_select(exp_vanishes(x), v_set(0), scale));
}

// Negative as an integer if |x| > 87 or NaN. Clang would merge comparisons of floats into FMAXNM,
// where a signalling NaN hides the other operand.
INLINE vf32 exp_room(vf32 x) { return v_bits_sub(v_set(87), v_abs(x)); }

// The same bits as exp_anywhere, in fewer steps if no lane is extreme.
INLINE void exp_of_four(const exp_method *method, vf32 *a, vf32 *b, vf32 *c, vf32 *d) {
  const vf32 room =
      v_bits_or(v_bits_or(exp_room(*a), exp_room(*b)), v_bits_or(exp_room(*c), exp_room(*d)));
  if (__builtin_expect(v_bits_any(room, 1u << 31), 0)) {
    *a = exp_anywhere(method, *a);
    *b = exp_anywhere(method, *b);
    *c = exp_anywhere(method, *c);
    *d = exp_anywhere(method, *d);
    return;
  }
  const vf32 anchor = v_set(exp_anchor(method, 0));
  *a = exp_scaled(method, *a, anchor);
  *b = exp_scaled(method, *b, anchor);
  *c = exp_scaled(method, *c, anchor);
  *d = exp_scaled(method, *d, anchor);
}

typedef struct {
  const exp_method *method;
  vf32 (*anywhere)(const exp_method *method, vf32 x);
  void (*four)(const exp_method *method, vf32 *a, vf32 *b, vf32 *c, vf32 *d);
} exp_recipe;

#define EXP_RECIPE(method) &(method), exp_anywhere, exp_of_four

INLINE void exp_strip(const exp_recipe *recipe, strip s) {
  size_t at = 0;
  for (; s.kind == ROW && at + 4 * v_lanes() <= s.length; at += 4 * v_lanes()) {
    vf32 a, b, c, d;
    strip_load4(s, at, &a, &b, &c, &d);
    recipe->four(recipe->method, &a, &b, &c, &d);
    strip_store4(s, at, a, b, c, d);
  }
  for (; at + v_lanes() <= s.length; at += v_lanes()) {
    strip_store(s, at, false, recipe->anywhere(recipe->method, strip_load(s, at, false)));
  }
  if (strip_tail(s)) {
    strip_store(s, at, true, recipe->anywhere(recipe->method, strip_load(s, at, true)));
  }
}

INLINE void exp_run(const exp_recipe *recipe, const ulpb_call *call) {
  nest loops;
  if (!nest_open(&loops, call, NO_AXIS, 1, 1)) {
    return;
  }
  if (loops.around[0].count < v_lanes()) {
    nest_put_longest_first(&loops);
  }
  const loop inner = loops.around[0];
  do {
    strip s = {.x = (const float *)call->inputs[0]->data + loops.offset[0],
               .y = (float *)call->outputs[0]->data + loops.offset[1],
               .x_step = inner.step[0],
               .y_step = inner.step[1],
               .length = inner.count};
    if (s.x_step == 1 && s.y_step == 1) {
      s.kind = ROW;
      exp_strip(recipe, s);
    } else {
      s.kind = SPREAD_ROW;
      exp_strip(recipe, s);
    }
  } while (nest_next(&loops));
}

// For f16 and bf16, through f32.
static void exp_narrow(const ulpb_call *call) {
  enum { CHUNK = 1024 };
  _Alignas(64) float values[CHUNK + V_MAX_LANES];
  static const exp_recipe RECIPE = {EXP_RECIPE(EXP_FAST)};
  const uint32_t type = call->inputs[0]->type;
  nest loops;
  if (split_across_threads(call, NO_AXIS, exp_narrow) || !nest_open(&loops, call, NO_AXIS, 1, 1)) {
    return;
  }
  const loop inner = loops.around[0];
  do {
    for (size_t at = 0; at < inner.count; at += CHUNK) {
      const size_t count = at_most(inner.count - at, CHUNK);
      to_floats(type, element_of(call->inputs[0], loops.offset[0] + (ptrdiff_t)at * inner.step[0]),
                inner.step[0], count, values);
      exp_strip(&RECIPE, (strip){ROW, values, values, .length = count});
      from_floats(type,
                  element_of(call->outputs[0], loops.offset[1] + (ptrdiff_t)at * inner.step[1]),
                  inner.step[1], count, values);
    }
  } while (nest_next(&loops));
}

// The arguments after the name initialise an exp_recipe.
#define DEFINE_EXP(name, ...)                                                                      \
  static const exp_recipe name##_recipe = {__VA_ARGS__};                                           \
  static void name(const ulpb_call *call) {                                                        \
    if (!split_across_threads(call, NO_AXIS, name)) {                                              \
      exp_run(&name##_recipe, call);                                                               \
    }                                                                                              \
  }
