// From the moments of a batch's lines to the coefficients of their outputs.
//
//   rms_norm    the factor 1 u, its product with gamma 1 u, and the last rounding: 2.5 ULP
//   layer_norm  x - mean 1 u, the factor 1 u, z 1 u, the sums 0.2 u and the last rounding: 3.7 ULP
#pragma once

#include "backends/layout/batch.h"

// Two parameters after epsilon: LEAST_GAMMA <= |g| <= MOST_GAMMA for g = 1 and each nonzero gamma.
enum { LEAST_GAMMA = ULPB_EPSILON + 1, MOST_GAMMA, NORM_PARAMS };

enum { NORM_ENTRIES = BATCH_LINES + V_MAX_LANES }; // with room for a whole vector at the last line

// Each entry is a line's, or a share's. passes.h has the formulas.
typedef struct {
  _Alignas(64) double sum[NORM_ENTRIES];
  double squares[NORM_ENTRIES]; // their sum; finish_rms_norm replaces it by the unrounded factor
  float origin[NORM_ENTRIES];
  float scale[NORM_ENTRIES], shift[NORM_ENTRIES], factor[NORM_ENTRIES], offset[NORM_ENTRIES];
  bool needs_scales, needs_doubles; // of rms_norm
} norm_state;
_Static_assert(sizeof(norm_state) <= BATCH_STATE_BYTES, "it is a batch's state");

// Gives each share the moments of its whole row, and returns the length of the lines.
static inline size_t join_moments(const batch *b) {
  norm_state *state = b->state;
  if (!b->shares) {
    return b->length;
  }
  for (size_t i = 1; i < b->count; i++) {
    state->sum[0] += state->sum[i];
    state->squares[0] += state->squares[i];
  }
  for (size_t i = 1; i < b->count; i++) {
    state->sum[i] = state->sum[0];
    state->squares[i] = state->squares[0];
  }
  return b->shares->length;
}

// A line with an infinity has a factor of 0, and a line of zeros may have an infinite one. Their
// products are exact.
static inline bool is_outside(double factor, double least, double most) {
  return (factor < least && factor > 0) || (factor > most && factor < V_INFINITY);
}

// Splits each factor outside [least, most] into scale * factor, where the scale is 2^-48 or 2^48
// and goes on x. x 2^-48 may underflow, which is harmless only if gamma * factor is at most 1/2.
static void choose_scales(norm_state *state, size_t count, double least, double most) {
  for (size_t i = 0; i < count; i++) {
    const double scale = state->squares[i] < least  ? 0x1p-48
                         : state->squares[i] > most ? 0x1p48
                                                    : 1;
    const double factor = state->squares[i] / scale;
    state->scale[i] = (float)scale;
    state->factor[i] = (float)factor;
    state->needs_doubles |= is_outside(factor, least, scale < 1 ? most * 0x1p-128 : most);
  }
}

static inline void finish_rms_norm(const batch *b) {
  norm_state *state = b->state;
  const double *params = b->call->params;
  const double length = (double)join_moments(b);
  const double epsilon = params[ULPB_EPSILON] * length;
  const double least = 0x1p-125 / params[LEAST_GAMMA];
  const double most = 0x1p127 / params[MOST_GAMMA];
  bool needs_scales = false;
  for (size_t i = 0; i < b->count; i++) {
    const double factor = __builtin_sqrt(length / (state->squares[i] + epsilon));
    state->squares[i] = factor;
    state->factor[i] = (float)factor;
    state->scale[i] = 1;
    needs_scales |= is_outside(factor, least, most);
  }
  state->needs_scales = needs_scales;
  state->needs_doubles = false;
  if (needs_scales) {
    choose_scales(state, b->count, least, most);
  }
}

// A power of two that keeps x - mean finite and the factor a normal float, and its reciprocal.
static inline double scale_for(double variance, double *reciprocal) {
  *reciprocal = 1;
  if (__builtin_expect(variance > 0x1p200 || variance < 0x1p-200, 0)) {
    *reciprocal = variance > 1 ? 0x1p64 : 0x1p-64;
    return 1 / *reciprocal;
  }
  return 1;
}

// With d = mean(x - origin), the variance is mean((x - origin)^2) - d^2. The mean, rounded to a
// float, becomes the next origin, and `offset` makes up for that rounding. Returns false if an
// origin was so far from its mean that too much cancelled.
static inline bool finish_layer_norm(const batch *b, double most_cancellation) {
  norm_state *state = b->state;
  const double inverse_length = 1 / (double)join_moments(b);
  const double epsilon = b->call->params[ULPB_EPSILON];
  bool is_accurate = true;
  for (size_t i = 0; i < b->count; i++) {
    const double origin = state->origin[i];
    const double distance = state->sum[i] * inverse_length;
    const double mean_square = state->squares[i] * inverse_length;
    const double variance = mean_square - distance * distance + epsilon;
    double reciprocal;
    const double scale = scale_for(variance, &reciprocal);
    const float mean = (float)(origin + distance);
    const float factor = (float)(reciprocal / __builtin_sqrt(variance));
    state->origin[i] = mean;
    state->scale[i] = (float)scale;
    state->shift[i] = (float)(-mean * scale);
    state->factor[i] = factor;
    state->offset[i] = (float)((mean - origin - distance) * scale * factor);
    is_accurate &= !(mean_square > variance * most_cancellation);
  }
  return is_accurate;
}
