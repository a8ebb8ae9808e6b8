#include "reference/sweep/stretch.h"

#include <math.h>

enum { GRID_STEP = 1021, BEFORE_GRID = 7, LINE = 64 };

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

// Chebyshev's points. None is a round fraction, and GRID_STEP is odd, lest they meet only one phase
// of a staircase.
size_t stretch_sample_index(const stretch *s, size_t number) {
  static const double PLACES[] = {0,       1,       0.50371, 0.14645, 0.85355, 0.69134, 0.03806,
                                  0.30866, 0.96194, 0.59755, 0.22221, 0.91573, 0.40245};
  return stretch_is_ordinary(s) && number >= BEFORE_GRID
             ? (number + 1 - BEFORE_GRID) * GRID_STEP
             : (size_t)(PLACES[number] * (double)(s->count - 1));
}

void stretch_sample(stretch *s, size_t least) {
  const size_t wanted = stretch_is_ordinary(s) ? BEFORE_GRID + s->count / GRID_STEP : least;
  for (; s->sample_count < wanted; s->sample_count++) {
    s->index[s->sample_count] = stretch_sample_index(s, s->sample_count);
    s->value[s->sample_count] = stretch_truth(s, s->index[s->sample_count]);
  }
}

size_t stretch_next_decimal(const stretch *s, size_t from) {
  const double first = fabs(stretch_input(s, 0));
  if (!(first > 1e-4 && first < 1e4) || from >= s->count) {
    return s->count;
  }
  const double step = fabs(stretch_input(s, 1)) - first;
  const double least = first + ((double)from - 0.5) * step;
  const double unit = exp10(floor(log10(least)) - 2);
  const double index = rint((ceil(least / unit) * unit - first) / step);
  return (size_t)CLAMP(index, (double)from, (double)s->count);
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
