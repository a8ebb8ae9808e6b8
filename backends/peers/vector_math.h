// The table of a library of vector functions, which the including file names: F32(name) and
// F64(name) for exp, log, tanh and erf, and POW_F32. Activations are the textbook formulas over
// those.
#pragma once

#include <string.h>

#include "backends/layout/nest.h"
#include "backends/peers/rows.h"
#include "backends/peers/vector_width.h"

#define INLINE static inline __attribute__((always_inline))

enum { LEAST_SHARED_BYTES = 16384 }; // below which waking a thread costs more than it saves

// Doubles travel as f32_vector too: a cast between vectors keeps the bits.
typedef f32_vector vector_function(f32_vector a, f32_vector b);

INLINE void map_vector(vector_function *function, const char *a, const char *b, char *y,
                       size_t bytes) {
  f32_vector first;
  f32_vector second;
  // 0x3f3f3f3f is an ordinary number, so that spare lanes take no slow path.
  memcpy(memset(&first, 0x3f, sizeof first), a, bytes);
  memcpy(memset(&second, 0x3f, sizeof second), b, bytes);
  const f32_vector result = function(first, second);
  memcpy(y, &result, bytes);
}

static size_t bytes_of(const ulpb_call *call) {
  return element_count(call->outputs[0]) * type_bytes(call->outputs[0]->type);
}

static size_t parts_of(const ulpb_call *call) {
  return bytes_of(call) < LEAST_SHARED_BYTES ? 1 : call->threads;
}

INLINE void map_part(vector_function *function, const ulpb_call *call, size_t part) {
  const char *a = call->inputs[0]->data;
  const char *b = call->inputs[call->input_count - 1]->data;
  char *y = call->outputs[0]->data;
  const size_t share = (bytes_of(call) / parts_of(call) / VECTOR_BYTES + 1) * VECTOR_BYTES;
  const size_t end = at_most((part + 1) * share, bytes_of(call));
  size_t at = part * share;
  for (; at + VECTOR_BYTES <= end; at += VECTOR_BYTES) {
    map_vector(function, a + at, b + at, y + at, VECTOR_BYTES);
  }
  if (at < end) {
    map_vector(function, a + at, b + at, y + at, end - at);
  }
}

#define DEFINE_KERNEL(name, expression)                                                            \
  INLINE f32_vector name##_vector(f32_vector a, __attribute__((unused)) f32_vector b) {            \
    return (f32_vector)(expression);                                                               \
  }                                                                                                \
  static void name##_part(void *call, size_t part) { map_part(name##_vector, call, part); }        \
  static void name(const ulpb_call *call) {                                                        \
    if (parts_of(call) == 1) {                                                                     \
      name##_part((void *)call, 0);                                                                \
    } else {                                                                                       \
      call->parallel_for(call, name##_part, (void *)call, call->threads);                          \
    }                                                                                              \
  }

// In f32 and in f64. In a formula, f(name) is the library's function.
#define DEFINE_FUNCTION(name, formula)                                                             \
  DEFINE_KERNEL(name##_f32, formula(F32, float, a))                                                \
  DEFINE_KERNEL(name##_f64, formula(F64, double, (f64_vector)a))

#define EXP(f, real, x) f(exp)(x)
#define LOG(f, real, x) f(log)(x)
#define TANH(f, real, x) f(tanh)(x)
#define SIGMOID(f, real, x) (1 / (1 + f(exp)(-(x))))
#define SILU(f, real, x) ((x) / (1 + f(exp)(-(x))))
#define GELU(f, real, x) ((x) / 2 * (1 + f(erf)((x) * (real)0.70710678118654752)))
#define GELU_TANH(f, real, x)                                                                      \
  ((x) / 2 * (1 + f(tanh)((real)0.79788456080286536 * ((x) + (real)0.044715 * (x) * (x) * (x)))))

DEFINE_FUNCTION(exp, EXP)
DEFINE_FUNCTION(log, LOG)
DEFINE_FUNCTION(tanh, TANH)
DEFINE_FUNCTION(sigmoid, SIGMOID)
DEFINE_FUNCTION(silu, SILU)
DEFINE_FUNCTION(gelu, GELU)
DEFINE_FUNCTION(gelu_tanh, GELU_TANH)
DEFINE_KERNEL(pow_f32, POW_F32(a, b))

static const ulpb_claim CLAIM = PEER_CLAIM(ULPB_IN_PLACE);

#define VECTOR_ROW(op, type, variant, run) {#op, #type, variant, VECTOR_FEATURES, &CLAIM, run, NULL}
#define FUNCTION_ROWS(op)                                                                          \
  VECTOR_ROW(op, f32, "default", op##_f32), VECTOR_ROW(op, f64, "default", op##_f64)
#define VECTOR_MATH_ROWS                                                                           \
  FUNCTION_ROWS(exp), FUNCTION_ROWS(log), FUNCTION_ROWS(tanh), FUNCTION_ROWS(sigmoid),             \
      FUNCTION_ROWS(silu), FUNCTION_ROWS(gelu), FUNCTION_ROWS(gelu_tanh),                          \
      VECTOR_ROW(pow, f32, "default", pow_f32)
