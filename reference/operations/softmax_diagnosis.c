// Finds the cause of a softmax's error by redoing the line with each suspected fault. A cause that
// only fits the symptom is a GUESS.
#include <math.h>

#include "reference/exponentials.h"
#include "reference/operations/softmax.h"
#include "reference/sums.h"

#define SAME_ERROR "the whole row has the same error, "

typedef struct {
  const line *in;
  const element_type *working;
  double u, peak;
  const double *terms; // e^(x - peak)
  double total;
} row;

static const char *diagnose_special(const line *in, double peak, double x, double got,
                                    double truth) {
  if (isnan(peak)) {
    return "a NaN in the row was lost";
  }
  if (isinf(peak)) {
    return "a row whose maximum is infinite must be all NaN";
  }
  if (!is_log_form(in) && got == 0 && signbit(got) && truth < type_least_normal(in->types.output)) {
    return "a zero has the wrong sign";
  }
  if (isfinite(got) && isfinite(x)) {
    return NULL;
  }
  const double least = line_minimum(in->input[0], in->length);
  if (isinf(least) && isnan(got)) {
    return GUESS("-inf became NaN, as it does in -inf - -inf or in 0 * inf");
  }
  if (isinf(x)) {
    return GUESS("exp clamps its argument, so a masked element does not vanish");
  }
  if (got > 0) { // an overflow in the sum too would have given NaN or -inf
    return GUESS("the sum leaves out the largest term, or all of it underflowed");
  }
  if (is_log_form(in) && got < 0 && peak - least > 80) {
    return GUESS("it takes the log of a term that underflowed, or of a sum that overflowed");
  }
  if (peak > 80 || peak < -80) {
    return peak > 0 ? GUESS("it does not subtract this row's maximum, so exp overflowed")
                    : GUESS("it does not subtract this row's maximum, so every term underflowed");
  }
  return peak - least > 80 ? GUESS("a term underflowed or overflowed across the row's wide range")
                           : GUESS("the sum is 0, or it reads outside the row");
}

static double rounded(const row *r, long double value) {
  return r->working->digits > 24 ? (double)value : (float)value;
}

// Whether the two agree, to within the errors of an exponential and a product.
static bool explains(const row *r, double predicted, double error) {
  return fabs(error - predicted) < MIN(fabs(error) / 2, (FUNCTION_LOSS + 4) * r->u);
}

static bool is_log_of_rounded_sum(const row *r, double got, double truth) {
  const double error = fabs(got - truth);
  return fabs(truth) < 0.1 && error < 12 * r->u &&
         fabs(log(rounded(r, exp(-got))) + got) < error / 4;
}

// Whether the largest result is max - (max + log(sum)).
static bool adds_log_to_peak(const row *r) {
  const double got = r->in->got[index_of_peak(r->in, r->peak)];
  const double log_sum = log(r->total);
  return got == r->peak - rounded(r, (long double)r->peak + log_sum) &&
         fabs(r->peak) > 8 + 2 * log_sum && fabs(got + log_sum) > 4 * r->u * (1 + log_sum);
}

// Relative for softmax, absolute for log_softmax.
static double error_at(const row *r, size_t i) {
  const double got = r->in->got[i];
  return is_log_form(r->in) ? got - ((r->in->input[0][i] - r->peak) - log(r->total))
                            : got * r->total / r->terms[i] - 1;
}

// What rounding does to an exponent, which becomes the relative error of its term.
static double exponent_error(const row *r, double x, bool in_base_2) {
  const long double log2e = 1 / logl(2);
  const long double gap = (long double)x - r->peak;
  const long double product = rounded(r, (long double)rounded(r, gap) * rounded(r, log2e));
  return (double)((in_base_2 ? product / log2e : rounded(r, gap)) - gap);
}

// Whether the kernel rounds (x - max) log2(e). One element may fit by chance, so several must,
// among those where rounding x - max alone would give another error.
static bool works_in_base_2(const row *r, double at_peak) {
  size_t fits = 0;
  size_t misfits = 0;
  for (size_t i = 0; i < r->in->length; i += r->in->length / 256 | 1) {
    const double x = r->in->input[0][i];
    const double difference = exponent_error(r, x, true) - exponent_error(r, x, false);
    if (r->in->got[i] > type_least_normal(r->working) && fabs(difference) > FUNCTION_LOSS * r->u) {
      const bool fit =
          explains(r, difference, error_at(r, i) - at_peak - exponent_error(r, x, false));
      fits += fit;
      misfits += !fit;
    }
  }
  return fits >= 4 && fits > 4 * misfits;
}

// Whether nine in ten of the elements have this error. A sample stands for a long line.
static bool is_shared(const row *r, double shared) {
  const element_type *output = r->in->types.output;
  size_t counted = 0;
  size_t differing = 0;
  for (size_t i = 0; i < r->in->length; i += r->in->length / 1024 | 1) {
    const double got = r->in->got[i];
    const double rounding = type_spacing(output, got) / (is_log_form(r->in) ? 1 : fabs(got));
    const double own = r->u * term_loss(r->peak - r->in->input[0][i]) + rounding;
    counted += isfinite(own);
    differing += fabs(error_at(r, i) - shared) > fabs(shared) / 4 + own;
  }
  return 10 * differing <= counted;
}

enum { MOST_LANES = 64 };

static double running_sum(const row *r, const element_type *type, size_t lanes, bool backward) {
  const size_t length = r->in->length;
  double sums[MOST_LANES] = {0};
  for (size_t i = 0; i < length; i++) {
    const double term = r->terms[backward ? length - 1 - i : i];
    double *sum = &sums[i & (lanes - 1)];
    if (type->digits < 24) {
      *sum = type_round(type, *sum + term);
    } else {
      *sum = type->digits > 24 ? *sum + term : (float)*sum + (float)term;
    }
  }
  return estimate_sum(sums, lanes);
}

static bool reproduces(const row *r, double sum, double sum_used) {
  const double error = fabs(sum_used - r->total);
  return error > 3 * r->u * sum &&
         fabs(sum - sum_used) < MIN(error / 16 + 4 * r->u * sum, error / 2);
}

static const char *test_orders(const row *r, double sum_used) {
  enum { LONGEST_NARROW_SUM = 1 << 16 };
  bool found = false;
  for (size_t lanes = 1; lanes <= MOST_LANES && !found; lanes *= lanes == 1 ? 4 : 2) {
    found = reproduces(r, running_sum(r, r->working, lanes, false), sum_used);
  }
  if (found || reproduces(r, running_sum(r, r->working, 1, true), sum_used)) {
    return "a running sum rounds each term that it adds, which costs more the longer the row";
  }
  const char *const NARROWER[] = {"f32", "f16", "bf16"};
  for (size_t i = 0; i < G_N_ELEMENTS(NARROWER) && r->in->length <= LONGEST_NARROW_SUM; i++) {
    if (reproduces(r, running_sum(r, type_named(NARROWER[i]), 1, false), sum_used)) {
      return "the sum has too few digits: a narrower accumulator gives this error";
    }
  }
  return NULL;
}

// Whether one term, or the last few together, have this size. False if so many are near it that
// one would match by chance, more often than 1 time in 200.
static bool is_whole_terms(const row *r, double size) {
  enum { LONGEST_TAIL = 256 };
  const double tolerance = 2 * FUNCTION_LOSS * r->u * r->total;
  bool found = false;
  size_t near = 1;
  double tail = 0;
  for (size_t i = 0; i < r->in->length && (double)near * tolerance < size / 200; i++) {
    const double term = r->terms[r->in->length - 1 - i];
    tail += i < LONGEST_TAIL ? term : INFINITY;
    found |= MIN(fabs(term - size), fabs(tail - size)) < tolerance;
    near += (fabs(term - size) < size / 2) + (fabs(tail - size) < size / 2);
  }
  return found && (double)near * tolerance < size / 200;
}

static const char *diagnose_sum(const row *r, double shared) {
  const double sum_used = is_log_form(r->in) ? r->total * exp(-shared) : r->total / (1 + shared);
  const double excess = sum_used - r->total;
  const char *order = test_orders(r, sum_used);
  if (order) {
    return order;
  }
  if (is_log_form(r->in) && adds_log_to_peak(r)) {
    // A largest result of 0 is also what a sum of one term gives.
    return r->in->got[index_of_peak(r->in, r->peak)] != 0
               ? "the log term is lost beside a large maximum, as in x - (max + log(sum))"
               : GUESS("the log term is lost beside a large maximum, or the sum leaves out terms");
  }
  if (is_whole_terms(r, fabs(excess))) {
    return excess < 0 ? "the sum leaves out a term, or the last few"
                      : "the sum counts a term twice, or the last few";
  }
  const double power_of_ten = pow(10, round(log10(excess)));
  if (excess > (8 + (double)r->in->length) * r->u * r->total && excess < 2e-4 &&
      fabs(excess - power_of_ten) < 3 * r->u * r->total) {
    return SAME_ERROR GUESS("as if a constant such as 1e-6 were added to the sum");
  }
  return fabs(shared) > 0.005
             ? SAME_ERROR GUESS("as if the sum loses terms or covers the wrong elements")
             : SAME_ERROR GUESS(
                   "from a factor, the sum's order or a reciprocal with too few digits");
}

static const char *diagnose_row(row r, double x, double error) {
  g_autofree double *terms = g_new(double, r.in->length);
  estimate_exponentials(r.in->input[0], r.peak, terms, r.in->length);
  r.terms = terms;
  r.total = estimate_sum(terms, r.in->length);
  const double at_peak = error_at(&r, index_of_peak(r.in, r.peak));
  const double own = error - at_peak;
  if (fabs(at_peak) > fabs(own) && is_shared(&r, at_peak)) {
    return diagnose_sum(&r, at_peak);
  }
  if (!is_log_form(r.in) && explains(&r, exponent_error(&r, x, false), own)) {
    return "x - max is rounded before exp, which costs more the wider the gap";
  }
  if (!is_log_form(r.in) && explains(&r, exponent_error(&r, x, true), own) &&
      works_in_base_2(&r, at_peak)) {
    return "(x - max) * log2(e) is rounded before exp2, which costs more the wider the gap";
  }
  if (r.peak - x > 15) {
    return GUESS("a small probability is wrong through exp's range reduction, cut-off or clamp");
  }
  return fabs(error) > MAX(0.005, ldexp(8, -r.in->types.output->digits))
             ? GUESS("this element takes the wrong input, maximum or sum")
             : GUESS("exp, or another step of this element's own, has too few digits");
}

const char *softmax_diagnose(const line *in, size_t index, double got, double truth) {
  const element_type *type = in->types.output;
  const double x = in->input[0][index];
  const row r = {.in = in,
                 .working = working_type(in),
                 .u = type_roundoff(working_type(in)),
                 .peak = line_maximum(in->input[0], in->length)};
  const char *cause = in->params->count ? NULL : diagnose_special(in, r.peak, x, got, truth);
  if (cause || in->params->count || !type->digits) {
    return cause;
  }
  if (!is_log_form(in) && got == 0 && truth < type_least_normal(type)) {
    return "it flushes a subnormal result to 0";
  }
  if (is_log_form(in) && is_log_of_rounded_sum(&r, got, truth)) {
    return "log(1 + tiny) loses the digits of a result near 0";
  }
  return diagnose_row(r, x, (got - truth) / (is_log_form(in) ? 1 : truth));
}
