// Cheap stand-ins for the truth on a stretch. Each is drawn through a few samples, and must predict
// the others. It then sets the estimates, within 2^-41 and in the truth's binade, and returns true.
#pragma once

#include "reference/sweep/stretch.h"

// Whether the first sample can stand for all. Sets no estimate.
bool is_level(stretch *s);

// Saves a slow filter's time: takes a new stretch's samples from one polynomial through 2^20
// inputs, if there is one.
void borrow_samples(stretch *s);

// Of degree 0 to 4.
bool fit_polynomial(stretch *s);

// a sin x + b cos x, or tan(x + c): at large x, neighbours are many periods apart.
bool fit_wave(stretch *s);
