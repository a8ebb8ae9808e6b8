// Bounds for a formula that cancels. They apply at the size of its terms, not of its result.
#pragma once

#include "reference/types.h"

// Turns each size into an absolute error: `bound` ULP at that size, and `more`.
void sizes_to_errors(const element_type *type, double bound, double more, const double *estimates,
                     double *sizes, size_t count);

// Turns absolute errors into bounds in ULP; a negative one stays. An element is not judged if it is
// within its error of overflow. A factor that underflows turns an infinite one into NaN, so that
// is judged only if the kernel gave a finite number.
void errors_to_ulp(const element_type *type, const double *estimates, const double *got,
                   double *errors, size_t count);

// Only a bound above the claim is taken in ULP at the estimate, which is how a size sets it; any
// other is in ULP at the true value, which may be binades smaller. This factor puts it above.
#define SIZED (1 + 0x1p-52)

// How many ULP of each estimate make one at its size, times SIZED. Does nothing if
// `amplifications` is NULL.
void sizes_to_amplifications(const element_type *type, const double *estimates, const double *sizes,
                             double *amplifications, size_t count);
