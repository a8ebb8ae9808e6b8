// What the judge's three parts share. judge.c takes each output a block at a time; judge_errors.c
// measures a block's errors; judge_findings.c picks the elements to report.
#pragma once

#include <math.h>

#include "reference/bounds.h"
#include "reference/judge_marks.h"
#include "reference/ulp.h"

enum { BLOCK = 512 };

typedef struct {
  dataset *data;
  const judge_request *request;
  double base;  // base_bound
  bool lenient; // the kernel states no bound of its own
  const void *const *outputs;
  element_marks marks;

  // Of the output at hand.
  size_t output;
  const element_type *type;
  double least_normal;
  double margin; // how far the filter may be off, in ULP
  bool may_flush, signed_zeros;
  double *places; // from statistics_places, or NULL
  value_range range;

  finding lost; // the first wrong result among those that are LOST
  judgement result;
} judging;

typedef struct {
  size_t start, count;
  const double *estimates, *got;
  const double *allowed;        // NULL if the base bound serves
  const double *amplifications; // NULL unless the operation gives them
  double errors[BLOCK];
  // If so, each error has been divided: usually by how many times wider than the claim its bound
  // is.
  bool is_scaled;
  double divisors[BLOCK];
} block;

// Sets the block's errors, and adds them to the statistics. Returns the largest.
double measure_block(judging *j, block *b);

// Updates the findings from a measured block.
void examine_block(judging *j, const block *b, double largest);

// After the last block: has MPFR confirm what will be reported, and looks for causes.
void settle_findings(judging *j);

static inline void decode_output(const judging *j, size_t output, size_t first, size_t count,
                                 double *got) {
  const element_type *type = dataset_output_type(j->data, output);
  type->decode((const char *)j->outputs[output] + first * type->bytes, got, count);
}

static inline double raw_bound_at(const judging *j, const block *b, size_t i) {
  return b->allowed ? b->allowed[i] : j->base;
}

static inline double amplification_at(const block *b, size_t i) {
  return b->is_scaled ? b->divisors[i] : 1;
}

// Whether it is a zero or subnormal of the wrong sign, or a subnormal that had to be flushed.
static inline bool is_forbidden(const judging *j, double got, double estimate) {
  const bool has_other_sign = j->signed_zeros && !signbit(got) != !signbit(estimate);
  if (got == 0) { // a negative result that is flushed may become +0
    return has_other_sign && estimate > -type_spacing(j->type, 0);
  }
  return ((j->data->op->flushes && !j->lenient) || has_other_sign) && fabs(got) < j->least_normal;
}

// From a kernel with no claim, an infinity counts as 2^(max_exponent + 1) if that is within the
// bound.
static inline double error_of_infinity(const judging *j, const element_type *type, double got,
                                       double truth, double bound) {
  const double error = (type->highest - fabs(truth)) / type_spacing(type, truth) + 1;
  return j->lenient && isinf(got) && got * truth > 0 && error <= bound ? error : INFINITY;
}

static inline bool is_forgiven(const judging *j, const block *b, size_t i) {
  return j->marks.forgiven[j->output] && j->marks.forgiven[j->output][b->start + i];
}

// Where there is no answer, a number is wrong for that reason.
static inline bool is_outside(const judging *j, const block *b, size_t i) {
  return (b->got[i] < j->range.lowest || b->got[i] > j->range.highest) && !isnan(b->estimates[i]) &&
         !is_forgiven(j, b, i);
}

static inline finding finding_at(const judging *j, const block *b, size_t i) {
  const double amplification = amplification_at(b, i);
  return (finding){.found = true,
                   .output = j->output,
                   .index = b->start + i,
                   .ulp = b->errors[i],
                   .allowed = raw_bound_at(j, b, i) / amplification,
                   .amplification = amplification,
                   .got = b->got[i],
                   .exact = b->estimates[i],
                   .forbidden =
                       is_forbidden(j, b->got[i], b->estimates[i]) && !is_forgiven(j, b, i),
                   .outside = is_outside(j, b, i)};
}

// An exact 0 must be met exactly, unless the element has a wider bound of its own.
static inline bool may_miss_zero(const judging *j, double raw_bound, double got) {
  return raw_bound > j->base && isfinite(got);
}
