// What a softmax may lose: the textbook budget, and any bound carried through the epilogue.
// docs/budgets.md derives them.
#include <float.h>
#include <math.h>

#include "reference/arrays.h"
#include "reference/exponentials.h"
#include "reference/operations/epilogue.h"
#include "reference/operations/softmax.h"
#include "reference/sum_rounding.h"
#include "reference/vectorised.h"

// Relative errors, in units of u.
#define RESCALING_LOSS 3.0 // an online softmax's factor near 1, and the product with it
#define MERGING_LOSS 16.0  // the exponentials that bring lanes, blocks and threads to one maximum
#define DIVISION_LOSS 6.0  // a reciprocal of 2.5 ULP, and a product

// What the normalisation may lose, in ULP of f32, ahead of a narrower output's own bound.
#define NARROW_OUTPUT_ULP 6

typedef struct {
  const line *in;
  const double *y; // the true values, before any epilogue
  const double *p; // the probabilities
  double u, peak;
  size_t top; // where the peak is
} row;

// What a row's sum may lose, relative to its true value.
typedef struct {
  summation additions;
  double of_terms;
  double of_merging; // which may also differ from one block of results to the next
} sum_losses;

VECTORISED static double loss_in_terms(const row *r) {
  const double *x = r->in->input[0];
  double loss = 0;
#pragma omp simd reduction(+ : loss)
  for (size_t i = 0; i < r->in->length; i++) {
    loss += r->p[i] * term_loss(r->peak - x[i]);
  }
  return loss * r->u;
}

// An online softmax rescales its sum at each new maximum. After k elements that sum is at most k
// times the new term, so this adds up min(k p, 1). Lanes and threads have maxima of their own, so
// the running maximum restarts in each eighth of the row.
static double rescalings(const row *r, bool backward) {
  enum { RESTARTS = 8 };
  const size_t length = r->in->length;
  double weight = 0;
  for (size_t piece = 0; piece < RESTARTS; piece++) {
    double running_max = -INFINITY;
    for (size_t k = piece * length / RESTARTS; k < (piece + 1) * length / RESTARTS; k++) {
      const size_t i = backward ? length - 1 - k : k;
      if (r->in->input[0][i] > running_max) {
        running_max = r->in->input[0][i];
        weight += MIN(r->p[i] * (double)k, 1);
      }
    }
  }
  return weight;
}

// Taking e^(x - max - ln(sum)) in place of a quotient widens each gap by ln(sum).
static sum_losses losses_of(const row *r) {
  return (sum_losses){.additions = summation_of(r->p, r->in->length, r->u),
                      .of_terms = loss_in_terms(r),
                      .of_merging = r->u * (MERGING_LOSS - GAP_LOSS * log(r->p[r->top]))};
}

// Where the results' common error may lie. It has the opposite sign to the sum's.
static interval permitted_error(const row *r, const sum_losses *losses, double seen) {
  const interval added = sum_rounding(&losses->additions, seen);
  const double most = 2 * losses->additions.worst; // a factor and a product with each addition
  double online = losses->of_merging;
  if (online < most && !sum_error_is_small(&losses->additions, seen)) {
    online += RESCALING_LOSS * r->u * fmax(rescalings(r, false), rescalings(r, true));
  }
  const double other = losses->of_terms + MIN(online, most);
  const double shortfall = other - added.low;
  return (interval){-(other + added.high), shortfall * (1 + 2 * shortfall)};
}

// What each element may lose apart from the sum.
VECTORISED static void add_own_errors(row r, double *errors) {
  const double *x = r.in->input[0];
  const size_t length = r.in->length;
  if (is_log_form(r.in)) {
    const double most_log = log((double)length);
    for (size_t i = 0; i < length; i++) {
      errors[i] += r.u * (2 * fabs(r.y[i]) + FUNCTION_LOSS * MIN(fabs(r.y[i]), most_log));
    }
  } else {
    const double subnormal_steps = 2 * type_spacing(working_type(r.in), 0);
    for (size_t i = 0; i < length; i++) {
      errors[i] += r.y[i] * (r.u * (term_loss(r.peak - x[i]) + 2)) + subnormal_steps;
    }
  }
}

// The largest term is both its own numerator and a fraction p of the sum, so that fraction of its
// error cancels. A row of one element is left with DIVISION_LOSS.
static double cancelled_at_peak(const row *r) {
  const double share = r->p[r->top];
  return is_log_form(r->in) ? 0
                            : share * r->u * MAX(2 * FUNCTION_LOSS * share + 2 - DIVISION_LOSS, 0);
}

static row row_of(const line *in, const double *y, const double *p) {
  const double peak = line_maximum(in->input[0], in->length);
  return (row){.in = in,
               .y = y,
               .p = p,
               .u = type_roundoff(working_type(in)),
               .peak = peak,
               .top = index_of_peak(in, peak)};
}

interval textbook_sum_error(const line *in, const double *p, double seen) {
  const row r = row_of(in, p, p);
  const sum_losses losses = losses_of(&r);
  const interval of_results = permitted_error(&r, &losses, seen);
  return (interval){-of_results.high, -of_results.low};
}

void add_textbook_errors(const line *in, const double *y, const double *got, double *errors) {
  AUTO_ARRAY double *p = is_log_form(in) ? array_new(in->length, sizeof(double)) : NULL;
  const row r = row_of(in, y, p ? p : y);
  if (!isfinite(r.peak)) {
    memset(errors, 0, in->length * sizeof *errors);
    return;
  }
  if (p) {
    estimate_exponentials(y, 0, p, in->length);
  }
  const sum_losses losses = losses_of(&r);
  add_own_errors(r, errors);
  const line_errors all = {.count = in->length,
                           .got = got ? got : y,
                           .truth = y,
                           .weight = p ? NULL : y,
                           .own = errors,
                           .least_normal = type_least_normal(in->types.output)};
  const interval seen = got ? common_error(&all) : (interval){0, 0};
  const double size = got ? common_error_size(seen) : INFINITY;
  interval permitted = permitted_error(&r, &losses, size);
  if (!got) {
    const double either = MAX(permitted.high, -permitted.low);
    permitted = (interval){-either, either};
  }
  const double second_order = MIN(size, permitted.high) * r.u * term_loss(INFINITY);
  allow_common_error(&all, seen, permitted, losses.of_merging + second_order);
  errors[r.top] -= cancelled_at_peak(&r);
}

// A result that is rounded to a narrower output gets an ULP of that.
VECTORISED static void start_errors(element_type output, bool is_rounded, const double *y,
                                    double *errors, size_t count) {
  for (size_t i = 0; i < count; i++) {
    errors[i] = is_rounded ? type_spacing(&output, y[i]) : 0;
  }
}

static void textbook_errors(const line *in, const double *y, const double *got, double *errors) {
  start_errors(*in->types.output, got && in->types.output != working_type(in), y, errors,
               in->length);
  add_textbook_errors(in, y, got, errors);
}

// Without an epilogue. The only exact zeros of a softmax are masked, and must be met.
VECTORISED static void convert_to_ulp(element_type output, bool zero_is_exact, const double *y,
                                      double *errors, size_t count) {
  for (size_t i = 0; i < count; i++) {
    errors[i] = zero_is_exact && y[i] == 0 ? 0 : errors[i] / type_spacing(&output, y[i]);
  }
}

// NaN where the normalised value itself overflows.
static double error_after_steps(const line *in, size_t index, double y, double error,
                                bool flushes) {
  error = flushes && fabs(y) < FLT_MIN + error ? fmax(error, fabs(y)) : error;
  return isfinite(y) && fabs(y) > FLT_MAX ? NAN : epilogue_error(in, index, y, error);
}

static bool has_steps(const line *in) {
  return in->params->count && working_type(in)->digits == FLT_MANT_DIG;
}

static void allow_through_epilogue(const line *in, const line_bounds *bounds) {
  const element_type *output = in->types.output;
  const element_type *working = working_type(in);
  const ulpb_claim *claim = bounds->claim;
  const bool textbook = is_textbook(claim);
  const bool narrow = output != working;
  AUTO_ARRAY double *y = array_new(in->length, sizeof(double));
  normalise_line(in, y);
  double *errors = bounds->ulps;
  if (textbook) {
    textbook_errors(in, y, NULL, errors);
  }
  const bool flushes = bounds->lenient || narrow || (claim->flags & ULPB_FLUSHES_SUBNORMALS);
  const double last_rounding = textbook ? 1 : claim->max_ulp;
  const double claimed_ulp = narrow ? NARROW_OUTPUT_ULP : last_rounding;
  for (size_t i = 0; i < in->length; i++) {
    const double estimate = bounds->estimates[0][i];
    double error = textbook ? errors[i] : claimed_ulp * type_spacing(working, y[i]);
    error = !isfinite(y[i]) || (y[i] == 0 && !(textbook && is_log_form(in))) ? 0 : error;
    error = has_steps(in) ? error_after_steps(in, i, y[i], error, flushes) : error;
    const double ulps = error / type_spacing(output, estimate) + (narrow ? last_rounding : 0);
    // Whether a value that close to the largest overflows is not for a bound in ULP to say.
    const bool on_edge = output->digits && fabs(fabs(estimate) - output->highest) <
                                               error + type_spacing(output, output->highest);
    const bool strict_zero = estimate == 0 && error == 0 && output->digits;
    bounds->ulps[i] = isnan(error) || on_edge ? -1 : (strict_zero ? 0 : fmax(ulps, claim->max_ulp));
  }
}

bool softmax_allow(const line *in, const line_bounds *bounds) {
  if (has_steps(in) || (is_textbook(bounds->claim) && !in->types.output->digits)) {
    allow_through_epilogue(in, bounds);
  } else if (is_textbook(bounds->claim)) {
    textbook_errors(in, bounds->estimates[0], in->got, bounds->ulps);
    convert_to_ulp(*in->types.output, !is_log_form(in), bounds->estimates[0], bounds->ulps,
                   in->length);
  } else {
    return false;
  }
  return true;
}
