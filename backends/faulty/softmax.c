// softmax and log_softmax in f32 or bf16, on any strides, with the sum in double.
#include <math.h>

#include "backends/faulty/faults.h"
#include "backends/faulty/lines.h"

static float maximum(row x, size_t length, fault planted) {
  static float of_last_call = -INFINITY;
  float peak = planted == maximum_starts_at_zero ? 0 : -INFINITY;
  length -= planted == maximum_skips_tail && length > LANES ? length % LANES : 0;
  for (size_t i = 0; i < length; i++) {
    const float value = load(x, i);
    peak = value > peak || (isnan(value) && planted != maximum_drops_nan) ? value : peak;
  }
  if (planted == maximum_kept_between_calls && x.start == 0) {
    peak = of_last_call = fmaxf(peak, of_last_call);
  }
  return planted == no_maximum ? 0 : peak;
}

// Has the range of f32, but more digits.
static double term(float x, float peak, fault planted) {
  const double gap = (double)x - peak;
  if (planted == early_cut_off && gap < -80) {
    return 0;
  }
  const double value = exp(planted == clamped_exp && gap < -87 ? -87 : gap);
  return value > 0x1p128 || value < 0x1p-200 ? (float)value : value;
}

static double online_sum(row x, size_t length) {
  float peak = -INFINITY;
  double sum = 0;
  for (size_t i = 0; i < length; i++) {
    const float next = fmaxf(peak, load(x, i));
    sum = sum * term(peak, next, no_fault) + term(load(x, i), next, no_fault);
    peak = next;
  }
  return sum;
}

// Leaves out the first term that is 1, for log1p, and says if there was one.
static double sum_of_rest(row x, row y, size_t length, float peak, fault planted, bool *has_one) {
  double sum = 0;
  x.step = planted == contiguous_loads && x.step > 1 ? 1 : x.step;
  for (size_t i = 0; i < (planted == short_index ? (uint16_t)(length - 1) + 1u : length); i++) {
    const double value = term(load(x, i), peak, planted);
    if (planted == overwrites_in_place) {
      store(y, i, (float)value);
    }
    if (planted == running_sum || planted == narrow_accumulator) {
      sum = planted == running_sum ? (float)(sum + value) : keep_digits((float)(sum + value), 8);
    } else if (value == 1 && !*has_one) {
      *has_one = true;
    } else if (planted != sum_skips_lane || i % (4 * (size_t)LANES) != 29) {
      sum += value;
    }
  }
  return sum;
}

static void write_probabilities(row x, row y, size_t length, float peak, double sum,
                                fault planted) {
  const bool zeroes_masked_rows =
      planted == maximum_drops_nan || (planted == masked_row_by_length && length >= 128);
  const double scale =
      planted == approximate_reciprocal ? keep_digits((float)(1 / sum), 14) : 1 / sum;
  for (size_t i = 0; i < length; i++) {
    const float value =
        planted == only_nan ? NAN : (float)(term(load(x, i), peak, planted) * scale);
    store(y, i, zeroes_masked_rows && peak == -INFINITY ? 0 : value);
  }
}

static void write_logarithms(row x, row y, size_t length, float peak, double log_sum,
                             fault planted) {
  for (size_t i = 0; i < length; i++) {
    const float value = planted == log_term_lost ? load(x, i) - (float)(peak + log_sum)
                                                 : (float)((double)load(x, i) - peak - log_sum);
    store(y, i, planted == log_of_softmax && value < -20 ? logf(expf(value)) : value);
  }
}

static void normalise(const ulpb_call *call, bool logarithm, fault planted) {
  loop_nest nest;
  double earlier_sum = 0;
  for (bool more = nest_open(&nest, call, call->axis, 1, 1); more; more = nest_next(&nest)) {
    const size_t length = nest.along.count;
    const ptrdiff_t *across = nest.around[0].stride;
    for (ptrdiff_t lane = 0; lane < (ptrdiff_t)nest.around[0].count; lane++) {
      const row x = {call->inputs[0], nest.offset[0] + lane * across[0], nest.along.stride[0]};
      row y = {call->outputs[0], nest.offset[1] + lane * across[1], nest.along.stride[1]};
      y.start = planted == offsets_in_32_bits && y.start > 0 ? (uint32_t)y.start : y.start;
      row of_peak = x;
      of_peak.start -= planted == neighbours_maximum && x.step > 1 ? lane % 2 * across[0] : 0;
      const float peak = maximum(of_peak, length, planted);
      bool has_one = false;
      const double rest = sum_of_rest(x, y, length, peak, planted, &has_one);
      const double sum =
          planted == rescales_minus_infinity ? online_sum(x, length) : rest + has_one + earlier_sum;
      earlier_sum = planted == sum_kept_between_rows ? sum : 0;
      if (!logarithm) {
        write_probabilities(x, y, length, peak, sum, planted);
      } else if (has_one && planted != log_of_one_plus_tiny && planted != rescales_minus_infinity) {
        write_logarithms(x, y, length, peak, log1p(rest), planted);
      } else {
        write_logarithms(x, y, length, peak, log((double)(float)sum), planted);
      }
    }
  }
}

void faulty_softmax(const ulpb_call *call, fault planted) { normalise(call, false, planted); }
void faulty_log_softmax(const ulpb_call *call, fault planted) { normalise(call, true, planted); }
