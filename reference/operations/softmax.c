// softmax: y = e^(x - max) / (1 + rest)     log_softmax: y = (x - max) - ln(1 + rest)
//
// `rest` sums e^(x - max) over all elements but one largest. Where the maximum is NaN or infinite,
// that element's own x - max is NaN, and so is the whole line.
#include "reference/operations/softmax.h"

#include <math.h>

#include "reference/arrays.h"
#include "reference/exponentials.h"
#include "reference/operations/epilogue.h"
#include "reference/sums.h"
#include "reference/vectorised.h"

const softmax_form PLAIN_FORM = {.is_logarithm = false};
const softmax_form LOG_FORM = {.is_logarithm = true};

static bool takes(type_pair types) {
  static const char MIXED[] = "f32 f16 bf16 s8 u8";
  return (type_is_among(types.input, MIXED) && type_is_among(types.output, MIXED)) ||
         (types.input == types.output && types.input->code == ULPB_F64);
}

size_t index_of_peak(const line *in, double peak) {
  size_t index = 0;
  while (index + 1 < in->length && in->input[0][index] != peak) {
    index++;
  }
  return index;
}

static bool becomes_zeros(const line *in, double peak) {
  return peak == -INFINITY && epilogue_zeroes_masked_rows(in->params);
}

VECTORISED static void subtract_twice(const double *x, double first, double second, double *y,
                                      size_t count) {
  for (size_t i = 0; i < count; i++) {
    y[i] = (x[i] - first) - second;
  }
}

VECTORISED static void divide(double *y, double divisor, size_t count) {
  for (size_t i = 0; i < count; i++) {
    y[i] /= divisor;
  }
}

line softmax_line(const double *logits, size_t length, type_pair types) {
  static const parameters NONE = {0};
  return (line){
      .length = length, .input = {logits}, .types = types, .params = &NONE, .context = &PLAIN_FORM};
}

double estimate_terms(const line *in, double peak, double *terms) {
  const size_t top = index_of_peak(in, peak);
  estimate_exponentials(in->input[0], peak, terms, in->length);
  return isfinite(peak)
             ? estimate_sum(terms, top) + estimate_sum(terms + top + 1, in->length - top - 1)
             : NAN;
}

double estimate_log_sum(const line *in) {
  const double peak = line_maximum(in->input[0], in->length);
  AUTO_ARRAY double *terms = array_new(in->length, sizeof(double));
  return isfinite(peak) ? peak + log1p(estimate_terms(in, peak, terms)) : peak;
}

void normalise_line(const line *in, double *y) {
  const double *x = in->input[0];
  const double peak = line_maximum(x, in->length);
  const double rest = estimate_terms(in, peak, y);
  if (becomes_zeros(in, peak)) {
    memset(y, 0, in->length * sizeof *y);
  } else if (is_log_form(in)) {
    subtract_twice(x, peak, log1p(rest), y, in->length);
  } else {
    divide(y, rest > 0 ? fmax(1 + rest, 1 + 0x1p-52) : 1 + rest, in->length);
  }
}

static void estimate(const line *in, double *const output[]) {
  double *y = output[0];
  normalise_line(in, y);
  for (size_t i = 0; i < in->length && (in->params->count || !in->types.output->digits); i++) {
    y[i] = epilogue_estimate(in, i, y[i]);
  }
}

static void estimate_long(const line *in, long double *const output[]) {
  long double *y = output[0];
  const double *x = in->input[0];
  const double peak = line_maximum(x, in->length);
  const size_t top = index_of_peak(in, peak);
  long double rest = isfinite(peak) ? 0 : NAN;
  long double lost = 0; // Kahan's compensation
  for (size_t i = 0; i < in->length; i++) {
    y[i] = long_exponential(x[i], peak);
    const long double term = (i == top ? 0 : y[i]) - lost;
    const long double next = rest + term;
    lost = (next - rest) - term;
    rest = next;
  }
  const long double sum = rest > 0 ? fmaxl(1 + rest, 1 + 0x1p-63L) : 1 + rest;
  const long double log_sum = log1pl(rest);
  for (size_t i = 0; i < in->length; i++) {
    y[i] = is_log_form(in) ? ((long double)x[i] - peak) - log_sum : y[i] / sum;
    y[i] = becomes_zeros(in, peak) ? 0 : y[i];
  }
}

void *softmax_new_memo(const line *in) {
  normaliser *memo = g_new(normaliser, 1);
  memo->peak = line_maximum(in->input[0], in->length);
  mpfr_init2(memo->rest, EXACT_BITS); // NaN
  if (isfinite(memo->peak)) {
    exact_exponential_sum(memo->rest, in->input[0], in->length, memo->peak,
                          index_of_peak(in, memo->peak));
  }
  return memo;
}

void softmax_free_memo(void *memo) {
  mpfr_clear(((normaliser *)memo)->rest);
  g_free(memo);
}

void softmax_exact(mpfr_t result, const line *in, size_t output, size_t index, const void *kept) {
  (void)output;
  const normaliser *memo = kept;
  MPFR_DECL_INIT(sum, EXACT_BITS);
  if (becomes_zeros(in, memo->peak)) {
    mpfr_set_zero(result, 1);
  } else if (is_log_form(in)) {
    mpfr_log1p(sum, memo->rest, MPFR_RNDZ);
    mpfr_set_d(result, in->input[0][index], MPFR_RNDN);
    mpfr_sub_d(result, result, memo->peak, MPFR_RNDZ);
    mpfr_sub(result, result, sum, MPFR_RNDZ);
  } else {
    mpfr_add_ui(sum, memo->rest, 1, MPFR_RNDU);
    exact_exponential(result, in->input[0][index], memo->peak);
    mpfr_div(result, result, sum, MPFR_RNDZ);
  }
  epilogue_exact(in, index, result);
}

// "" where libraries differ in too many ways to compare.
static const char *open_question(const line *in) {
  const double peak = line_maximum(in->input[0], in->length);
  if (!isinf(peak) || becomes_zeros(in, peak)) {
    return NULL;
  }
  size_t infinities = 0;
  for (size_t i = 0; i < in->length; i++) {
    infinities += isinf(in->input[0][i]) != 0;
  }
  if (in->params->count || (peak > 0 && infinities > 1)) {
    return "";
  }
  return peak > 0 ? "a row with +inf" : "a row of only -inf";
}

static char *sample_softmax_params(random_source *random, type_pair types) {
  g_autofree char *others = epilogue_sample(random, types);
  if (!others || random_below(random, 4) == 0) {
    return g_strdup("masked_rows=zero");
  }
  return g_strconcat(others, random_below(random, 4) ? "" : ",masked_rows=zero", NULL);
}

#define SHARED_FIELDS                                                                              \
  .along_axis = true, .scales_error = true, .blocked = true, .input_count = 1, .output_count = 1,  \
  .inputs = {{.name = "x"}}, .outputs = {{.name = "y"}}, .takes = takes,                           \
  .patterns = LOGIT_PATTERNS, .parse_params = epilogue_parse, .estimate = estimate,                \
  .estimate_long = estimate_long, .exact = softmax_exact, .new_memo = softmax_new_memo,            \
  .free_memo = softmax_free_memo, .allow = softmax_allow, .flat_without_params = true,             \
  .open_question = open_question, .error_input = "x - max", .diagnose = softmax_diagnose

static const char *const VALUE_NAMES[] = {"src_scale", "dst_scale", "masked_rows", NULL};

static const operation SOFTMAX = {
    .name = "softmax",
    .context = &PLAIN_FORM,
    .signed_zeros = true,
    .param_names = SOFTMAX_PARAMS,
    .value_names = VALUE_NAMES,
    .sample_params = sample_softmax_params,
    SHARED_FIELDS,
};
REGISTER_OPERATION(SOFTMAX)

static const operation LOG_SOFTMAX = {
    .name = "log_softmax",
    .context = &LOG_FORM,
    .param_names = LOG_SOFTMAX_PARAMS,
    .value_names = VALUE_NAMES,
    .sample_params = epilogue_sample,
    SHARED_FIELDS,
};
REGISTER_OPERATION(LOG_SOFTMAX)
