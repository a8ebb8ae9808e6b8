#include "reference/generator.h"

#include <glib.h>
#include <math.h>

#include "reference/random.h"

double signed_power(double low, double high, double fraction) {
  return copysign(exp2(between(low, high, fabs(2 * fraction - 1))), fraction - 0.5);
}

double position_in_line(const draw *at) {
  const double steps = (double)MIN(at->length, NOISE_PERIOD);
  return (double)(int64_t)((double)at->index * (steps / (double)at->length)) / steps;
}

size_t pattern_count(const pattern *list) {
  size_t count = 0;
  while (list[count].name) {
    count++;
  }
  return count;
}

const pattern *pattern_named(const pattern *list, const char *name) {
  while (list->name && strcmp(list->name, name) != 0) {
    list++;
  }
  return list->name ? list : NULL;
}

static double coarsened(double noise, double levels) {
  return (floor(noise * levels) + 0.5) / levels;
}

void pattern_fill(const pattern *source, uint64_t seed, draw at, double *values) {
  random_source random = {.seed = seed, .stream = at.line | (uint64_t)at.input << 56};
  const size_t length = at.length;
  at.context = source->context;
  at.spot = random_below(&random, length);
  at.a = random_uniform(&random);
  at.b = random_uniform(&random);
  const size_t period = MIN(length, NOISE_PERIOD);
  g_autofree random_pair *noise = g_new(random_pair, period);
  random_pairs(&random, noise, period);
  for (size_t i = 0; source->is_coarse && i < period; i++) {
    noise[i].uniform = coarsened(noise[i].uniform, NOISE_PERIOD);
    noise[i].normal = coarsened(noise[i].normal, NOISE_PERIOD / 6.0);
  }
  for (size_t phase = 0; at.index < length;
       at.index++, phase = phase + 1 < period ? phase + 1 : 0) {
    at.uniform = noise[phase].uniform;
    at.normal = noise[phase].normal;
    values[at.index] = source->value(&at);
  }
}
