#include <math.h>

#include "reference/sweep/fits.h"
#include "reference/vectorised.h"

enum { QUARTIC = 4, LEAST_SAMPLES = 4, CHECKS = 2, WIDE_STRETCH = 1 << 20 };

// Between the samples the error may be a few times this, which is well within the filter's margin.
#define TOLERANCE 0x1p-44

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

double polynomial_at(const stretch *s, const polynomial *p, size_t index) {
  return evaluate(p, t_at(s, index));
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
    const double y = polynomial_at(&wide, &p, s->first_bits - wide.first_bits + s->index[i]);
    s->value[i] =
        level ? wide.value[0] : (is_beside_power_of_two(y) ? stretch_truth(s, s->index[i]) : y);
  }
}

// One binade keeps it from 0, where its error would not be relative, and from where the ULP
// changes.
bool find_polynomial(stretch *s, polynomial *p) {
  return interpolate(s, QUARTIC, TOLERANCE, p) &&
         in_one_binade(p->c[0] - reach_of(p), p->c[0] + reach_of(p));
}

enum { LANES = 16 };

// The quartic near one input, in powers of the distance from it.
typedef struct {
  double c[QUARTIC + 1];
} expansion;

static expansion expand_at(const stretch *s, const polynomial *p, size_t index, double scale) {
  expansion e;
  memcpy(e.c, p->c, sizeof e.c);
  for (size_t k = 0; k <= QUARTIC; k++) { // Horner's rule, once for each derivative
    for (size_t j = QUARTIC; j > k; j--) {
      e.c[j - 1] += t_at(s, index) * e.c[j];
    }
    e.c[k] *= scale;
    scale *= 2 / (double)s->count;
  }
  return e;
}

// Whether its higher terms come to nothing over `count` inputs, as they mostly do.
static bool is_quadratic(const expansion *e, double count) {
  return count * count * count * (fabs(e->c[3]) + count * fabs(e->c[4])) < 0x1p-46 * fabs(e->c[0]);
}

static inline double expansion_at(const expansion *e, double i, bool quadratic) {
  return e->c[0] +
         i * (e->c[1] + i * (quadratic ? e->c[2] : e->c[2] + i * (e->c[3] + i * e->c[4])));
}

static inline __attribute__((always_inline)) double measure(expansion e, bool quadratic,
                                                            double scale, const float *restrict got,
                                                            int count, double *restrict errors) {
  double place[LANES];
  double largest[LANES] = {0};
  for (int lane = 0; lane < LANES; lane++) {
    place[lane] = lane;
  }
  for (int start = 0; start < count; start += LANES) {
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      const double error =
          fabs(got[start + lane] * scale - expansion_at(&e, place[lane], quadratic));
      errors[start + lane] = error;
      largest[lane] = MAX(error, largest[lane]);
      place[lane] += LANES;
    }
  }
  for (int lane = 1; lane < LANES; lane++) {
    largest[0] = MAX(largest[lane], largest[0]);
  }
  return largest[0];
}

VECTORISED static double measure_either(const expansion *e, double scale, const float *got,
                                        int count, double *errors) {
  return is_quadratic(e, count) ? measure(*e, true, scale, got, count, errors)
                                : measure(*e, false, scale, got, count, errors);
}

double polynomial_errors(const stretch *s, const polynomial *p, const float *got, size_t first,
                         size_t count, double *errors) {
  const double scale = 1 / type_spacing(s->run->types.output, p->c[0]);
  const expansion e = expand_at(s, p, first, scale);
  return measure_either(&e, scale, got + first, (int)count, errors);
}

VECTORISED static void fill(expansion e, double *restrict y, int count) {
#pragma omp simd
  for (int i = 0; i < count; i++) {
    y[i] = expansion_at(&e, i, false);
  }
}

bool fit_polynomial(stretch *s) {
  double *y = stretch_estimates(s);
  if (is_level(s)) {
    const double level = s->value[0];
    for (size_t i = 0, count = s->count; i < count; i++) {
      y[i] = level;
    }
    return true;
  }
  polynomial p;
  if (!find_polynomial(s, &p)) {
    return false;
  }
  fill(expand_at(s, &p, 0, 1), y, (int)s->count);
  return true;
}
