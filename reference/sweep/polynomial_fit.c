#include <math.h>

#include "reference/sweep/fits.h"
#include "reference/vectorised.h"

enum { MOST_DEGREE = 4, LEAST_SAMPLES = 4, CHECKS = 2 };

// Between the samples the error may be a few times this, which is well within the filter's margin.
#define TOLERANCE 0x1p-44

// In t, which goes from -1 to 1 along the stretch.
typedef struct {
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

static double t_of_sample(const stretch *s, size_t sample) {
  return 2 * (double)s->index[sample] / (double)s->count - 1;
}

static inline double evaluate(const polynomial *p, double t) {
  return p->c[0] + t * (p->c[1] + t * (p->c[2] + t * (p->c[3] + t * p->c[4])));
}

// Newton's step: `basis` is 0 at each earlier sample, so a multiple of it takes `p` through this
// one.
static void pass_through(polynomial *p, polynomial *basis, double t, double value) {
  const double weight = (value - evaluate(p, t)) / evaluate(basis, t);
  for (size_t k = MOST_DEGREE + 1; k-- > 0;) {
    p->c[k] += weight * basis->c[k];
    basis->c[k] = (k ? basis->c[k - 1] : 0) - t * basis->c[k];
  }
}

static bool predicts_samples(const stretch *s, const polynomial *p) {
  bool predicts = true;
  for (size_t i = 0; predicts && i < s->sample_count; i++) {
    predicts = fabs(evaluate(p, t_of_sample(s, i)) - s->value[i]) <= TOLERANCE * fabs(p->c[0]);
  }
  return predicts;
}

// That keeps it from 0, where its error would not be relative, and from where the ULP changes.
static bool stays_in_binade(const polynomial *p) {
  double reach = 16 * TOLERANCE * fabs(p->c[0]);
  for (size_t k = 1; k <= MOST_DEGREE; k++) {
    reach += fabs(p->c[k]);
  }
  return isnormal(p->c[0]) && in_one_binade(p->c[0] - reach, p->c[0] + reach);
}

VECTORISED static void fill(polynomial p, double *y, int count) {
  const double step = 2.0 / count;
  if (p.c[2] == 0 && p.c[3] == 0 && p.c[4] == 0) { // as at most tiny inputs
#pragma omp simd
    for (int i = 0; i < count; i++) {
      y[i] = (p.c[0] - p.c[1]) + i * (step * p.c[1]);
    }
    return;
  }
#pragma omp simd
  for (int i = 0; i < count; i++) {
    y[i] = evaluate(&p, i * step - 1);
  }
}

bool fit_polynomial(stretch *s) {
  double *y = stretch_estimates(s);
  if (is_level(s)) {
    for (size_t i = 0, count = s->count; i < count; i++) {
      y[i] = s->value[0];
    }
    return true;
  }
  polynomial p = {0};
  polynomial basis = {{1}};
  for (size_t degree = 0; degree <= MOST_DEGREE; degree++) {
    stretch_sample(s, degree + 1 + CHECKS);
    pass_through(&p, &basis, t_of_sample(s, degree), s->value[degree]);
    if (degree && predicts_samples(s, &p)) {
      if (!stays_in_binade(&p)) {
        return false;
      }
      fill(p, y, (int)s->count);
      return true;
    }
  }
  return false;
}
