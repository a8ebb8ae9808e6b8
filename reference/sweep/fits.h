// Cheap stand-ins for the truth on a stretch. Each is drawn through a few samples, and must predict
// the others. It is then within 2^-41 of the truth, and in its binade.
#pragma once

#include "reference/sweep/stretch.h"

// Whether the first sample can stand for all. Sets no estimate.
bool is_level(stretch *s);

// Saves a slow filter's time: takes a new stretch's samples from one polynomial through 2^20
// inputs, if there is one.
void borrow_samples(stretch *s);

enum { MOST_DEGREE = 10 };

// In t, which goes from -1 to 1 along the stretch.
typedef struct {
  size_t degree;
  double c[MOST_DEGREE + 1];
} polynomial;

// Of degree 1 to 4, with all its values in one binade. Sets no estimate.
bool find_polynomial(stretch *s, polynomial *p);

double polynomial_at(const stretch *s, const polynomial *p, size_t index);

// The errors in ULP of `count` results from `first` on, of which none is NaN. `count` is a power of
// two, at least 64, that divides `first`. Returns the largest.
double polynomial_errors(const stretch *s, const polynomial *p, const float *got, size_t first,
                         size_t count, double *errors);

// These set the estimates, if they return true. The first is a constant or a polynomial.
bool fit_polynomial(stretch *s);

// a sin x + b cos x, or tan(x + c): at large x, neighbours are many periods apart.
bool fit_wave(stretch *s);
