#include "reference/sized_bounds.h"

#include <math.h>

#include "reference/vectorised.h"

VECTORISED static void scale_bound(element_type type, double bound, double more,
                                   const double *estimates, double *sizes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    // An estimate of 0 from terms that cancel need not be met exactly, which the judge allows only
    // where a bound is above the claim.
    const double widening = estimates[i] == 0 && sizes[i] != 0 ? SIZED : 1;
    sizes[i] = widening * bound * type_spacing(&type, sizes[i]) + more;
  }
}

void sizes_to_errors(const element_type *type, double bound, double more, const double *estimates,
                     double *sizes, size_t count) {
  scale_bound(*type, bound, more, estimates, sizes, count);
}

VECTORISED static void convert_to_ulp(element_type type, const double *estimates, const double *got,
                                      double *errors, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const bool unjudged =
        (fabs(estimates[i]) == INFINITY) | (fabs(fabs(estimates[i]) - type.highest) < errors[i]);
    const double ulps = unjudged ? -1 : errors[i] / type_spacing(&type, estimates[i]);
    const bool lost_infinity = (fabs(estimates[i]) == INFINITY) & (fabs(got[i]) < INFINITY);
    errors[i] = lost_infinity ? 0 : (errors[i] < 0 ? errors[i] : ulps);
  }
}

void errors_to_ulp(const element_type *type, const double *estimates, const double *got,
                   double *errors, size_t count) {
  convert_to_ulp(*type, estimates, got, errors, count);
}

VECTORISED static void divide_spacings(element_type type, const double *estimates,
                                       const double *sizes, double *ratios, size_t count) {
  for (size_t i = 0; i < count; i++) {
    ratios[i] = SIZED * type_spacing(&type, sizes[i]) / type_spacing(&type, estimates[i]);
  }
}

void sizes_to_amplifications(const element_type *type, const double *estimates, const double *sizes,
                             double *amplifications, size_t count) {
  divide_spacings(*type, estimates, sizes, amplifications, amplifications ? count : 0);
}
