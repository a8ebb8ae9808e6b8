// softmax: y = e^(x - max) / (1 + rest)     log_softmax: y = (x - max) - ln(1 + rest)
//
// `rest` sums e^(x - max) over all elements but one largest. Where the maximum is NaN or infinite,
// that element's own x - max is NaN, and so is the whole line.
#include <math.h>

#include "reference/exponentials.h"
#include "reference/operation.h"

static size_t index_of(const line *in, double peak) {
  size_t index = 0;
  while (index + 1 < in->length && in->input[0][index] != peak) {
    index++;
  }
  return index;
}

// Leaves e^(x - max) in `terms`.
static double estimate_rest(const line *in, double peak, double *terms) {
  estimate_exponentials(in->input[0], peak, terms, in->length);
  const size_t top = index_of(in, peak);
  const double rest =
      estimate_sum(terms, top) + estimate_sum(terms + top + 1, in->length - top - 1);
  return isfinite(peak) ? rest : NAN;
}

static void remember_rest(const line *in, line_memo *memo) {
  if (!memo->filled) {
    memo->filled = true;
    memo->peak = line_maximum(in->input[0], in->length);
    if (isfinite(memo->peak)) {
      exact_exponential_sum(memo->total, in->input[0], in->length, memo->peak,
                            index_of(in, memo->peak));
    } else {
      mpfr_set_nan(memo->total);
    }
  }
}

static void estimate_softmax(const line *in, double *const output[]) {
  const double rest = estimate_rest(in, line_maximum(in->input[0], in->length), output[0]);
  const double sum = rest > 0 ? fmax(1 + rest, 1 + 0x1p-52) : 1 + rest;
  for (size_t i = 0; i < in->length; i++) {
    output[0][i] /= sum;
  }
}

static void exact_softmax(mpfr_t result, const line *in, size_t output, size_t index,
                          line_memo *memo) {
  (void)output;
  remember_rest(in, memo);
  MPFR_DECL_INIT(sum, EXACT_BITS);
  mpfr_add_ui(sum, memo->total, 1, MPFR_RNDU);
  exact_exponential(result, in->input[0][index], memo->peak);
  mpfr_div(result, result, sum, MPFR_RNDZ);
}

static void estimate_log_softmax(const line *in, double *const output[]) {
  const double peak = line_maximum(in->input[0], in->length);
  const double logarithm = log1p(estimate_rest(in, peak, output[0]));
  for (size_t i = 0; i < in->length; i++) {
    output[0][i] = (in->input[0][i] - peak) - logarithm;
  }
}

static void exact_log_softmax(mpfr_t result, const line *in, size_t output, size_t index,
                              line_memo *memo) {
  (void)output;
  remember_rest(in, memo);
  MPFR_DECL_INIT(logarithm, EXACT_BITS);
  mpfr_log1p(logarithm, memo->total, MPFR_RNDZ);
  mpfr_set_d(result, in->input[0][index], MPFR_RNDN);
  mpfr_sub_d(result, result, memo->peak, MPFR_RNDZ);
  mpfr_sub(result, result, logarithm, MPFR_RNDZ);
}

const operation SOFTMAX = {
    .name = "softmax",
    .along_axis = true,
    .input_count = 1,
    .output_count = 1,
    .inputs = {{.name = "x"}},
    .outputs = {{.name = "y"}},
    .patterns = LOGIT_PATTERNS,
    .estimate = estimate_softmax,
    .exact = exact_softmax,
};

const operation LOG_SOFTMAX = {
    .name = "log_softmax",
    .along_axis = true,
    .input_count = 1,
    .output_count = 1,
    .inputs = {{.name = "x"}},
    .outputs = {{.name = "y"}},
    .patterns = LOGIT_PATTERNS,
    .estimate = estimate_log_softmax,
    .exact = exact_log_softmax,
};
