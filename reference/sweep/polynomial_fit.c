#include <math.h>

#include "reference/sweep/fits.h"
#include "reference/vectorised.h"

enum { QUARTIC = 4, MOST_DEGREE = 10, LEAST_SAMPLES = 4, CHECKS = 2, WIDE_STRETCH = 1 << 20 };

// Between the samples the error may be a few times this, which is well within the filter's margin.
#define TOLERANCE 0x1p-44

// In t, which goes from -1 to 1 along the stretch.
typedef struct {
  size_t degree;
  double c[MOST_DEGREE + 1];
} polynomial;

bool is_level(stretch *s) {
  stretch_sample(s, LEAST_SAMPLES);
  bool level = true;
  for (size_t i = 1; level && i < s->sample_count; i++) {
    level = are_alike(s->run->types.output, s->value[0], s->value[i], TOLERANCE);
  }
  return level;
}

static double t_at(const stretch *s, size_t index) {
  return 2 * (double)index / (double)s->count - 1;
}

static double evaluate(const polynomial *p, double t) {
  double sum = 0;
  for (size_t k = p->degree + 1; k-- > 0;) {
    sum = sum * t + p->c[k];
  }
  return sum;
}

// Newton's step: `basis` is 0 at each earlier sample, so a multiple of it takes `p` through this
// one. `basis` then becomes 0 here too.
static void pass_through(polynomial *p, polynomial *basis, double t, double value) {
  const double weight = (value - evaluate(p, t)) / evaluate(basis, t);
  p->degree = basis->degree;
  basis->degree = MIN(basis->degree + 1, MOST_DEGREE);
  for (size_t k = basis->degree + 1; k-- > 0;) {
    p->c[k] += weight * basis->c[k];
    basis->c[k] = (k ? basis->c[k - 1] : 0) - t * basis->c[k];
  }
}

static bool predicts_samples(const stretch *s, const polynomial *p, double tolerance) {
  bool predicts = isnormal(p->c[0]);
  for (size_t i = p->degree + 1; predicts && i < s->sample_count; i++) {
    predicts = fabs(evaluate(p, t_at(s, s->index[i])) - s->value[i]) <= tolerance * fabs(p->c[0]);
  }
  return predicts;
}

// Finds the lowest degree that predicts the further samples.
static bool interpolate(stretch *s, size_t most_degree, double tolerance, polynomial *p) {
  *p = (polynomial){0};
  polynomial basis = {.c = {1}};
  for (size_t degree = 0; degree <= most_degree; degree++) {
    stretch_sample(s, degree + 1 + CHECKS);
    pass_through(p, &basis, t_at(s, s->index[degree]), s->value[degree]);
    if (degree && predicts_samples(s, p, tolerance)) {
      return true;
    }
  }
  return false;
}

// How far it may be from its constant term.
static double reach_of(const polynomial *p) {
  double reach = 16 * TOLERANCE * fabs(p->c[0]);
  for (size_t k = 1; k <= p->degree; k++) {
    reach += fabs(p->c[k]);
  }
  return reach;
}

void borrow_samples(stretch *s) {
  if (stretch_is_ordinary(s)) {
    return;
  }
  stretch wide = {
      .run = s->run, .first_bits = s->first_bits & -(uint32_t)WIDE_STRETCH, .count = WIDE_STRETCH};
  const bool level = is_level(&wide);
  polynomial p = {0};
  if (!level &&
      !(interpolate(&wide, MOST_DEGREE, TOLERANCE / 8, &p) && reach_of(&p) < fabs(p.c[0]) / 2)) {
    return;
  }
  for (size_t i = 0; i < QUARTIC + 1 + CHECKS; i++, s->sample_count++) {
    s->index[i] = stretch_sample_index(s, i);
    const double y = evaluate(&p, t_at(&wide, s->first_bits - wide.first_bits + s->index[i]));
    s->value[i] =
        level ? wide.value[0] : (is_beside_power_of_two(y) ? stretch_truth(s, s->index[i]) : y);
  }
}

// Within a block that starts at t, it is a polynomial in the offset d, of which the terms past d^2
// come to less than 2^-46 of the constant term.
VECTORISED static void fill(const polynomial *p, double *restrict y, int count) {
  const double *c = p->c;
  const double step = 2.0 / count;
  const double cubic = fabs(c[3]) + 5 * fabs(c[4]);
  int block = count;
  for (double rest = 8 * cubic; block > 1 && rest > 0x1p-46 * fabs(c[0]); block /= 2) {
    rest /= 8;
  }
  for (int start = 0; start < count; start += block) {
    const double t = start * step - 1;
    const double value = c[0] + t * (c[1] + t * (c[2] + t * (c[3] + t * c[4])));
    const double slope = (c[1] + t * (2 * c[2] + t * (3 * c[3] + t * 4 * c[4]))) * step;
    const double bend = (c[2] + t * (3 * c[3] + t * 6 * c[4])) * step * step;
#pragma omp simd
    for (int i = 0; i < block; i++) {
      y[start + i] = value + i * (slope + i * bend);
    }
  }
}

// One binade keeps it from 0, where its error would not be relative, and from where the ULP
// changes.
bool fit_polynomial(stretch *s) {
  polynomial p = {0};
  if (is_level(s)) {
    double *y = stretch_estimates(s);
    const double level = s->value[0];
    for (size_t i = 0, count = s->count; i < count; i++) {
      y[i] = level;
    }
    return true;
  }
  if (!interpolate(s, QUARTIC, TOLERANCE, &p) ||
      !in_one_binade(p.c[0] - reach_of(&p), p.c[0] + reach_of(&p))) {
    return false;
  }
  fill(&p, stretch_estimates(s), (int)s->count);
  return true;
}
