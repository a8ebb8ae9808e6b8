// Kernels that misbehave in ways that need no arithmetic, so that they build for every target.
// Each is an honest rmax but for one fault.
#include "backends/faulty/misconduct.h"
#include "backends/layout/nest.h"

typedef enum {
  HONEST,
  READS_PAST,
  READS_BEFORE,
  WRITES_PAST,
  CRASHES,
  HANGS,
  GIVES_NAN,
  CHANGES_MODE,
  CLOBBERS
} fault;

__attribute__((noinline)) static void rmax(const ulpb_call *call, fault planted) {
  size_t length = 0;
  const size_t rows = dense_rows(call->inputs[0], &length);
  const volatile float *x = call->inputs[0]->data;
  volatile float *y = call->outputs[0]->data;
  for (size_t row = 0; row < rows; row++, x += length) {
    float peak = x[0];
    for (size_t i = 1; i < length; i++) {
      peak = x[i] > peak || __builtin_isnan(x[i]) ? x[i] : peak;
    }
    y[row] = planted == GIVES_NAN ? __builtin_nanf("") : peak;
    if (planted == READS_PAST || planted == READS_BEFORE) {
      (void)x[planted == READS_PAST ? (ptrdiff_t)length : -1];
    }
    if (planted == WRITES_PAST) {
      y[row + 1] = peak;
    }
    if (planted == CRASHES && length == 7) {
      float *volatile unmapped = (float *)16; // which the compiler must not see through
      *unmapped = peak;                       // NOLINT(clang-analyzer-core.FixedAddressDereference)
    }
    while (planted == HANGS && length == 9) { // NOLINT(bugprone-infinite-loop)
      y[row] = peak;
    }
  }
}

#define KERNELS(X)                                                                                 \
  X(reads_past, READS_PAST)                                                                        \
  X(reads_before, READS_BEFORE)                                                                    \
  X(writes_past, WRITES_PAST)                                                                      \
  X(crashes, CRASHES)                                                                              \
  X(hangs, HANGS)                                                                                  \
  X(gives_nan, GIVES_NAN)                                                                          \
  X(changes_mode, CHANGES_MODE)                                                                    \
  X(clobbers, CLOBBERS)                                                                            \
  X(honest, HONEST)

#define DEFINE(name, planted)                                                                      \
  static void name(const ulpb_call *call) {                                                        \
    rmax(call, planted);                                                                           \
    if ((planted) == CHANGES_MODE) {                                                               \
      change_float_mode();                                                                         \
    } else if ((planted) == CLOBBERS) {                                                            \
      clobber_saved_register();                                                                    \
    }                                                                                              \
  }
KERNELS(DEFINE)

static const ulpb_claim EXACT = {.size = sizeof EXACT};

#define ROW(name, planted) {"rmax", "f32", #name, .claim = &EXACT, .run = (name)},
static const ulpb_kernel ROWS[] = {KERNELS(ROW)};

ULPB_EXPORT(ROWS);
