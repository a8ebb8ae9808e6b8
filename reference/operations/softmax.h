// What the files of softmax and log_softmax share.
#pragma once

#include "reference/common_error.h"
#include "reference/operations/budget.h"

// The context of each of the four operations, forward and backward.
typedef struct {
  bool is_logarithm;
} softmax_form;

extern const softmax_form PLAIN_FORM, LOG_FORM;

static inline bool is_log_form(const line *in) {
  return ((const softmax_form *)in->context)->is_logarithm;
}

// The relative error, in u, per unit of max - x: from rounding that, and its product with log2(e).
#define GAP_LOSS 2.5

// The relative error of e^-gap. Past 800, it is 0 in any type.
static inline double term_loss(double gap) { return FUNCTION_LOSS + GAP_LOSS * MIN(gap, 800); }

// The first element that is `peak`; the last if none is.
size_t index_of_peak(const line *in, double peak);

// A line of the plain softmax, for operations that take one on the way.
line softmax_line(const double *logits, size_t length, type_pair types);

// Fills in e^(x - peak), and returns their sum without one largest; NaN if the peak is not finite.
double estimate_terms(const line *in, double peak, double *terms);

// ln of the sum of e^x.
double estimate_log_sum(const line *in);

// The filter's values before the epilogue.
void normalise_line(const line *in, double *y);

// The memo: a line's maximum, and the same sum in MPFR.
typedef struct {
  double peak;
  mpfr_t rest;
} normaliser;

void *softmax_new_memo(const line *in);
void softmax_free_memo(void *memo);
void softmax_exact(mpfr_t result, const line *in, size_t output, size_t index, const void *kept);

// The textbook budget. `errors` holds what each of the normalised values `y` may lose for other
// reasons, and is widened by what the normalisation may lose, all as absolute errors. `got` is the
// kernel's own values, or NULL if an epilogue hides them.
void add_textbook_errors(const line *in, const double *y, const double *got, double *errors);

// Where the relative error of the sum may lie, given the probabilities and the size of the
// kernel's error.
interval textbook_sum_error(const line *in, const double *p, double seen);

bool softmax_allow(const line *in, const line_bounds *bounds);
const char *softmax_diagnose(const line *in, size_t index, double got, double truth);
