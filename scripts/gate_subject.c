// The backend of gate_trials.py: 20 different exp kernels. Two settings come from the compiler's
// command line: PLACEMENT moves each function within its page, and SLOW_CASE redoes EXTRA elements.
#include <string.h>
#include <time.h>

#include <ulpbench/backend.h>

#ifndef PLACEMENT
#define PLACEMENT 0
#endif
#ifndef EXTRA
#define EXTRA 0
#endif
#ifndef SLOW_CASE
#define SLOW_CASE 0
#endif

// Data, so that the extra work changes no instruction.
size_t extra_elements[20] = {[SLOW_CASE] = EXTRA};

// exp(x) = 2^k exp(r), by Taylor's series in r = x - k log 2.
__attribute__((always_inline)) static inline float exponential(float x, int degree) {
  const float shifted = x * 0x1.715476p0f + 0x1.8000fep23f; // its low bits are k + 127
  const float k = shifted - 0x1.8000fep23f;
  const float r = x - k * 0x1.62e4p-1f - k * 0x1.7f7d1cp-20f;
  float sum = 1;
#pragma GCC unroll 32
  for (int term = degree; term > 0; term--) {
    sum = 1 + sum * (r * (1 / (float)term));
  }
  uint32_t bits = 0;
  memcpy(&bits, &shifted, sizeof bits);
  bits <<= 23;
  float scale = 0;
  memcpy(&scale, &bits, sizeof scale);
  return sum * scale;
}

// clang-format off
#define CASES(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) \
  X(10) X(11) X(12) X(13) X(14) X(15) X(16) X(17) X(18) X(19)
// clang-format on

// No-ops that lie before a function's entry, and never run.
#define PADDING(i) (16 * ((PLACEMENT * (2 * (i) + 1) + PLACEMENT * PLACEMENT * (i)) % 61))

#define KERNEL(i)                                                                                  \
  __attribute__((noinline, patchable_function_entry(PADDING(i), PADDING(i)))) static void          \
      span_##i(const float *restrict x, float *restrict y, size_t count) {                         \
    for (size_t at = 0; at < count; at++) {                                                        \
      y[at] = exponential(x[at], 6 + (i));                                                         \
    }                                                                                              \
  }                                                                                                \
  static void run_##i(const ulpb_call *call) { run(call, span_##i, extra_elements[i]); }

static void run(const ulpb_call *call, void (*span)(const float *, float *, size_t), size_t extra) {
  size_t count = 1;
  for (uint32_t i = 0; i < call->inputs[0]->rank; i++) {
    count *= call->inputs[0]->shape[i];
  }
  span(call->inputs[0]->data, call->outputs[0]->data, count);
  span(call->inputs[0]->data, call->outputs[0]->data, extra < count ? extra : count);
}

CASES(KERNEL)

static const ulpb_claim CLAIM = {sizeof CLAIM, ULPB_BOUNDED_DOMAIN, 16, -80, .input_max = 80};

#define ROW(i) {"exp", "f32", "case" #i, .claim = &CLAIM, .run = run_##i},
static const ulpb_kernel ROWS[] = {CASES(ROW)};
ULPB_EXPORT(ROWS);

// For calibration, which must owe nothing to the gate: the same code on the same memory, with
// `extra` elements redone. `count` is at most 4096.
double nanoseconds_with(size_t extra, size_t count) {
  static _Alignas(64) float memory[2][4096 + 256];
  const ulpb_tensor x = {.rank = 1, .data = memory[0], .shape = {count}};
  const ulpb_tensor y = {.rank = 1, .data = memory[1], .shape = {count}};
  const ulpb_call call = {.inputs = (const ulpb_tensor *[]){&x},
                          .outputs = (const ulpb_tensor *[]){&y}};
  extra_elements[SLOW_CASE] = extra;
  struct timespec start;
  struct timespec end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (int i = 0; i < 20; i++) {
    ROWS[SLOW_CASE].run(&call);
  }
  clock_gettime(CLOCK_MONOTONIC, &end);
  return (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
}
