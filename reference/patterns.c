#include "reference/patterns.h"

#include <float.h>
#include <glib.h>
#include <math.h>

#include "reference/random.h"

static double between(double low, double high, double fraction) {
  return low + (high - low) * fraction;
}

// Plus or minus a power of two with an exponent in the range, from one uniform number.
static double signed_power(double low, double high, double fraction) {
  return copysign(exp2(between(low, high, fabs(2 * fraction - 1))), fraction - 0.5);
}

static bool on_diagonal(const draw *at) { return at->index == at->line % at->length; }

static double normal(const draw *at) { return 4 * at->normal; }
static double shifted(const draw *at) { return normal(at) - 100; }

// Each line sees one more element than the one before; a few long lines see growing shares.
static double causal(const draw *at) {
  const size_t period = MIN(at->lines, at->length);
  const size_t seen = (at->line % period + 1) * at->length / (period == 1 ? 2 : period);
  return at->index < MAX(seen, 1) ? normal(at) : -INFINITY;
}

static double narrow(const draw *at) { return exp2(between(-24, 0, at->a)) * at->normal; }
static double wide(const draw *at) { return 110 * (at->b - at->uniform); }
static double offset(const draw *at) { return signed_power(4, 12, at->a) + 90 * at->uniform; }
static double negative(const draw *at) { return -between(104, 900, at->a) - 20 * at->uniform; }
static double huge(const draw *at) { return signed_power(12, 30, at->a) + 8 * normal(at); }
static double any_size(const draw *at) { return signed_power(-150, 127.9, at->uniform); }
static double subnormal(const draw *at) { return signed_power(-150, -120, at->uniform); }
static double flat(const draw *at) { return at->b < 0.2 ? 0 : signed_power(-4, 40, at->a); }
static double rising(const draw *at) { return 200 * at->a * (at->position - at->b); }
static double falling(const draw *at) { return -rising(at); }
static double lines_apart(const draw *at) { return normal(at) + (at->line % 2 ? 100 : -100); }
static double ties(const draw *at) { return round(at->normal) * between(0.1, 9, at->a); }

static double extreme(const draw *at) {
  static const double VALUES[] = {FLT_MAX, -FLT_MAX, 0x1.fffffcp127, 1e38, -1e38, 0, -0.0, 1};
  return VALUES[(size_t)(at->uniform * (1 + at->a * (G_N_ELEMENTS(VALUES) - 1)))];
}

// One element towers over the rest, so its logarithm is of 1 + tiny.
static double spike(const draw *at) {
  return 8 * at->b + (at->index == at->spot ? between(5, 110, at->a) : at->normal);
}

// Each term after the first is about half an ULP of it: a running sum errs the same way every time.
static double plateau(const draw *at) { return at->index ? -between(16, 18, at->a) : 0; }

static double two_levels(const draw *at) { return at->uniform < at->b ? 0 : -3 * at->a; }

static double masked(const draw *at) {
  return at->index == at->spot || at->uniform > at->a ? normal(at) : -INFINITY;
}

// Only the end survives, so an online softmax starts on -inf.
static double masked_head(const draw *at) { return at->index < at->spot ? -INFINITY : normal(at); }

static double masked_finite(const draw *at) {
  static const double MASKS[] = {-1e4, -1e9, -FLT_MAX};
  return at->index < at->spot ? normal(at) : MASKS[(size_t)(3 * at->a)];
}

static double masked_lines(const draw *at) { return at->line % 2 ? normal(at) : -INFINITY; }

static double each_peak(const draw *at) { return on_diagonal(at) ? 120 : normal(at); }
static double each_survivor(const draw *at) { return on_diagonal(at) ? normal(at) : -INFINITY; }
static double each_mask(const draw *at) { return on_diagonal(at) ? -INFINITY : normal(at); }
static double each_nan(const draw *at) { return on_diagonal(at) ? NAN : normal(at); }
static double each_masked_nan(const draw *at) { return on_diagonal(at) ? -NAN : -INFINITY; }
static double each_infinity(const draw *at) { return on_diagonal(at) ? INFINITY : normal(at); }

// Lines of every kind side by side: none may disturb its neighbour.
static double mixed(const draw *at) {
  const size_t others = pattern_count(LOGIT_PATTERNS) - 1;
  return LOGIT_PATTERNS[(size_t)(at->a * 1e6) % others].value(at);
}

#define PATTERN(function, ...) {.name = #function, .value = (function), __VA_ARGS__}

const pattern LOGIT_PATTERNS[] = {
    PATTERN(normal, .wears_sum = true),
    PATTERN(shifted),
    PATTERN(narrow),
    PATTERN(wide),
    PATTERN(offset),
    PATTERN(negative),
    PATTERN(huge),
    PATTERN(any_size),
    PATTERN(extreme),
    PATTERN(subnormal),
    PATTERN(flat, .wears_sum = true),
    PATTERN(rising, .wears_sum = true),
    PATTERN(falling),
    PATTERN(lines_apart),
    PATTERN(ties),
    PATTERN(spike),
    PATTERN(plateau, .wears_sum = true),
    PATTERN(two_levels, .wears_sum = true),
    PATTERN(causal),
    PATTERN(masked),
    PATTERN(masked_head),
    PATTERN(masked_finite),
    PATTERN(masked_lines),
    PATTERN(each_peak, .walks = true),
    PATTERN(each_survivor, .walks = true),
    PATTERN(each_mask, .walks = true),
    PATTERN(each_nan, .walks = true),
    PATTERN(each_masked_nan, .walks = true),
    PATTERN(each_infinity, .walks = true),
    PATTERN(mixed),
    {0},
};

static double whole_range(const draw *at) { return between(-105, 90, at->uniform); }
static double normal_results(const draw *at) { return between(-87, 87, at->uniform); }
static double small(const draw *at) { return signed_power(-30, 1, at->uniform); }
static double underflowing(const draw *at) { return between(-105, -86, at->uniform); }
static double overflowing(const draw *at) { return between(87, 90, at->uniform); }

// Where range reduction cancels most, or switches to the next table entry.
static double near_steps(const draw *at) {
  const double steps = exp2(floor(8 * at->a));
  return round(whole_range(at) / M_LN2 * steps) / steps * M_LN2 * (1 + 0x1p-22 * at->normal);
}

// The floats around overflow, the least normal result, the least subnormal one, and half of that.
static double thresholds(const draw *at) {
  static const double OCTAVES[] = {128, 127.5, 127, -126, -126.5, -127, -149, -150};
  return OCTAVES[(size_t)(at->uniform * G_N_ELEMENTS(OCTAVES))] * M_LN2 + 0x1p-16 * at->normal;
}

static double each_trough(const draw *at) { return on_diagonal(at) ? -100 : normal(at); }

const pattern EXPONENT_PATTERNS[] = {
    PATTERN(normal, .wears_sum = true),
    PATTERN(whole_range),
    PATTERN(normal_results),
    PATTERN(small),
    PATTERN(underflowing),
    PATTERN(overflowing),
    PATTERN(near_steps),
    PATTERN(thresholds),
    PATTERN(any_size),
    PATTERN(extreme),
    PATTERN(subnormal),
    PATTERN(masked),
    PATTERN(each_peak, .walks = true),
    PATTERN(each_trough, .walks = true),
    PATTERN(each_mask, .walks = true),
    PATTERN(each_nan, .walks = true),
    PATTERN(each_infinity, .walks = true),
    {0},
};

const pattern TIMING_PATTERNS[] = {PATTERN(normal), PATTERN(causal), PATTERN(shifted), {0}};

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

void pattern_fill(const pattern *source, uint64_t seed, size_t line, size_t lines, double *values,
                  size_t length) {
  random_source random = {.seed = seed, .stream = line};
  draw at = {.length = length, .line = line, .lines = lines};
  at.spot = random_below(&random, length);
  at.a = random_uniform(&random);
  at.b = random_uniform(&random);
  const size_t period = MIN(length, NOISE_PERIOD);
  g_autofree double *noise = g_new(double, 2 * period);
  for (size_t phase = 0; at.index < length;
       at.index++, phase = phase + 1 < period ? phase + 1 : 0) {
    if (at.index < period) {
      noise[2 * phase] = random_uniform(&random);
      noise[2 * phase + 1] = random_normal(&random);
    }
    at.uniform = noise[2 * phase];
    at.normal = noise[2 * phase + 1];
    at.position = floor((double)(at.index * period) / (double)length) / (double)period;
    values[at.index] = source->value(&at);
  }
}
