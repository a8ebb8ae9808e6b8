// Finds the cause of a norm's error by redoing the line with each suspected fault. A cause that
// only fits the symptom is a GUESS.
#include <float.h>
#include <math.h>

#include "reference/hypothesis.h"
#include "reference/operations/norms.h"
#include "reference/sums.h"

#define ONE_PASS "the variance is E[x^2] - mean^2, which loses its digits on a shifted row"
#define RUNNING_SUM                                                                                \
  "a running sum rounds each term that it adds, which costs more the longer the row"
#define OVERFLOW_CAUSE "the sum of squares overflows f32"
#define UNDERFLOW_CAUSE "the squares underflow f32"

enum { MOST_LANES = 64 };

typedef struct {
  wrong_line seen;
  const norm_row *row;
  double *predicted;
} inquiry;

// Whether the kernel's z is (x - mean) / sqrt(radicand).
static bool moments_fit(const inquiry *q, double mean, double radicand) {
  const line *in = q->seen.in;
  norm_row suspect = *q->row;
  suspect.scale = 1 / sqrt(radicand);
  suspect.deviations = q->predicted;
  for (size_t i = 0; i < in->length; i++) {
    q->predicted[i] = q->row->deviations[i] + (q->row->mean - mean);
  }
  norm_estimate(in, &suspect, q->predicted);
  return is_reproduced(&q->seen, q->predicted);
}

static bool radicand_fits(const inquiry *q, double radicand) {
  return moments_fit(q, q->row->mean, radicand);
}

static const char *test_formula(const inquiry *q) {
  const double n = (double)q->seen.in->length;
  const double variance = q->row->variance;
  const double epsilon = q->row->epsilon;
  if (n == 1 && epsilon < variance / 256 && radicand_fits(q, variance)) {
    return "epsilon is left out, or the reciprocal square root has too few digits to show it";
  }
  if (radicand_fits(q, pow(sqrt(variance) + epsilon, 2))) {
    return radicand_fits(q, variance) ? "epsilon is left out, or added outside the square root"
                                      : "epsilon is added outside the square root";
  }
  if (radicand_fits(q, variance) || radicand_fits(q, MAX(variance, epsilon))) {
    return "epsilon is not added to the mean square";
  }
  if (radicand_fits(q, variance + 1e-5) || radicand_fits(q, variance + 1e-6) ||
      radicand_fits(q, variance + 1e-12)) {
    return "it uses an epsilon of its own";
  }
  if (radicand_fits(q, variance * n / (n - 1) + epsilon)) {
    return "the sum of squares is divided by n - 1, not n";
  }
  return radicand_fits(q, variance * n + epsilon) ? "the sum of squares is not divided by n" : NULL;
}

static const char *test_weights(const inquiry *q) {
  const line *in = q->seen.in;
  static const struct {
    double gamma_share, gamma_offset; // the kernel's gamma is share gamma + offset
    double beta_share, beta_gamma_share;
    const char *cause;
  } SUSPECTS[] = {{0, 1, 1, 0, "gamma is left out"},
                  {1, 1, 1, 0, "it multiplies by 1 + gamma"},
                  {1, 0, 0, 1, "beta is added before gamma multiplies"},
                  {1, 0, 0, 0, "beta is left out"}};
  for (size_t k = 0; k < G_N_ELEMENTS(SUSPECTS); k++) {
    for (size_t i = 0; i < in->length; i++) {
      const double gamma = in->input[NORM_GAMMA][i];
      const double beta = q->row->beta[i];
      q->predicted[i] = (SUSPECTS[k].gamma_share * gamma + SUSPECTS[k].gamma_offset) *
                            q->row->deviations[i] * q->row->scale +
                        (SUSPECTS[k].beta_share + SUSPECTS[k].beta_gamma_share * gamma) * beta;
    }
    if (is_reproduced(&q->seen, q->predicted)) {
      return SUSPECTS[k].cause;
    }
  }
  return NULL;
}

// Of x, or of its square.
static float running_mean(const line *in, bool squared, size_t lanes) {
  float sums[MOST_LANES] = {0};
  for (size_t i = 0; i < in->length; i++) {
    const float x = (float)in->input[NORM_X][i];
    sums[i % lanes] += squared ? x * x : x;
  }
  for (size_t lane = 1; lane < lanes; lane++) {
    sums[0] += sums[lane];
  }
  return sums[0] / (float)in->length;
}

static const char *test_running_sums(const inquiry *q, size_t lanes) {
  const line *in = q->seen.in;
  const norm_row *row = q->row;
  const float mean_square = running_mean(in, true, lanes);
  if (!is_centred(in)) {
    return radicand_fits(q, mean_square + row->epsilon) ? RUNNING_SUM : NULL;
  }
  const float mean = running_mean(in, false, lanes);
  if (moments_fit(q, mean, row->variance + pow(mean - row->mean, 2) + row->epsilon)) {
    return "the mean is rounded to f32, which costs more the further it is from 0";
  }
  const float variance = mean_square - mean * mean;
  return moments_fit(q, mean, variance + row->epsilon) ||
                 moments_fit(q, mean, fmaxf(variance, 0) + row->epsilon)
             ? ONE_PASS
             : NULL;
}

static const char *test_tail(const inquiry *q, size_t lanes) {
  const line *in = q->seen.in;
  const norm_row *row = q->row;
  const double n = (double)in->length;
  const size_t tail = in->length % lanes;
  const size_t body = in->length - tail;
  if (!tail) {
    return NULL;
  }
  if (radicand_fits(q, estimate_sum(row->squares, body) / n + row->epsilon)) {
    return "the sum of squares leaves out the last few elements";
  }
  const double padding = (double)(lanes - tail) * row->mean * row->mean / n;
  if (radicand_fits(q, row->variance + padding + row->epsilon)) {
    return "the zeros that fill the last vector count in the variance";
  }
  const double mean = estimate_sum(in->input[NORM_X], body) / n;
  return is_centred(in) &&
                 moments_fit(q, mean, row->variance + pow(mean - row->mean, 2) + row->epsilon)
             ? "the mean leaves out the last few elements"
             : NULL;
}

static const char *test_range(const inquiry *q) {
  const line *in = q->seen.in;
  const norm_row *row = q->row;
  const double got = in->got[q->seen.index];
  if (norm_sum_may_overflow(in, row) && (!isfinite(got) || radicand_fits(q, INFINITY))) {
    return OVERFLOW_CAUSE;
  }
  if ((double)in->length * row->variance >= type_named("f16")->highest &&
      in->types.input->code == ULPB_F16 && radicand_fits(q, INFINITY)) {
    return "the squares are summed in f16, where they overflow";
  }
  return row->variance + row->epsilon < FLT_MIN && row->variance > 0 ? GUESS(UNDERFLOW_CAUSE)
                                                                     : NULL;
}

static const char *guess(const inquiry *q) {
  const line *in = q->seen.in;
  const norm_row *row = q->row;
  const size_t index = q->seen.index;
  const double z = row->deviations[index] * row->scale;
  const double stretch =
      (in->got[index] - q->seen.truth[index]) / (in->input[NORM_GAMMA][index] * z);
  const double radicand = row->variance + row->epsilon;
  const double lost = fabs(radicand / pow(1 + stretch, 2) - radicand);
  if (row->mean * row->mean > 100 * radicand &&
      !(lost > (double)(in->length + 4) * FLT_EPSILON * row->mean * row->mean)) {
    return GUESS("the mean's rounding shows in the result, or " ONE_PASS);
  }
  if (z != 0 && fabs(z) < FLT_MIN) {
    return GUESS("x times the scale underflows before gamma multiplies it");
  }
  if (isfinite(stretch) && radicand_fits(q, radicand / pow(1 + stretch, 2))) {
    return fabs(stretch) > 0.01
               ? "the whole row has the same error, " GUESS(
                     "as if the sum of squares covers the wrong elements, or gamma is wrong")
               : "the whole row has the same error, " GUESS(
                     "from a sum or a reciprocal square root with too few digits");
  }
  return GUESS("this element takes the wrong input, weight or mean, or a step has too few digits");
}

static const char *find_cause(const inquiry *q) {
  if (isnan(q->row->variance)) {
    return "a NaN or an infinity in the row was lost";
  }
  const char *cause = is_truncated(&q->seen, q->seen.in->length) ? TRUNCATION_CAUSE : test_range(q);
  for (size_t lanes = 1; !cause && lanes <= MOST_LANES; lanes *= lanes == 1 ? 4 : 2) {
    cause = test_running_sums(q, lanes);
  }
  cause = cause ? cause : test_formula(q);
  for (size_t lanes = 4; !cause && lanes <= MOST_LANES; lanes *= 2) {
    cause = test_tail(q, lanes);
  }
  cause = cause ? cause : test_weights(q);
  return cause ? cause : guess(q);
}

const char *norm_diagnose(const line *in, size_t index, double got, double truth) {
  (void)got, (void)truth;
  g_auto(norm_row) row = norm_row_of(in);
  g_autofree double *room = g_new(double, 2 * in->length);
  norm_estimate(in, &row, room);
  return find_cause(&(inquiry){.seen = {.in = in, .truth = room, .index = index},
                               .row = &row,
                               .predicted = room + in->length});
}

const char *norm_loss(const line *in, size_t index, double got, double truth) {
  (void)truth;
  g_auto(norm_row) row = norm_row_of(in);
  const double gamma = fabs(in->input[NORM_GAMMA][index]);
  const double z = fabs(row.deviations[index]) * row.scale;
  if (isinf(row.scale)) {
    return "gives a number for 0 / 0, where the variance and epsilon are 0";
  }
  if (norm_sum_may_overflow(in, &row) && (!isfinite(got) || got == row.beta[index])) {
    return OVERFLOW_CAUSE;
  }
  if (row.variance + row.epsilon < FLT_MIN * 0x1p24) {
    return UNDERFLOW_CAUSE;
  }
  if (!isfinite(got)) {
    return "a product with gamma overflows on the way";
  }
  if (row.mean * row.mean > 4 * row.variance) {
    return "x - mean cancels, so the mean's rounding shows";
  }
  // Beside |gamma|, at which layer_norm's error is measured, a tiny deviation's product is nothing.
  const double least = is_centred(in) ? gamma * MIN(row.scale, 1)
                                      : MIN(z, gamma * MIN(row.scale, fabs(row.deviations[index])));
  return least < type_least_normal(in->types.output) ? "a product underflows on the way"
                                                     : RUNNING_SUM;
}
