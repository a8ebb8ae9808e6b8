// Kernels that each make one of the choices that a claim can state, and some that are just wrong.
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <ulpbench/backend.h>

static size_t count_of(const ulpb_tensor *tensor) {
  size_t count = 1;
  for (uint32_t d = 0; d < tensor->rank; d++) {
    count *= tensor->shape[d];
  }
  return count;
}

static float flushed(float x) { return fabsf(x) < FLT_MIN ? copysignf(0, x) : x; }
static float true_exp(float x) { return (float)exp((double)x); }
static float true_tanh(float x) { return (float)tanh((double)x); }
static float true_sigmoid(float x) { return (float)(1 / (1 + exp(-(double)x))); }

#define UNARY(name, formula)                                                                       \
  static void name(const ulpb_call *call) {                                                        \
    for (size_t i = 0, count = count_of(call->inputs[0]); i < count; i++) {                        \
      const float x = ((const float *)call->inputs[0]->data)[i];                                   \
      ((float *)call->outputs[0]->data)[i] = (formula);                                            \
    }                                                                                              \
  }

UNARY(plain, true_exp(x))
UNARY(flushes, flushed(true_exp(x)))
UNARY(drops_nan, true_exp(fmaxf(x, -200)))
UNARY(narrow, x < -87.5f || x > 88.25f ? 1 : true_exp(x))
UNARY(flushes_inputs, (float)log((double)flushed(x)))
UNARY(only_positive, x <= 0 ? 0 : (float)log((double)x))
UNARY(cancels, (float)(2 * (double)true_sigmoid(2 * x) - 1))
UNARY(sloppy, true_exp(x) * (1 + 0x1p-18f))
UNARY(one_hole, x > 20 && x < 20.25f ? 1 : true_exp(x))
UNARY(wrong_zero, x == 0 ? 0 : true_tanh(x))
UNARY(above_one, x > 8.8f ? 1 + FLT_EPSILON : true_tanh(x))
UNARY(below_zero, x < -18 ? -1e-9f : true_sigmoid(x))

// One step inside a sweep's run of inputs, and a larger one where two runs meet.
UNARY(steps_back, x == 0x1.000004p0f    ? true_exp(1) - 0x1p-22f
                  : x == -0x1.01p0f     ? true_exp(x) + 0x5p-25f
                  : fabsf(x) < 0x1p-30f ? 1
                                        : expf(x))

static void not_in_place(const ulpb_call *call) {
  if (count_of(call->inputs[0])) {
    *(volatile float *)call->outputs[0]->data = 1;
  }
  plain(call);
}

static void needs_alignment(const ulpb_call *call) {
  if (count_of(call->inputs[0]) && (uintptr_t)call->inputs[0]->data % 32) {
    abort();
  }
  plain(call);
}

// The last byte of a vector of 32 that starts at the last element.
static volatile char *end_of_tail(const ulpb_tensor *tensor) {
  static char nothing;
  return count_of(tensor) ? (char *)tensor->data + 4 * count_of(tensor) + 27 : &nothing;
}

static void reads_input(const ulpb_call *call) {
  plain(call);
  (void)*end_of_tail(call->inputs[0]);
}

static void reads_output(const ulpb_call *call) {
  plain(call);
  (void)*end_of_tail(call->outputs[0]);
}

static void blends_output(const ulpb_call *call) {
  plain(call);
  const char before = *end_of_tail(call->outputs[0]);
  *end_of_tail(call->outputs[0]) = before;
}

static void no_maximum(const ulpb_call *call) {
  const ulpb_tensor *input = call->inputs[0];
  const size_t length = input->rank ? input->shape[input->rank - 1] : 1;
  for (size_t start = 0; start < count_of(input); start += length) {
    const float *x = (const float *)input->data + start;
    double sum = 0;
    for (size_t i = 0; i < length; i++) {
      sum += exp((double)x[i]);
    }
    for (size_t i = 0; i < length; i++) {
      ((float *)call->outputs[0]->data)[start + i] = (float)(exp((double)x[i]) / sum);
    }
  }
}

static const ulpb_claim TWO_ULP = {.size = sizeof TWO_ULP, .flags = ULPB_IN_PLACE, .max_ulp = 2};

#define ROW(name, function)                                                                        \
  {.op = #name, .types = "f32", .variant = #function, .claim = &TWO_ULP, .run = (function)}

static const ulpb_kernel ROWS[] = {
    ROW(exp, plain),          ROW(exp, flushes),        ROW(exp, drops_nan),
    ROW(exp, narrow),         ROW(log, flushes_inputs), ROW(log, only_positive),
    ROW(tanh, cancels),       ROW(exp, sloppy),         ROW(exp, one_hole),
    ROW(tanh, wrong_zero),    ROW(tanh, above_one),     ROW(sigmoid, below_zero),
    ROW(exp, steps_back),     ROW(exp, not_in_place),   ROW(exp, needs_alignment),
    ROW(exp, reads_input),    ROW(exp, reads_output),   ROW(exp, blends_output),
    ROW(softmax, no_maximum),
};

ULPB_EXPORT(ROWS);
