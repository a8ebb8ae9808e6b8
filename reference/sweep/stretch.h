// Consecutive f32 inputs of one binade, which are evenly spaced, and samples of the truth on them.
#pragma once

#include "reference/dataset.h"

enum { LONGEST_STRETCH = 1 << 15, MOST_SAMPLES = 48 };

typedef struct {
  dataset *run;        // of a function of one value; the stretch is part of it
  size_t first, count; // count is a power of two, and at least 64

  size_t sample_count;
  size_t index[MOST_SAMPLES]; // from `first`
  double value[MOST_SAMPLES];
} stretch;

static inline double stretch_input(const stretch *s, size_t index) {
  return ((const float *)s->run->input[0].elements)[s->first + index];
}

static inline double *stretch_estimates(const stretch *s) { return s->run->estimate[0] + s->first; }

// By the operation's own filter.
double stretch_truth(const stretch *s, size_t index);

// Makes sure of `least` samples, and of more at the sizes where functions have their features. The
// first two are the ends, and the first five are Chebyshev's points.
void stretch_sample(stretch *s, size_t least);

// Sets each estimate by the operation's own filter.
void stretch_estimate_each(const stretch *s);

static inline bool in_one_binade(double a, double b) {
  return (bits_of_double(a) ^ bits_of_double(b)) >> 52 == 0;
}

// Whether one value of the truth may stand for another, to within a relative tolerance. Far outside
// the type's range only the sign matters, and whether it is 0.
bool are_alike(const element_type *type, double a, double b, double tolerance);
