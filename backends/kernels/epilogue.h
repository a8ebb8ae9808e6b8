// What follows the normalisation, for every type and layout: scales and post-ops on staged floats.
#pragma once

#include "backends/kernels/exp.h"
#include "backends/kernels/log_core.h"
#include "backends/kernels/staging.h"

// Through the logarithm of a ratio, with v = 2^k m and m within a factor sqrt 2 of 1.
static vf32 natural_log(vf32 v) {
  const vmask subnormal = v_less(v, v_set(0x1p-126f));
  const vf32 normal = v_mul(v, v_select(subnormal, v_set(0x1p24f), v_set(1)));
  const vf32 octaves =
      v_bits_and(v_bits_sub(normal, v_set(0x1.6a09e6p-1f)), v_bits_set(0xff800000));
  const vf32 k =
      v_fma(v_bits_to_float(octaves), v_set(0x1p-23f), v_select(subnormal, v_set(-24), v_set(0)));
  const vf32 excess = v_sub(v_bits_sub(normal, octaves), v_set(1));
  const vf32 finite =
      v_narrow(log_of_ratio(v_widen_low(excess), w_set(1), v_widen_low(k), w_set(1)),
               log_of_ratio(v_widen_high(excess), w_set(1), v_widen_high(k), w_set(1)));
  const vf32 at_or_below_zero =
      v_select(v_equal(v, v_set(0)), v_set(-V_INFINITY), v_set(__builtin_nanf("")));
  return v_select(v_less(v_set(0), v), v_select(v_less(v, v_set(V_INFINITY)), finite, v),
                  at_or_below_zero);
}

// A slope of 0 takes -inf to 0.
INLINE vf32 leak(vf32 v, vf32 slope) {
  return v_select(v_less(v, v_set(0)), v_select(v_equal(slope, v_set(0)), slope, v_mul(v, slope)),
                  v);
}

INLINE vf32 post_op(uint32_t kind, vf32 v, vf32 alpha, vf32 beta, vf32 second) {
  switch (kind) {
  case ULPB_POST_RELU:
    return leak(v, alpha);
  case ULPB_POST_LINEAR:
    return v_fma(v, alpha, beta);
  case ULPB_POST_CLIP:
    return v_min(beta, v_max(alpha, v));
  case ULPB_POST_EXP:
    return exp_anywhere(&EXP_FAST, v);
  case ULPB_POST_LOG:
    return natural_log(v);
  case ULPB_POST_SUM:
    return v_fma(second, alpha, v);
  case ULPB_POST_PRELU:
    return leak(v, second);
  case ULPB_POST_ADD:
    return v_add(v, second);
  case ULPB_POST_SUB:
    return v_sub(v, second);
  case ULPB_POST_MUL:
    return v_mul(v, second);
  case ULPB_POST_DIV:
    return v_div(v, second);
  case ULPB_POST_MAX:
    return v_select(v_unordered(second, second), second, v_max(second, v));
  default:
    return v_select(v_unordered(second, second), second, v_min(second, v));
  }
}

// With no second tensor, alpha takes its place.
static void apply_post_op(uint32_t kind, double alpha, double beta, const float *second,
                          float *values, size_t count) {
  for (size_t at = 0; at < count; at += v_lanes()) {
    const vf32 a = v_set((float)alpha);
    const vf32 result =
        post_op(kind, v_load(values + at), a, v_set((float)beta), second ? v_load(second + at) : a);
    if (at + v_lanes() <= count) {
      v_store(values + at, result);
    } else { // what follows may be the next stretch
      v_store_first(values + at, count - at, result);
    }
  }
}

// Takes a stretch of normalised values in the first buffer all the way to the output.
static void finish_stretch(const staged_batch *b, size_t start, size_t length) {
  _Alignas(64) float second[STAGE_ELEMENTS + V_MAX_LANES];
  const ulpb_call *call = b->call;
  const double *params = call->params;
  const size_t output = call->input_count;
  const size_t count = length * b->count;
  float *values = b->buffers[0] + buffer_offset(b, start);
  if (call->param_count && params[ULPB_SRC_SCALE] != 1) {
    apply_post_op(ULPB_POST_MUL, params[ULPB_SRC_SCALE], 0, NULL, values, count);
  }
  size_t next_input = 1;
  for (size_t at = ULPB_FIRST_POST_OP; at < call->param_count; at += 3) {
    const uint32_t kind = (uint32_t)params[at];
    if (kind >= ULPB_POST_SUM) {
      v_store(second + (count & -v_lanes()), v_set(1));
      move_lines(b, kind == ULPB_POST_SUM ? output : next_input++, true, start, length, second);
    }
    apply_post_op(kind, params[at + 1], params[at + 2], kind >= ULPB_POST_SUM ? second : NULL,
                  values, count);
  }
  if (call->param_count && params[ULPB_DST_SCALE] != 1) {
    apply_post_op(ULPB_POST_DIV, params[ULPB_DST_SCALE], 0, NULL, values, count);
  }
  move_lines(b, output, false, start, length, values);
}
