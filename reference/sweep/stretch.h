// Consecutive f32 inputs of one binade, which are evenly spaced, and samples of the truth on them.
#pragma once

#include <math.h>

#include "reference/dataset.h"

enum { LONGEST_STRETCH = 1 << 15, MOST_SAMPLES = 40 };

typedef struct {
  dataset *run; // of a function of one value
  uint32_t first_bits;
  size_t count; // a power of two, and at least 64

  size_t sample_count;
  size_t index[MOST_SAMPLES];
  double value[MOST_SAMPLES];
} stretch;

static inline uint32_t first_bits_of(const dataset *run) {
  return *(const uint32_t *)run->input[0].elements;
}

static inline double stretch_input(const stretch *s, size_t index) {
  const union {
    uint32_t bits;
    float value;
  } input = {.bits = s->first_bits + (uint32_t)index};
  return input.value;
}

// Of a stretch that is part of its run.
static inline double *stretch_estimates(const stretch *s) {
  return s->run->estimate[0] + (s->first_bits - first_bits_of(s->run));
}

// Functions have their kinks and steps at such inputs, if anywhere.
static inline bool stretch_is_ordinary(const stretch *s) {
  return fabs(stretch_input(s, 0)) >= 0x1p-4 && fabs(stretch_input(s, 0)) < 0x1p5;
}

// Where sample `number` lies. The first two are the ends, and each later one is about where a
// polynomial through those before it errs most.
size_t stretch_sample_index(const stretch *s, size_t number);

// By the operation's own filter.
double stretch_truth(const stretch *s, size_t index);

// Makes sure of `least` samples, at most 13. An ordinary stretch gets 7, and one in every 1021
// inputs.
void stretch_sample(stretch *s, size_t least);

// The first index from `from` on of the float nearest to a number of three digits, of a size from
// 0.0001 to 10,000; or else `count`.
size_t stretch_next_decimal(const stretch *s, size_t from);

// Sets each estimate by the operation's own filter.
void stretch_estimate_each(const stretch *s);

static inline bool in_one_binade(double a, double b) {
  return (bits_of_double(a) ^ bits_of_double(b)) >> 52 == 0;
}

// Within 2^-40 of one, relatively: adding 2^12 to the bits leaves the top 39 of the fraction 0.
static inline bool is_beside_power_of_two(double y) {
  return (bits_of_double(y) + (1 << 12)) << 12 >> 25 == 0;
}

// Whether one value of the truth may stand for another, to within a relative tolerance. Far outside
// the type's range only the sign matters, and whether it is 0.
bool are_alike(const element_type *type, double a, double b, double tolerance);
