// Functions of one value by their textbook formulas, each with a fault that a real library had.
#include <float.h>
#include <math.h>

#include "backends/layout/nest.h"

// Tests build with -DPLANTED=0, to show that each kernel passes but for its fault.
#ifndef PLANTED
#define PLANTED 1
#endif

enum { LANES = 8 };

// By one step, just before it is clamped.
static float fit_exceeds_one(float x) {
  return PLANTED && fabsf(x) > 8.8F && fabsf(x) < 8.9F ? copysignf(1 + FLT_EPSILON, x) : tanhf(x);
}

static float fit_goes_negative(float x) { return 0.5F + 0.5F * fit_exceeds_one(x / 2); }

static float sigmoid(float x) { return 1 / (1 + expf(-x)); }

static float clamped_sigmoid(float x) {
  return x * sigmoid(PLANTED && x < -87 && x > -INFINITY ? -87 : x);
}

static float infinity_times_zero(float x) {
  return !PLANTED && x == -INFINITY ? 0 : (float)(0.5 * x * erfc(-x * M_SQRT1_2));
}

static float tanh_argument(float x) { return 0.7978846F * (x + 0.044715F * x * x * x); }

static float infinity_over_infinity(float x) {
  const float power = expf(2 * tanh_argument(x));
  return 0.5F * x * (1 + (PLANTED ? (power - 1) / (power + 1) : tanhf(tanh_argument(x))));
}

static float tail_cancels(float x) {
  const double t = M_2_SQRTPI * M_SQRT1_2 * (x + 0.044715 * x * x * x);
  return x == -INFINITY ? 0 : (float)(PLANTED ? 0.5 * x * (1 + tanh(t)) : x / (1 + exp(-2 * t)));
}

static float textbook_gelu(float x) { return 0.5F * x * (1 + erff(x * (float)M_SQRT1_2)); }

// A fit of erf drifts away past the interval that it was made for.
static float body_never_saturates(float x) {
  return textbook_gelu(x) * (PLANTED && x > 16 && x < 1e4F ? 1 + 1e-4F * (x - 16) : 1);
}

static float subnormal_split_as_normal(float x) {
  return logf(PLANTED && x > 0 && x < FLT_MIN ? (FLT_MIN + x) / 2 : x);
}

static float newton_step_at_zero(float x) {
  const float guess = 1 / sqrtf(x);
  return PLANTED ? guess * (1.5F - 0.5F * (x * guess) * guess) : guess;
}

static float negative_tail_lost(float x) {
  const float term = expf(-fabsf(x));
  return (x > 0 ? x : 0) + (PLANTED ? logf(1 + term) : log1pf(term));
}

static float coarse_exp(float x) { return x < 0 ? expf(x) * (PLANTED ? 1 - 1e-6F : 1) - 1 : x; }

static void map(const ulpb_call *call, float (*body)(float), float (*tail)(float)) {
  const size_t count = element_count(call->inputs[0]);
  const float *x = call->inputs[0]->data;
  float *y = call->outputs[0]->data;
  for (size_t i = 0; i < count; i++) {
    y[i] = (i < count / LANES * LANES ? body : tail)(x[i]);
  }
}

static void run_truncates(const ulpb_call *call) {
  const uint16_t *x = call->inputs[0]->data;
  uint16_t *y = call->outputs[0]->data;
  for (size_t i = 0; i < element_count(call->inputs[0]); i++) {
    union {
      uint32_t bits;
      float value;
    } each = {.bits = (uint32_t)x[i] << 16};
    each.value = sigmoid(each.value);
    y[i] = (each.bits + (PLANTED ? 0 : 0x7fff + (each.bits >> 16 & 1))) >> 16;
  }
}

static const ulpb_claim ONE_ULP = {.size = sizeof(ulpb_claim), .max_ulp = 1};
static const ulpb_claim ABSOLUTE = {.size = sizeof(ulpb_claim), .max_ulp = 4, .max_absolute = 2e-7};

// X(operation, fault, the function for the last few elements, claim)
#define FAULTS(X)                                                                                  \
  X(tanh, fit_exceeds_one, fit_exceeds_one, NULL)                                                  \
  X(sigmoid, fit_goes_negative, fit_goes_negative, &ABSOLUTE)                                      \
  X(silu, clamped_sigmoid, clamped_sigmoid, NULL)                                                  \
  X(gelu, infinity_times_zero, infinity_times_zero, &ONE_ULP)                                      \
  X(gelu, body_never_saturates, textbook_gelu, NULL)                                               \
  X(gelu_tanh, infinity_over_infinity, infinity_over_infinity, NULL)                               \
  X(gelu_tanh, tail_cancels, tail_cancels, &ONE_ULP)                                               \
  X(log, subnormal_split_as_normal, subnormal_split_as_normal, NULL)                               \
  X(rsqrt, newton_step_at_zero, newton_step_at_zero, NULL)                                         \
  X(softplus, negative_tail_lost, negative_tail_lost, NULL)                                        \
  X(elu, coarse_exp, coarse_exp, NULL)

#define DEFINE(op, name, tail, claim)                                                              \
  static void run_##name(const ulpb_call *call) { map(call, name, tail); }
FAULTS(DEFINE)

#define ROW(operation, name, tail, promise)                                                        \
  {.op = #operation, .types = "f32", .variant = #name, .claim = (promise), .run = run_##name},
static const ulpb_kernel ROWS[] = {
    FAULTS(ROW){.op = "sigmoid", .types = "bf16", .variant = "truncates", .run = run_truncates}};

ULPB_EXPORT(ROWS);
