// y = e^(x - max) and sum = the sum of y, given a max that no element of the line exceeds.
#include <math.h>

#include "reference/exponentials.h"
#include "reference/operations/budget.h"
#include "reference/sum_rounding.h"
#include "reference/sums.h"
#include "reference/vectorised.h"

enum { X, MAX_GIVEN };
enum { Y, SUM };

// The line's own maximum for half of the lines, and up to 16 more for the rest.
static double derive(const double *first, size_t length, size_t input, double liberty) {
  (void)input;
  return line_maximum(first, length) + 32 * fmax(liberty - 0.5, 0);
}

static void estimate(const line *in, double *const output[]) {
  estimate_exponentials(in->input[X], in->input[MAX_GIVEN][0], output[Y], in->length);
  output[SUM][0] = estimate_sum(output[Y], in->length);
}

static void exact(mpfr_t result, const line *in, size_t output, size_t index, const void *memo) {
  (void)memo;
  const double max = in->input[MAX_GIVEN][0];
  if (output == Y) {
    exact_exponential(result, in->input[X][index], max);
  } else {
    exact_exponential_sum(result, in->input[X], in->length, max, SIZE_MAX);
  }
}

// Rounding x - max to the type moves it by `slip`, which costs y (e^slip - 1). It may also lift y
// into the next binade, where the kernel's own ULP is twice as wide.
static inline double term_error(const element_type *type, ulpb_claim claim, double difference,
                                double y) {
  const bool rounds = (claim.flags & ULPB_ROUNDS_DIFFERENCE) && difference > -128;
  const double rounder = 0x1.8p52 * type_spacing(type, difference);
  const double slip = rounds ? fabs(((difference + rounder) - rounder) - difference) : 0;
  const double error = y * slip * (1 + slip);
  return claim.max_ulp * type_spacing(type, y + error) + error;
}

VECTORISED static void bound_terms(const line *in, ulpb_claim claim, const double *y,
                                   double *ulps) {
  const element_type type = *in->types.output;
  const double *x = in->input[X];
  const double max = in->input[MAX_GIVEN][0];
  for (size_t i = 0, length = in->length; i < length; i++) {
    const double own = term_error(&type, claim, x[i] - max, y[i]) / type_spacing(&type, y[i]);
    ulps[i] = y[i] == 0 ? ulps[i] : own;
  }
}

// What the sum inherits from its terms, of which the subnormal ones are flushed.
VECTORISED static double inherited_error(const line *in, ulpb_claim claim, const double *y) {
  const element_type type = *in->types.output;
  const double *x = in->input[X];
  const double max = in->input[MAX_GIVEN][0];
  const double least_normal = type_least_normal(&type);
  double inherited = 0;
#pragma omp simd reduction(+ : inherited)
  for (size_t i = 0; i < in->length; i++) {
    const double error = term_error(&type, claim, x[i] - max, y[i]);
    const double with_flush = y[i] < least_normal + error ? MAX(error, y[i]) : error;
    inherited += y[i] == 0 ? 0 : with_flush;
  }
  return inherited * (1 + 0x1p-40); // a flushed term is lost whole, and y is only the filter's
}

// What the additions may lose. With no claim they are in f32, and a 16-bit sum is rounded once at
// the end. Only their error in the direction of the kernel's counts.
static double addition_error(const line *in, const line_bounds *bounds, double inherited) {
  const element_type *type = in->types.output;
  const double total = bounds->estimates[SUM][0];
  if (is_textbook(bounds->claim)) {
    const summation sum = summation_of(bounds->estimates[Y], in->length, U);
    const interval added = sum_rounding(&sum, fabs(in->got[0] - total));
    const double narrowing =
        type == working_type(in) ? 0 : type_spacing(type, total + inherited) / 2;
    return narrowing + (in->got[0] > total ? added.high : -added.low);
  }
  const double roundings = (double)MIN(in->length - 1, bounds->claim->sum_depth);
  const double most = total * (1 + ldexp(roundings, -type->digits)) + inherited;
  return roundings * type_spacing(type, most) / 2;
}

static bool allow(const line *in, const line_bounds *bounds) {
  static const ulpb_claim TEXTBOOK = {.flags = ULPB_ROUNDS_DIFFERENCE, .max_ulp = 8};
  const ulpb_claim claim = is_textbook(bounds->claim) ? TEXTBOOK : *bounds->claim;
  if (line_maximum(in->input[X], in->length) > in->input[MAX_GIVEN][0]) { // the caller's fault
    for (size_t i = 0; i < (bounds->output == Y ? in->length : 1); i++) {
      bounds->ulps[i] = -1;
    }
  } else if (bounds->output == Y) {
    bound_terms(in, claim, bounds->estimates[Y], bounds->ulps);
  } else {
    const double inherited = inherited_error(in, claim, bounds->estimates[Y]);
    bounds->ulps[0] = (inherited + addition_error(in, bounds, inherited)) /
                      type_spacing(in->types.output, bounds->estimates[SUM][0]);
  }
  return true;
}

static const operation RADDSTOREEXPMINUSMAX = {
    .name = "raddstoreexpminusmax",
    .along_axis = true,
    .flushes = true,
    .signed_zeros = true,
    .input_count = 2,
    .output_count = 2,
    .inputs = {{.name = "x"}, {.name = "max", .extent = EXTENT_PER_LINE}},
    .outputs = {{.name = "y"}, {.name = "sum", .extent = EXTENT_PER_LINE}},
    .takes = takes_narrow_floats,
    .patterns = LOGIT_PATTERNS,
    .derive = derive,
    .estimate = estimate,
    .exact = exact,
    .allow = allow,
    .error_input = "x - max",
};
REGISTER_OPERATION(RADDSTOREEXPMINUSMAX)
