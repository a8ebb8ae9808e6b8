// Picks out the worst elements and those that break their bounds. MPFR decides every close call.
#include "reference/judging.h"
#include "reference/vectorised.h"

// Replaces the filter's error by MPFR's.
static void confirm(const judging *j, finding *element) {
  const element_type *type = dataset_output_type(j->data, element->output);
  MPFR_DECL_INIT(exact, EXACT_BITS);
  dataset_exact(j->data, element->output, element->index, exact);
  double raw = ulp_error(type, element->got, exact);
  if (mpfr_zero_p(exact) &&
      may_miss_zero(j, element->allowed * element->amplification, element->got)) {
    raw = fabs(element->got) / type_spacing(type, 0);
  }
  element->exact = mpfr_get_d(exact, MPFR_RNDN);
  if (isinf(raw) && isfinite(element->exact)) {
    raw = error_of_infinity(j, type, element->got, element->exact,
                            element->allowed * element->amplification);
  } else if (raw < INFINITY && j->data->op->scales_error &&
             element->allowed * element->amplification > j->base) {
    // Such a bound is in ULP at the estimate, which may be binades away where terms cancel.
    raw *= type_spacing(type, mpfr_get_d(exact, MPFR_RNDZ)) /
           type_spacing(type, j->data->estimate[element->output][element->index]);
  }
  element->ulp = element->forbidden ? INFINITY : raw / element->amplification;
}

double share_of_bound(const finding *element) {
  return element->found ? element->ulp / MAX(element->allowed, 0x1p-10) : -1;
}

double gravity_of_violation(const finding *element) {
  return MAX(share_of_bound(element), element->found && element->outside ? G_MAXDOUBLE : -1);
}

static bool is_within_absolute(const judging *j, const finding *element) {
  const double limit = j->request->claim->max_absolute;
  const double doubt = filter_doubt(j->type) * type_spacing(j->type, element->exact);
  const double miss = fabs(element->got - element->exact);
  if (!(limit > 0) || !isfinite(miss) || fabs(miss - limit) > doubt + limit * DBL_EPSILON) {
    return limit > 0 && miss < limit;
  }
  MPFR_DECL_INIT(error, EXACT_BITS);
  dataset_exact(j->data, element->output, element->index, error);
  mpfr_sub_d(error, error, element->got, MPFR_RNDA);
  return fabs(mpfr_get_d(error, MPFR_RNDA)) <= limit;
}

// For an element that is past its bound in ULP, or outside the range.
static void weigh_violation(judging *j, finding *element) {
  judgement *result = &j->result;
  if (!element->outside && is_within_absolute(j, element)) {
    element->allowed = element->ulp;
    return;
  }
  const double miss = fabs(element->got - element->exact);
  result->missed_by = isfinite(miss) ? MAX(result->missed_by, miss) : result->missed_by;
  if (j->marks.broken[j->output]) {
    j->marks.broken[j->output][element->index] = true;
  }
  if (gravity_of_violation(element) > gravity_of_violation(&result->violation)) {
    result->violation = *element;
  }
}

// Updates the findings from the block's elements, but for those with an error below `least`.
static void examine_elements(judging *j, const block *b, double least) {
  judgement *result = &j->result;
  const bool filtered = j->data->op->exact;
  double largest_share = share_of_bound(&result->closest);
  for (size_t i = 0; i < b->count; i++) {
    const double error = b->errors[i];
    if (error < least) {
      continue;
    }
    const double bound = raw_bound_at(j, b, i) / amplification_at(b, i);
    const double most = filtered && ulp_binade_is_doubtful(b->estimates[i]) ? 2 * error : error;
    const bool suspect = (error > 0 && most > bound - j->margin) || is_outside(j, b, i);
    if (b->allowed && error > result->largest.ulp) {
      result->largest = finding_at(j, b, i);
    }
    if (bound < 0 || !(suspect || error > result->worst.ulp || error > largest_share * bound)) {
      continue;
    }
    finding element = finding_at(j, b, i);
    if (suspect && filtered && error <= bound + j->margin) {
      confirm(j, &element);
    }
    if (element.ulp > bound || element.outside) {
      weigh_violation(j, &element);
    }
    if (element.ulp > result->worst.ulp) {
      result->worst = element;
    }
    if (share_of_bound(&element) > largest_share) {
      result->closest = element;
    }
    largest_share = share_of_bound(&result->closest);
  }
}

// Whether an error would pass the bound if its exact value lay in the binade below its estimate.
VECTORISED static bool has_doubtful_binade(const block *b, double bound) {
  int64_t found = 0;
#pragma omp simd reduction(| : found)
  for (size_t i = 0; i < b->count; i++) {
    found |= (2 * b->errors[i] > bound) & ulp_binade_is_doubtful(b->estimates[i]);
  }
  return found;
}

VECTORISED static bool has_outside(const block *b, value_range range) {
  int64_t found = 0;
#pragma omp simd reduction(| : found)
  for (size_t i = 0; i < b->count; i++) {
    found |= (b->got[i] < range.lowest) | (b->got[i] > range.highest);
  }
  return found;
}

// Whether an error may break its element's own bound, or takes more than `share` of it.
VECTORISED static bool has_close_call(const block *b, double share, double margin) {
  int64_t found = 0;
#pragma omp simd reduction(| : found)
  for (size_t i = 0; i < b->count; i++) {
    const double error = b->errors[i];
    const double most = ulp_binade_is_doubtful(b->estimates[i]) ? 2 * error : error;
    const double bound = b->is_scaled ? b->allowed[i] / b->divisors[i] : b->allowed[i];
    found |= ((error > 0) & (most > bound - margin)) | (error > share * bound);
  }
  return found;
}

void examine_block(judging *j, const block *b, double largest) {
  const judgement *result = &j->result;
  const double bound = j->base - j->margin;
  if ((isfinite(j->range.lowest) || isfinite(j->range.highest)) && has_outside(b, j->range)) {
    examine_elements(j, b, 0);
  } else if (b->allowed) {
    if (largest > MIN(result->worst.ulp, result->largest.ulp) ||
        has_close_call(b, share_of_bound(&result->closest), j->margin)) {
      examine_elements(j, b, 0);
    }
  } else if (largest > result->worst.ulp || largest > bound ||
             (2 * largest > bound && has_doubtful_binade(b, bound))) {
    // Under one bound, only the largest error and any that may break it are of interest.
    examine_elements(j, b, MIN(largest, bound / 2));
  }
}

typedef const char *explainer(const line *in, size_t index, double got, double truth);

// `explain` may be NULL.
static const char *cause_of(const judging *j, const finding *element, explainer *explain) {
  if (!element->found || element->output || !explain) {
    return NULL;
  }
  const size_t start = dataset_line_start(j->data, 0, element->index);
  line in = dataset_line(j->data, start);
  const bool per_line = j->data->op->outputs[0].extent == EXTENT_PER_LINE;
  const size_t first = per_line ? element->index : start;
  g_autofree double *got = g_new(double, in.length);
  decode_output(j, 0, first, per_line ? 1 : in.length, got);
  in.got = got;
  return explain(&in, element->index - first, element->got, element->exact);
}

void settle_findings(judging *j) {
  judgement *result = &j->result;
  finding *reported[] = {&result->worst, &result->raw_worst, &result->violation};
  for (size_t i = 0; i < G_N_ELEMENTS(reported); i++) {
    if (reported[i]->found && reported[i]->ulp > 0) {
      confirm(j, reported[i]);
    }
  }
  const operation *op = j->data->op;
  const ulpb_claim *claim = j->request->claim;
  finding *violation = &result->violation;
  violation->found &= violation->ulp > violation->allowed || violation->outside;
  violation->cause = cause_of(j, violation, op->diagnose);
  result->lost = cause_of(j, &j->lost, op->loss);
  if (!violation->found && is_textbook(claim) && !(claim->max_absolute > 0) &&
      result->largest.ulp > EXPLAINED_LOSS_ULP) {
    result->largest.cause = cause_of(j, &result->largest, op->loss ? op->loss : op->diagnose);
  }
}
