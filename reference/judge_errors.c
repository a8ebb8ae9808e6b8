// The errors of a block by the filter, less what the claim or the operation excuses.
#include "reference/judging.h"
#include "reference/vectorised.h"

// The error of a result that is 0 or subnormal, or whose estimate is 0.
static double error_near_zero(judging *j, double got, double estimate, double error, double bound) {
  const double least = type_spacing(j->type, 0);
  if (is_forbidden(j, got, estimate)) {
    return INFINITY;
  }
  if (estimate == 0 && may_miss_zero(j, bound, got)) {
    return fabs(got) / least;
  }
  // The kernel flushes what it computed, which may be subnormal when the truth is not quite.
  if (j->may_flush && got == 0 && error > 0.5 &&
      fabs(estimate) < j->least_normal + MIN(bound * least, j->least_normal)) {
    const bool rounding_explains_it = error <= MAX(bound, 1);
    j->result.statistics.flushed += !rounding_explains_it;
    return 0;
  }
  return error;
}

// Applies what the claim and the operation say of single elements. Returns the largest error.
static double adjust_errors(judging *j, block *b) {
  judgement *result = &j->result;
  double largest = 0;
  for (size_t i = 0; i < b->count; i++) {
    const double bound = raw_bound_at(j, b, i);
    double error = b->errors[i];
    if (bound < 0) { // not judged: this undoes what count_block will add for it
      if (bound == LOST && error > EXPLAINED_LOSS_ULP && !j->lost.found) {
        j->lost = finding_at(j, b, i);
      }
      error = 0;
      result->statistics.count--;
      result->statistics.histogram[0]--;
    } else if (is_forgiven(j, b, i)) {
      error = 0;
    } else if (MIN(fabs(b->got[i]), fabs(b->estimates[i])) < j->least_normal) {
      error = error_near_zero(j, b->got[i], b->estimates[i], error, bound);
    } else if (isinf(error) && isfinite(b->estimates[i])) {
      error = error_of_infinity(j, j->type, b->got[i], b->estimates[i], bound);
    }
    const double amplification = amplification_at(b, i);
    b->errors[i] = amplification > 1 ? error / amplification : error;
    if (amplification > 1 && error > result->raw_worst.ulp * result->raw_worst.amplification) {
      result->raw_worst = finding_at(j, b, i);
    }
    largest = MAX(largest, b->errors[i]);
  }
  return largest;
}

VECTORISED static bool has_flushes_or_subnormals(const block *b, double least_normal) {
  int64_t found = 0;
#pragma omp simd reduction(| : found)
  for (size_t i = 0; i < b->count; i++) {
    found |= (fabs(b->got[i]) < least_normal) & ((b->errors[i] > 0.5) | (b->got[i] != 0));
  }
  return found;
}

VECTORISED static bool has_tiny_of_other_sign(const block *b, double least_normal) {
  uint64_t differences = 0;
#pragma omp simd reduction(| : differences)
  for (size_t i = 0; i < b->count; i++) {
    const uint64_t difference = bits_of_double(b->got[i]) ^ bits_of_double(b->estimates[i]);
    differences |= fabs(b->got[i]) < least_normal ? difference : 0;
  }
  return differences >> 63;
}

VECTORISED static void add_finite_errors(output_errors *total, const block *b) {
  double sum = 0;
  int64_t largest = 0; // doubles that are not negative sort as their bits do
#pragma omp simd reduction(+ : sum) reduction(max : largest)
  for (size_t i = 0; i < b->count; i++) {
    const double error = b->errors[i] < INFINITY ? b->errors[i] : 0;
    sum += error;
    largest = MAX(largest, (int64_t)bits_of_double(error));
  }
  total->sum += sum;
  total->largest = MAX(total->largest, double_of_bits((uint64_t)largest));
}

VECTORISED static bool has_unjudged(const block *b) {
  int64_t found = 0;
#pragma omp simd reduction(| : found)
  for (size_t i = 0; i < b->count; i++) {
    found |= b->allowed[i] < 0;
  }
  return found;
}

static bool scales_errors(const judging *j, const block *b) {
  return b->amplifications || (b->allowed && j->data->op->scales_error &&
                               !is_textbook(j->request->claim) && j->base > 0);
}

VECTORISED static void set_divisors(block *b, double base) {
  if (b->amplifications) {
#pragma omp simd
    for (size_t i = 0; i < b->count; i++) {
      b->divisors[i] = b->amplifications[i] > 1 ? MIN(b->amplifications[i], G_MAXDOUBLE) : 1;
    }
  } else {
#pragma omp simd
    for (size_t i = 0; i < b->count; i++) {
      b->divisors[i] = MAX(b->allowed[i] / base, 1);
    }
  }
}

// Whether adjust_errors has more to do than to divide: for a value near 0, or for a raw error that
// is the worst so far.
VECTORISED static bool has_more_than_divisions(const block *b, double least_normal,
                                               double raw_worst) {
  int64_t found = 0;
#pragma omp simd reduction(| : found)
  for (size_t i = 0; i < b->count; i++) {
    found |= (fabs(b->got[i]) < least_normal) | (fabs(b->estimates[i]) < least_normal) |
             ((b->divisors[i] > 1) & (b->errors[i] > raw_worst));
  }
  return found;
}

// Returns the largest.
VECTORISED static double divide_errors(block *b) {
  int64_t largest = 0; // doubles that are not negative sort as their bits do
#pragma omp simd reduction(max : largest)
  for (size_t i = 0; i < b->count; i++) {
    b->errors[i] /= b->divisors[i];
    largest = MAX(largest, (int64_t)bits_of_double(b->errors[i]));
  }
  return double_of_bits((uint64_t)largest);
}

static bool needs_adjusting(const judging *j, const block *b, double largest) {
  const finding *raw = &j->result.raw_worst;
  return isinf(largest) || j->marks.forgiven[j->output] || (b->allowed && has_unjudged(b)) ||
         (b->is_scaled &&
          has_more_than_divisions(b, j->least_normal, raw->ulp * raw->amplification)) ||
         (j->signed_zeros && has_tiny_of_other_sign(b, j->least_normal)) ||
         (j->may_flush && has_flushes_or_subnormals(b, j->least_normal));
}

static void count_block(judging *j, const block *b, double largest) {
  output_errors *own = &j->result.outputs[j->output];
  const double sum = statistics_count(&j->result.statistics, b->errors, b->count, largest);
  if (isfinite(largest)) {
    own->sum += sum;
    own->largest = MAX(own->largest, largest);
  } else {
    add_finite_errors(own, b);
  }
  if (j->places) {
    statistics_by_input(&j->result.statistics, j->data->op, b->errors, j->places + b->start,
                        b->count);
  }
}

double measure_block(judging *j, block *b) {
  const float *residuals = j->data->residual[j->output];
  double largest = ulp_screen(j->type, b->got, b->estimates,
                              residuals ? residuals + b->start : NULL, b->errors, b->count);
  b->is_scaled = scales_errors(j, b);
  if (b->is_scaled) {
    set_divisors(b, j->base);
  }
  if (needs_adjusting(j, b, largest)) {
    largest = adjust_errors(j, b);
  } else if (b->is_scaled) {
    largest = divide_errors(b);
  }
  count_block(j, b, largest);
  return largest;
}
