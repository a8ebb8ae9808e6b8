// What a norm may lose. docs/budgets.md derives the textbook budget, in which a kernel's z is
//   (1 + stretch) z + shift + an error of the element's own,
// where the stretch comes of the variance's error, and the shift of the mean's.
#include <float.h>
#include <math.h>

#include "reference/common_error.h"
#include "reference/operations/budget.h"
#include "reference/operations/norms.h"
#include "reference/sized_bounds.h"
#include "reference/sum_rounding.h"
#include "reference/vectorised.h"

// Relative errors, in units of U.
#define ELEMENT_LOSS 4.0  // a difference and two products, in any order
#define VARIANCE_LOSS 8.0 // a difference, its square, the division by n, epsilon, merging lanes
#define WELFORD_LOSS 8.0  // per standard deviation that the mean is from 0

#define HOPELESS_STRETCH 0.25 // where an honest variance may be this far off, z has no digit left
#define WELFORD_MARGIN 4.0    // on the error of the orders that are tried, for those that are not

typedef struct {
  line in;
  norm_row row;
  const double *truth;
  double *errors; // absolute
} budget;

typedef struct {
  double stretch;
  double shift; // in size, with the fit's own uncertainty
} fitted_error;

static inline double z_at(const budget *b, size_t i) { return b->row.deviations[i] * b->row.scale; }

// The size at which a claim's ULP are taken: |gamma| max(|z|, 1) + |beta|, or |gamma z| for
// rms_norm.
VECTORISED static void fill_sizes(budget b) {
  const double least_z = is_centred(&b.in) ? 1 : 0;
  for (size_t i = 0; i < b.in.length; i++) {
    b.errors[i] = fabs(b.row.gamma[i]) * MAX(fabs(z_at(&b, i)), least_z) + fabs(b.row.beta[i]);
  }
}

// The mean may be scaled apart from x, as in x scale - mean scale, and any first product may be
// subnormal.
VECTORISED static void fill_own_errors(budget b) {
  const double mean = fabs(b.row.mean);
  const double scale = b.row.scale;
  for (size_t i = 0; i < b.in.length; i++) {
    const double gamma = fabs(b.row.gamma[i]);
    const double size = fabs(b.row.deviations[i]) + mean;
    const double beta = fabs(b.row.beta[i]);
    b.errors[i] = U * (ELEMENT_LOSS * gamma * size * scale + 2 * beta) +
                  FLT_TRUE_MIN * (1 + gamma + scale + size);
  }
}

// A model may round z to the narrow type, and then its product with gamma.
VECTORISED static void add_narrow_roundings(budget b, element_type output) {
  for (size_t i = 0; i < b.in.length; i++) {
    const double gamma = fabs(b.row.gamma[i]);
    const bool adds = b.row.beta[i] != 0;
    const double of_z = gamma == 1 ? 0 : gamma * type_spacing(&output, z_at(&b, i));
    const double of_product = adds ? type_spacing(&output, gamma * z_at(&b, i)) : 0;
    const double got = fabs(b.in.got[i]) < INFINITY ? fabs(b.in.got[i]) : 0;
    const double last = type_spacing(&output, MAX(fabs(b.truth[i]), got));
    b.errors[i] += (of_z + of_product + last) / 2;
  }
}

// Least squares, with each element's own error as its deviation, and 1 as the stretch's. By Cauchy
// and Schwarz, the own errors then move the shift by at most sqrt(n) of its standard errors.
VECTORISED static fitted_error fit_error(budget b) {
  const double flushed = 2 * type_least_normal(b.in.types.output);
  double total = 0;
  double z_sum = 0;
  double zz_sum = 0;
  double e_sum = 0;
  double ez_sum = 0;
#pragma omp simd reduction(+ : total, z_sum, zz_sum, e_sum, ez_sum)
  for (size_t i = 0; i < b.in.length; i++) {
    const double gamma = b.row.gamma[i];
    const double inverse = 1 / (b.errors[i] + U * fabs(gamma));
    const double error = (b.in.got[i] - b.truth[i]) * inverse;
    const bool counts =
        (fabs(error) < INFINITY) & !((b.in.got[i] == 0) & (fabs(b.truth[i]) < flushed));
    const double one = counts ? gamma * inverse : 0;
    const double e = counts ? error : 0;
    const double z = one * z_at(&b, i);
    total += one * one;
    z_sum += one * z;
    zz_sum += z * z;
    e_sum += one * e;
    ez_sum += z * e;
  }
  if (!(total > 0)) {
    return (fitted_error){.shift = INFINITY};
  }
  const double z_mean = z_sum / total;
  const double spread = MAX(zz_sum - z_sum * z_mean, 0) + 1;
  const double stretch = (ez_sum - e_sum * z_mean) / spread;
  const double variance = 1 / total + z_mean * z_mean / spread;
  return (fitted_error){.stretch = stretch,
                        .shift = fabs(e_sum / total - stretch * z_mean) +
                                 sqrt((double)(b.in.length + 1) * variance)};
}

// In any order, and for Welford's updates, each step errs by U times a partial sum, over n.
static double worst_error_of_mean(const line *in, const norm_row *row) {
  const double size = hypot(row->mean, sqrt(row->variance)); // at least the mean of |x|
  return U * ((double)in->length / 2 + ELEMENT_LOSS) * (size + fabs(row->mean)) + FLT_MIN;
}

bool norm_sum_may_overflow(const line *in, const norm_row *row) {
  const double n = (double)in->length;
  const double count = is_centred(in) ? n * n : n; // merging two parts multiplies by both counts
  return count * (row->variance + row->mean * row->mean) + row->epsilon > FLT_MAX / 4;
}

VECTORISED static void add_shift(budget b, double shift) {
  for (size_t i = 0; i < b.in.length; i++) {
    b.errors[i] += fabs(b.row.gamma[i]) * shift;
  }
}

// What Welford's method loses in f32, in the sum of squared deviations, with each lane on its own.
static double error_of_welford(const line *in, size_t lanes) {
  double error = 0;
  for (size_t lane = 0; lane < lanes; lane++) {
    float mean = 0;
    float squares = 0;
    double true_mean = 0;
    double true_squares = 0;
    double count = 1;
    for (size_t i = lane; i < in->length; i += lanes, count++) {
      const double x = in->input[NORM_X][i];
      const float delta = (float)x - mean;
      const double true_delta = x - true_mean;
      mean += delta / (float)count;
      true_mean += true_delta / count;
      squares += delta * ((float)x - mean);
      true_squares += true_delta * (x - true_mean);
    }
    error += fabs(squares - true_squares);
  }
  return error;
}

// In standard deviations, as z is.
typedef struct {
  double worst; // in any order
  double seen;  // the kernel's, but no more than that
} mean_error;

// Two passes add the square of the mean's error to the variance. Welford's method errs either way,
// by `welford` or about the mean's error. The squares that underflow may be lost.
static interval permitted_stretch(const norm_row *row, mean_error mean, interval added,
                                  double welford) {
  const double radicand = row->variance + row->epsilon;
  const double of_mean = U * WELFORD_LOSS * fabs(row->mean) + mean.seen / row->scale;
  const double either = U * VARIANCE_LOSS * radicand + of_mean * sqrt(row->variance) + welford;
  const double least = MAX(radicand + added.low - either - 2 * FLT_MIN, row->epsilon * (1 - 2 * U));
  const double most = radicand + added.high + either + FLT_MIN;
  const double share = MAX(1 - mean.seen * mean.seen, 1 / (1 + mean.worst * mean.worst));
  return (interval){sqrt(share * radicand / most) - 1 - FUNCTION_LOSS * U,
                    sqrt(radicand / least) - 1 + FUNCTION_LOSS * U};
}

static mean_error allow_for_mean(const budget *b) {
  const fitted_error fit = fit_error(*b);
  const double worst = worst_error_of_mean(&b->in, &b->row) * b->row.scale;
  add_shift(*b, MIN(fit.shift, worst * (1 + HOPELESS_STRETCH)) * (1 + ELEMENT_LOSS * U));
  return (mean_error){.worst = worst, .seen = MIN(fit.shift / MAX(1 + fit.stretch, 1), worst)};
}

// `seen` is the least stretch that explains the results. Welford's method is tried only if needed.
static interval stretch_for(const budget *b, mean_error mean, double seen) {
  const double length = (double)b->in.length;
  const summation sum = summation_of(b->row.squares, b->in.length, U);
  interval added = sum_rounding(&sum, 2 * seen * length * (b->row.variance + b->row.epsilon));
  added = (interval){added.low / length, added.high / length};
  const interval usual = permitted_stretch(&b->row, mean, added, 0);
  if (!is_centred(&b->in) || seen < MIN(usual.high, -usual.low)) {
    return usual;
  }
  const double welford = fmax(error_of_welford(&b->in, 1), error_of_welford(&b->in, 8));
  return permitted_stretch(&b->row, mean, added,
                           isfinite(welford) ? WELFORD_MARGIN * welford / length : 0);
}

// A sum of squares that overflows makes z 0, and any overflow may end in a result that is not
// finite.
VECTORISED static void excuse_overflow(budget b, bool of_sum) {
  const double highest = b.in.types.output->highest; // gamma z may be rounded to the output
  const double scale = b.row.scale;
  for (size_t i = 0; i < b.in.length; i++) {
    const double size = fabs(b.row.deviations[i]) + fabs(b.row.mean);
    const double beta = b.row.beta[i];
    const double product = fabs(b.row.gamma[i]) * MAX(MAX(size, scale), size * scale);
    const bool overflowed = !(fabs(b.in.got[i]) < INFINITY);
    const bool of_product = (product + fabs(beta) > FLT_MAX / 2) |
                            ((beta != 0) & (fabs(b.row.gamma[i] * z_at(&b, i)) > highest / 2));
    const bool is_lost = (of_sum & (b.in.got[i] == beta)) | (overflowed & (of_sum | of_product));
    b.errors[i] = is_lost ? LOST : b.errors[i];
  }
}

// Any finite result will do; and any at all where the variance and epsilon may both round to 0.
static void excuse_row(const budget *b, bool may_vanish) {
  for (size_t i = 0; i < b->in.length; i++) {
    const bool is_lost = !isnan(b->truth[i]) && (may_vanish || isfinite(b->in.got[i]));
    b->errors[i] = is_lost ? LOST : b->errors[i];
  }
}

VECTORISED static void fill_weights(budget b, double *weights) {
  for (size_t i = 0; i < b.in.length; i++) {
    weights[i] = b.row.gamma[i] * z_at(&b, i);
  }
}

static void fill_textbook_errors(const budget *b) {
  fill_own_errors(*b);
  if (b->in.types.output->digits < FLT_MANT_DIG) {
    add_narrow_roundings(*b, *b->in.types.output);
  }
  const mean_error mean = is_centred(&b->in) ? allow_for_mean(b) : (mean_error){0};
  g_autofree double *weights = g_new(double, b->in.length);
  fill_weights(*b, weights);
  const line_errors all = {.count = b->in.length,
                           .got = b->in.got,
                           .truth = b->truth,
                           .weight = weights,
                           .own = b->errors,
                           .least_normal = type_least_normal(b->in.types.output)};
  const interval seen = common_error(&all);
  const interval permitted = stretch_for(b, mean, common_error_size(seen));
  if (permitted.high > HOPELESS_STRETCH) {
    excuse_row(b, isinf(permitted.high));
  } else {
    allow_common_error(&all, seen, permitted, FUNCTION_LOSS * U);
  }
  excuse_overflow(*b, norm_sum_may_overflow(&b->in, &b->row));
}

// A kernel that scales a row by its largest element turns an infinity into NaN throughout. The
// textbook formula may find a variance in a row that has none, and so escape 0 / 0.
static bool allow_special_row(const budget *b, const line_bounds *bounds) {
  const bool is_free = bounds->lenient && isinf(b->row.scale);
  for (size_t i = 0; i < b->in.length; i++) {
    const bool is_other_choice = b->row.scale == 0 && b->truth[i] == 0 && isnan(b->in.got[i]);
    bounds->ulps[i] = is_free ? LOST : (is_other_choice ? -1 : bounds->ulps[i]);
  }
  return true;
}

bool norm_allow(const line *in, const line_bounds *bounds) {
  g_auto(norm_row) row = norm_row_of(in);
  const budget b = {.in = *in, .row = row, .truth = bounds->estimates[0], .errors = bounds->ulps};
  if (!isnormal(row.scale)) {
    return allow_special_row(&b, bounds);
  }
  fill_sizes(b);
  sizes_to_amplifications(in->types.output, b.truth, b.errors, bounds->amplifications, in->length);
  if (is_textbook(bounds->claim)) {
    fill_textbook_errors(&b);
  } else {
    const double bound = bounds->claim->max_ulp * (is_centred(in) ? SIZED : 1);
    sizes_to_errors(in->types.output, bound, 0, b.truth, b.errors, in->length);
  }
  errors_to_ulp(in->types.output, b.truth, in->got, b.errors, in->length);
  return true;
}
