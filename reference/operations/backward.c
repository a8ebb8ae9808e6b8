// softmax_backward: dx = y (dy - sum of dy y)     log_softmax_backward: dx = dy - e^y (sum of dy)
//
// Both cancel, so the bound applies at the size of the terms: the same formula with every sign +.
#include <float.h>
#include <math.h>

#include "reference/exponentials.h"
#include "reference/operations/softmax.h"
#include "reference/sized_bounds.h"
#include "reference/sum_rounding.h"
#include "reference/sums.h"

enum { Y, DY };

static double normal(const draw *at) { return at->normal; }
static double one_hot(const draw *at) { return at->index == at->spot ? -1 : 0; }
static double constant(const draw *at) { return 3 * at->a; }
static double positive(const draw *at) { return at->uniform; }
static double any_size(const draw *at) { return signed_power(-14, 6, at->uniform); }
static double small(const draw *at) { return 1e-4 * at->normal; }
static double one_special(const draw *at) {
  return at->index == at->spot && at->b < 0.3 ? (at->a < 0.5 ? NAN : INFINITY) : at->normal;
}

static const pattern GRADIENT_PATTERNS[] = {
    PATTERN(normal, INPUTS_ORDINARY),     PATTERN(one_hot, INPUTS_PEAKED),
    PATTERN(constant, INPUTS_TIES),       PATTERN(positive, INPUTS_ORDINARY),
    PATTERN(any_size, INPUTS_WIDE),       PATTERN(small, INPUTS_TINY),
    PATTERN(one_special, INPUTS_SPECIAL), {0}};

// y is generated as logits, and becomes the forward pass's output.
static void run_forward(const void *context, size_t input, double *values, size_t length) {
  if (input == Y) {
    g_autofree double *logits = g_memdup2(values, length * sizeof *values);
    normalise_line(
        &(line){
            .length = length, .input = {logits}, .params = &(parameters){0}, .context = context},
        values);
  }
}

// The terms of the sum. A double holds the product of two floats exactly.
static void fill_terms(const line *in, double *terms) {
  const double *y = in->input[Y];
  const double *dy = in->input[DY];
  for (size_t i = 0; i < in->length; i++) {
    terms[i] = is_log_form(in) ? dy[i] : dy[i] * y[i];
  }
}

// With `sizes`, every term counts as positive.
static void evaluate(const line *in, bool sizes, double *dx) {
  const double *y = in->input[Y];
  const double *dy = in->input[DY];
  fill_terms(in, dx);
  for (size_t i = 0; i < in->length && sizes; i++) {
    dx[i] = -fabs(dx[i]);
  }
  const double total = estimate_sum(dx, in->length);
  if (is_log_form(in)) {
    estimate_exponentials(y, 0, dx, in->length);
  }
  for (size_t i = 0; i < in->length; i++) {
    const double own = sizes ? fabs(dy[i]) : dy[i];
    dx[i] = is_log_form(in) ? own - dx[i] * total : y[i] * (own - total);
  }
}

static void estimate(const line *in, double *const output[]) { evaluate(in, false, output[0]); }

static void *new_memo(const line *in) {
  g_autofree double *terms = g_new(double, in->length);
  mpfr_ptr total = g_malloc(sizeof(mpfr_t));
  mpfr_init2(total, 640); // holds any sum of products of floats exactly
  fill_terms(in, terms);
  exact_sum(total, terms, in->length);
  return total;
}

static void free_memo(void *total) {
  mpfr_clear(total);
  g_free(total);
}

static void exact(mpfr_t result, const line *in, size_t output, size_t index, const void *total) {
  (void)output;
  const double *y = in->input[Y];
  const double *dy = in->input[DY];
  if (is_log_form(in)) {
    exact_exponential(result, y[index], 0);
    mpfr_mul(result, result, total, MPFR_RNDZ);
    mpfr_d_sub(result, dy[index], result, MPFR_RNDZ);
  } else {
    mpfr_d_sub(result, dy[index], total, MPFR_RNDZ);
    mpfr_mul_d(result, result, y[index], MPFR_RNDZ);
  }
}

// What an element may lose apart from the sum's additions, in ULP at the size of the terms. In 16
// bits that is half an ULP for each step that may be rounded to them, the terms included.
static double textbook_ulp(const element_type *type) { return type->digits < FLT_MANT_DIG ? 4 : 8; }

// Adds what the sum's roundings do: an error of e in it is one of -e y or -e e^y in dx.
static void allow_for_sum(const line *in, const double *truth, double *errors) {
  g_autofree double *terms = g_new(double, in->length);
  g_autofree double *p = is_log_form(in) ? g_new(double, in->length) : NULL;
  fill_terms(in, terms);
  if (p) {
    const double total = fabs(estimate_sum(terms, in->length));
    estimate_exponentials(in->input[Y], 0, p, in->length);
    for (size_t i = 0; i < in->length; i++) { // exp may round y log2(e)
      errors[i] += p[i] * total * U * (term_loss(fabs(in->input[Y][i])) - FUNCTION_LOSS);
    }
  }
  const line_errors all = {.count = in->length,
                           .got = in->got,
                           .truth = truth,
                           .weight = p ? p : in->input[Y],
                           .own = errors,
                           .least_normal = type_least_normal(in->types.output)};
  const interval seen = common_error(&all);
  const summation sum = summation_of(terms, in->length, U);
  const interval added = sum_rounding(&sum, common_error_size(seen));
  allow_common_error(&all, seen, (interval){-added.high, -added.low}, sum.spacing);
}

static bool allow(const line *in, const line_bounds *bounds) {
  const element_type *type = in->types.output;
  const double *estimates = bounds->estimates[0];
  const bool textbook = is_textbook(bounds->claim);
  double gradient = 0; // the most that a flushed y or e^y is multiplied by
  for (size_t i = 0; i < in->length && bounds->lenient; i++) {
    gradient += fabs(in->input[DY][i]);
  }
  evaluate(in, true, bounds->ulps);
  sizes_to_errors(type, textbook ? textbook_ulp(type) : bounds->claim->max_ulp, FLT_MIN * gradient,
                  estimates, bounds->ulps, in->length);
  if (textbook) {
    allow_for_sum(in, estimates, bounds->ulps);
  }
  errors_to_ulp(type, estimates, in->got, bounds->ulps, in->length);
  return true;
}

#define SHARED_FIELDS                                                                              \
  .along_axis = true, .scales_error = true, .blocked = true, .input_count = 2, .output_count = 1,  \
  .inputs = {{.name = "y"}, {.name = "dy", .patterns = GRADIENT_PATTERNS}},                        \
  .outputs = {{.name = "dx"}}, .takes = takes_narrow_floats, .patterns = LOGIT_PATTERNS,           \
  .condition = run_forward, .estimate = estimate, .exact = exact, .new_memo = new_memo,            \
  .free_memo = free_memo, .allow = allow

static const operation SOFTMAX_BACKWARD = {
    .name = "softmax_backward", .context = &PLAIN_FORM, SHARED_FIELDS};
REGISTER_OPERATION(SOFTMAX_BACKWARD)

static const operation LOG_SOFTMAX_BACKWARD = {
    .name = "log_softmax_backward", .context = &LOG_FORM, SHARED_FIELDS};
REGISTER_OPERATION(LOG_SOFTMAX_BACKWARD)
