// quantized_softmax from s8 to s8 or s16, in double.
#include <math.h>

#include "backends/faulty/faults.h"

static double weight(int difference, double gain, fault planted) {
  return exp(gain * (planted == difference_in_8_bits ? (int8_t)difference : difference));
}

void faulty_quantized_softmax(const ulpb_call *call, fault planted) {
  const double gain = call->params[ULPB_INPUT_SCALE] * call->params[ULPB_BETA];
  const bool wide = call->outputs[0]->type == ULPB_S16;
  const double steps = wide ? 65536 : 256;
  size_t length = 0;
  const size_t rows = dense_rows(call->inputs[0], &length);
  const int8_t *x = call->inputs[0]->data;
  for (size_t start = 0; start < rows * length; start += length) {
    int8_t peak = INT8_MIN;
    for (size_t i = start; i < start + length; i++) {
      peak = (int8_t)(x[i] > peak ? x[i] : peak);
    }
    double sum = 0;
    for (size_t i = start; i < start + length; i++) {
      sum += weight(x[i] - peak, gain, planted);
    }
    sum = planted == fixed_point_sum_wraps ? fmod(sum, 8192) : sum; // as unsigned Q13.19 does
    for (size_t i = start; i < start + length; i++) {
      const double share = weight(x[i] - peak, gain, planted) / sum;
      const double y = fmin(rint(share * steps), steps - 1) - steps / 2;
      if (wide) {
        ((int16_t *)call->outputs[0]->data)[i] = (int16_t)y;
      } else {
        ((int8_t *)call->outputs[0]->data)[i] = (int8_t)y;
      }
    }
  }
}
