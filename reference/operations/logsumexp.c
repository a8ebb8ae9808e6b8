// logsumexp: y = max + ln(1 + rest), with softmax's `rest`.
//
// The two parts may cancel, so the bound applies at the size of |max| + ln(1 + rest).
#include <math.h>

#include "reference/arrays.h"
#include "reference/exponentials.h"
#include "reference/hypothesis.h"
#include "reference/operations/softmax.h"
#include "reference/sized_bounds.h"

static void estimate(const line *in, double *const output[]) {
  output[0][0] = estimate_log_sum(in);
}

static void exact(mpfr_t result, const line *in, size_t output, size_t index, const void *kept) {
  (void)in, (void)output, (void)index;
  const normaliser *memo = kept;
  mpfr_set_zero(result, 1);
  if (isfinite(memo->peak)) {
    mpfr_log1p(result, memo->rest, MPFR_RNDU);
  }
  mpfr_add_d(result, result, memo->peak, MPFR_RNDZ);
}

// A kernel for 16 bits may round each gap, each term, their sum and its logarithm to them. The mean
// gap and the logarithm are each at most ln n. If the sum rounds to 1, only the logarithm is lost.
static double narrow_roundings(const line *in, double logarithm) {
  const element_type *output = in->types.output;
  const double most = type_roundoff(output) * (2 + 2 * log((double)in->length));
  return output == working_type(in) ? 0 : MIN(most, logarithm);
}

// The sum's relative error passes through the logarithm unscaled.
static double textbook_error(const line *in, double peak, double truth) {
  AUTO_ARRAY double *p = array_new(in->length, sizeof(double));
  normalise_line(in, p);
  const double u = type_roundoff(working_type(in));
  const double logarithm = -log(p[index_of_peak(in, peak)]);
  const double own = u * (2 * fabs(truth) + FUNCTION_LOSS * logarithm);
  const interval sum = textbook_sum_error(in, p, fabs(in->got[0] - truth));
  const double error =
      own + narrow_roundings(in, logarithm) + (in->got[0] > truth ? sum.high : -sum.low);
  return error + type_spacing(in->types.output, fabs(truth) + error) / 2;
}

static bool allow(const line *in, const line_bounds *bounds) {
  const double *truth = bounds->estimates[0];
  if (!isfinite(*truth)) {
    const bool is_lost = bounds->lenient && isinf(*truth) && isnan(in->got[0]);
    bounds->ulps[0] = is_lost ? LOST : bounds->ulps[0];
    return is_lost;
  }
  const double peak = line_maximum(in->input[0], in->length);
  bounds->ulps[0] = fabs(peak) + (*truth - peak);
  sizes_to_amplifications(in->types.output, truth, bounds->ulps, bounds->amplifications, 1);
  if (is_textbook(bounds->claim)) {
    bounds->ulps[0] = textbook_error(in, peak, *truth);
  } else {
    sizes_to_errors(in->types.output, bounds->claim->max_ulp * SIZED, 0, truth, bounds->ulps, 1);
  }
  errors_to_ulp(in->types.output, truth, in->got, bounds->ulps, 1);
  return true;
}

// The same sum shows in log_softmax, as x - y.
static const char *diagnose_sum(const line *in, double peak, double got, double truth) {
  AUTO_ARRAY double *logarithms = array_new(in->length, sizeof(double));
  for (size_t i = 0; i < in->length; i++) {
    logarithms[i] = in->input[0][i] - got;
  }
  line log_softmax = softmax_line(in->input[0], in->length, in->types);
  log_softmax.context = &LOG_FORM;
  log_softmax.got = logarithms;
  return softmax_diagnose(&log_softmax, index_of_peak(in, peak), peak - got, peak - truth);
}

static const char *diagnose(const line *in, size_t index, double got, double truth) {
  (void)index;
  const double peak = line_maximum(in->input[0], in->length);
  if (isinf(peak)) {
    return isnan(got) ? "it subtracts an infinite maximum, which gives NaN"
                      : "a row whose maximum is infinite must give that maximum";
  }
  return is_truncated(&(wrong_line){.in = in, .truth = &truth}, 1)
             ? TRUNCATION_CAUSE
             : diagnose_sum(in, peak, got, truth);
}

static const operation LOGSUMEXP = {
    .name = "logsumexp",
    .context = &PLAIN_FORM,
    .along_axis = true,
    .scales_error = true,
    .amplifies = true,
    .input_count = 1,
    .output_count = 1,
    .inputs = {{.name = "x"}},
    .outputs = {{.name = "y", .extent = EXTENT_PER_LINE}},
    .takes = takes_narrow_floats,
    .patterns = LOGIT_PATTERNS,
    .estimate = estimate,
    .exact = exact,
    .new_memo = softmax_new_memo,
    .free_memo = softmax_free_memo,
    .allow = allow,
    .diagnose = diagnose,
    .loss = diagnose,
};
REGISTER_OPERATION(LOGSUMEXP)
