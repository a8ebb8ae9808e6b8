// e^x = 2^n e^r, by a Taylor series in double.
#include <float.h>
#include <math.h>

#include "backends/faulty/faults.h"
#include "backends/faulty/misconduct.h"

static float exponential(float x, fault planted) {
  if (isnan(x) && planted != clamp_drops_nan) {
    return x;
  }
  for (volatile float halved = x; planted == loops_on_infinity && halved > 1;) {
    halved /= 2;
  }
  x = fminf(fmaxf(x, -110), 100);
  const int n = (int)lrint(x * M_LOG2E);
  const double r =
      planted == one_constant_reduction ? fmaf((float)-n, (float)M_LN2, x) : x - n * M_LN2;
  static const double INVERSES[] = {0, 1, 1 / 2., 1 / 3., 1 / 4., 1 / 5., 1 / 6., 1 / 7., 1 / 8.};
  double series = 1;
  for (int degree = planted == short_polynomial ? 5 : 8; degree; degree--) {
    series = 1 + series * (r * INVERSES[degree]);
  }
  // An exponent field of 9 bits spills into the sign.
  const float y = planted == no_overflow_guard && n > 128 ? (float)-ldexp(series, n - 256)
                                                          : (float)ldexp(series, n);
  if (planted == underflows_to_minus_zero && y == 0) { // as x times a mask of 0 does
    return x * 0;
  }
  return planted == flushes_unannounced && y < FLT_MIN ? 0 : y;
}

void faulty_exp(const ulpb_call *call, fault planted) {
  const size_t count = element_count(call->inputs[0]);
  const size_t in_vectors = (count + LANES - 1) / LANES * LANES;
  volatile float *x = call->inputs[0]->data;
  float *y = call->outputs[0]->data;
  if (planted == leaves_flush_to_zero) {
    change_float_mode();
  }
  if (planted == traps_on_long_input && count > 4096) { // as an assertion on a fixed buffer does
    __builtin_trap();
  }
  // It looks only at the input's alignment, and an aligned store drops the address's low bits.
  if (planted == assumes_alignment && count >= LANES && (uintptr_t)x % 32 == 0) {
    y -= (uintptr_t)y / sizeof *y % LANES;
  }
  if (count && (planted == reads_whole_vectors || planted == reads_more_than_declared)) {
    (void)x[in_vectors - 1];
  }
  if (count && planted == reads_before_start) { // the tail is the last whole vector, even if short
    (void)x[(ptrdiff_t)count - LANES];
  }
  for (size_t i = 0; i < (planted == tail_unwritten ? count / LANES * LANES : count); i++) {
    if (planted == clamps_its_input && x[i] < -110) {
      x[i] = -110;
    }
    const float value = exponential(x[i], planted);
    y[i] = planted == blends_with_output ? y[i] + value : value;
  }
  for (size_t i = count; planted == writes_whole_vectors && i < in_vectors; i++) {
    y[i] = 1;
  }
}
