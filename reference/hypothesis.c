#include "reference/hypothesis.h"

#include <float.h>
#include <math.h>

static bool is_same(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

static double largest_size(const double *values, size_t count) {
  double largest = 0;
  for (size_t i = 0; i < count; i++) {
    largest = isfinite(values[i]) ? MAX(largest, fabs(values[i])) : largest;
  }
  return largest;
}

bool is_reproduced(const wrong_line *seen, const double *predicted) {
  const element_type *type = seen->in->types.output;
  const double *got = seen->in->got;
  const double noise = 0x1p-20 * largest_size(predicted, seen->in->length);
  for (size_t i = 0; i < seen->in->length; i++) {
    const double miss = fabs(got[i] - predicted[i]);
    const double error = fabs(got[i] - seen->truth[i]);
    const double rounding = type_spacing(type, predicted[i]) + 0x1p-14 * fabs(predicted[i]) + noise;
    // The error in question must be met closely, or some suspect would fit it by chance.
    const double close = MIN(error / 4, error / 256 + type_spacing(type, predicted[i]) +
                                            0x1p-21 * fabs(predicted[i]));
    const bool fits = miss <= rounding + type_least_normal(type) && isfinite(miss) &&
                      (i != seen->index || miss < close);
    if (!fits && !is_same(got[i], type_round(type, predicted[i]))) {
      return false;
    }
  }
  return true;
}

bool is_truncated(const wrong_line *seen, size_t count) {
  const element_type *type = seen->in->types.output;
  bool fits = type->digits < FLT_MANT_DIG && seen->in->got[seen->index] != 0 &&
              isfinite(seen->truth[seen->index]);
  for (size_t i = 0; fits && i < count; i++) {
    const double truth = seen->truth[i];
    const double steps = (fabs(truth) - fabs(seen->in->got[i])) / type_spacing(type, truth);
    fits = !isfinite(truth) || (steps > -0.01 && steps < 1.01);
  }
  return fits;
}
