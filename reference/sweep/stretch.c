#include "reference/sweep/stretch.h"

#include <math.h>

enum { INPUTS_PER_EXTRA_SAMPLE = 2048, LINE = 64 };

static void estimate_values(const dataset *run, const double *x, double *y, size_t count) {
  const line in = {.length = count,
                   .input = {x},
                   .types = run->types,
                   .params = &run->params,
                   .context = run->op->context};
  run->op->estimate(&in, &y);
}

double stretch_truth(const stretch *s, size_t index) {
  const double x = stretch_input(s, index);
  double y = 0;
  estimate_values(s->run, &x, &y, 1);
  return y;
}

// Chebyshev's points, and then the golden ratio's. None is a round fraction, which might meet only
// one phase of a staircase.
size_t stretch_sample_index(const stretch *s, size_t number) {
  static const double PLACES[] = {0,       1,       0.50371, 0.14645, 0.85355, 0.69134, 0.03806,
                                  0.30866, 0.96194, 0.59755, 0.22221, 0.91573, 0.40245};
  const double place =
      number < G_N_ELEMENTS(PLACES) ? PLACES[number] : fmod((double)number * 0.618034, 1);
  return (size_t)(place * (double)(s->count - 1));
}

void stretch_sample(stretch *s, size_t least) {
  const size_t extra = stretch_is_ordinary(s) ? s->count / INPUTS_PER_EXTRA_SAMPLE : 0;
  for (; s->sample_count < MIN(least + extra, MOST_SAMPLES); s->sample_count++) {
    s->index[s->sample_count] = stretch_sample_index(s, s->sample_count);
    s->value[s->sample_count] = stretch_truth(s, s->index[s->sample_count]);
  }
}

void stretch_estimate_each(const stretch *s) {
  for (size_t start = 0; start < s->count; start += LINE) {
    double x[LINE];
    for (size_t i = 0; i < LINE; i++) {
      x[i] = stretch_input(s, start + i);
    }
    estimate_values(s->run, x, stretch_estimates(s) + start, LINE);
  }
}

bool are_alike(const element_type *type, double a, double b, double tolerance) {
  if (isnan(a) || isnan(b)) {
    return isnan(a) && isnan(b);
  }
  const double least = MIN(fabs(a), fabs(b));
  const double most = MAX(fabs(a), fabs(b));
  return !signbit(a) == !signbit(b) && (most == 0 || least > 2 * type->highest ||
                                        (least > 0 && most < 0x1p-20 * type_spacing(type, 0)) ||
                                        (most - least <= tolerance * least && in_one_binade(a, b)));
}
