#include "reference/judge.h"

#include <math.h>

#include "reference/bounds.h"
#include "reference/judge_marks.h"
#include "reference/ulp.h"
#include "reference/vectorised.h"

enum { BLOCK = 512, SPAN = 4096 }; // bounds are set for whole lines, about a SPAN at a time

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
} block;

static double raw_bound_at(const judging *j, const block *b, size_t i) {
  return b->allowed ? b->allowed[i] : j->base;
}

static bool scales_errors(const judging *j, const block *b) {
  return b->amplifications || (b->allowed && j->data->op->scales_error &&
                               !is_textbook(j->request->claim) && j->base > 0);
}

// What an element's error is divided by: usually how many times wider than the claim its bound is.
static double amplification_at(const judging *j, const block *b, size_t i) {
  if (b->amplifications) {
    return b->amplifications[i] > 1 ? MIN(b->amplifications[i], G_MAXDOUBLE) : 1;
  }
  return scales_errors(j, b) ? MAX(b->allowed[i] / j->base, 1) : 1;
}

// Whether it is a zero or subnormal of the wrong sign, or a subnormal that had to be flushed.
static bool is_forbidden(const judging *j, double got, double estimate) {
  const bool has_other_sign = j->signed_zeros && !signbit(got) != !signbit(estimate);
  if (got == 0) { // a negative result that is flushed may become +0
    return has_other_sign && estimate > -type_spacing(j->type, 0);
  }
  return ((j->data->op->flushes && !j->lenient) || has_other_sign) && fabs(got) < j->least_normal;
}

// From a kernel with no claim, an infinity counts as 2^(max_exponent + 1) if that is within the
// bound.
static double error_of_infinity(const judging *j, const element_type *type, double got,
                                double truth, double bound) {
  const double error = (type->highest - fabs(truth)) / type_spacing(type, truth) + 1;
  return j->lenient && isinf(got) && got * truth > 0 && error <= bound ? error : INFINITY;
}

static bool is_forgiven(const judging *j, const block *b, size_t i) {
  return j->marks.forgiven[j->output] && j->marks.forgiven[j->output][b->start + i];
}

// Where there is no answer, a number is wrong for that reason.
static bool is_outside(const judging *j, const block *b, size_t i) {
  return (b->got[i] < j->range.lowest || b->got[i] > j->range.highest) && !isnan(b->estimates[i]) &&
         !is_forgiven(j, b, i);
}

static finding finding_at(const judging *j, const block *b, size_t i) {
  const double amplification = amplification_at(j, b, i);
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
static bool may_miss_zero(const judging *j, double raw_bound, double got) {
  return raw_bound > j->base && isfinite(got);
}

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
    const double amplification = amplification_at(j, b, i);
    b->errors[i] = amplification > 1 ? error / amplification : error;
    if (amplification > 1 && error > result->raw_worst.ulp * result->raw_worst.amplification) {
      result->raw_worst = finding_at(j, b, i);
    }
    largest = MAX(largest, b->errors[i]);
  }
  return largest;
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
    const double bound = raw_bound_at(j, b, i) / amplification_at(j, b, i);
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

// Whether an error may break its element's own bound, or takes more than `share` of it.
VECTORISED static bool has_close_call(const block *b, double share, double margin) {
  int64_t found = 0;
#pragma omp simd reduction(| : found)
  for (size_t i = 0; i < b->count; i++) {
    const double error = b->errors[i];
    const double most = ulp_binade_is_doubtful(b->estimates[i]) ? 2 * error : error;
    found |= ((error > 0) & (most > b->allowed[i] - margin)) | (error > share * b->allowed[i]);
  }
  return found;
}

static bool needs_adjusting(const judging *j, const block *b, double largest) {
  return isinf(largest) || j->marks.forgiven[j->output] ||
         (b->allowed && (scales_errors(j, b) || has_unjudged(b))) ||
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

static void judge_block(judging *j, block *b) {
  const judgement *result = &j->result;
  const float *residuals = j->data->residual[j->output];
  double largest = ulp_screen(j->type, b->got, b->estimates,
                              residuals ? residuals + b->start : NULL, b->errors, b->count);
  if (needs_adjusting(j, b, largest)) {
    largest = adjust_errors(j, b);
  }
  count_block(j, b, largest);
  const double bound = j->base - j->margin;
  if ((isfinite(j->range.lowest) || isfinite(j->range.highest)) && has_outside(b, j->range)) {
    examine_elements(j, b, 0);
  } else if (b->allowed) {
    if (scales_errors(j, b) || largest > MIN(result->worst.ulp, result->largest.ulp) ||
        has_close_call(b, share_of_bound(&result->closest), j->margin)) {
      examine_elements(j, b, 0);
    }
  } else if (largest > result->worst.ulp || largest > bound ||
             (2 * largest > bound && has_doubtful_binade(b, bound))) {
    // Under one bound, only the largest error and any that may break it are of interest.
    examine_elements(j, b, MIN(largest, bound / 2));
  }
}

// `bounds` is NULL if the base bound serves.
static void judge_span(judging *j, size_t first, size_t count, const double *got,
                       const line_bounds *bounds) {
  block b;
  for (size_t done = 0; done < count; done += BLOCK) {
    b.start = first + done;
    b.count = MIN(BLOCK, count - done);
    b.estimates = j->data->estimate[j->output] + b.start;
    b.got = got + done;
    b.allowed = bounds ? bounds->ulps + done : NULL;
    b.amplifications = bounds && bounds->amplifications ? bounds->amplifications + done : NULL;
    judge_block(j, &b);
  }
}

static void decode_output(const judging *j, size_t output, size_t first, size_t count,
                          double *got) {
  const element_type *type = dataset_output_type(j->data, output);
  type->decode((const char *)j->outputs[output] + first * type->bytes, got, count);
}

static void judge_spans(judging *j) {
  dataset *data = j->data;
  const size_t count = dataset_output_count(data, j->output);
  line_bounds bounds = {.claim = j->request->claim, .lenient = j->lenient, .output = j->output};
  const bool varies = count && bounds_may_vary(data, &bounds);
  const size_t length = dataset_longest_line(data);
  const size_t span = MIN(count, varies ? MAX(SPAN / length, 1) * length : BLOCK);
  g_autofree double *got = g_new(double, span);
  g_autofree double *room = varies ? g_new(double, (1 + data->op->amplifies) * span) : NULL;
  bounds.ulps = room;
  bounds.amplifications = room && data->op->amplifies ? room + span : NULL;
  for (size_t first = 0; first < count; first += span) {
    const size_t piece = MIN(span, count - first);
    decode_output(j, j->output, first, piece, got);
    const bool changed = varies && element_bounds(data, bounds, first, piece, got);
    judge_span(j, first, piece, got, changed ? &bounds : NULL);
  }
}

// Each end is rounded, so that a correctly rounded result is within it. Optional parameters, such
// as a scale, may move the results anywhere.
static value_range range_of_output(const judging *j) {
  const operation *op = j->data->op;
  if (j->output || !(op->range.lowest < op->range.highest) || !j->type->digits ||
      (j->data->params.count && !op->usual_params)) {
    return (value_range){.lowest = -INFINITY, .highest = INFINITY};
  }
  return (value_range){.lowest = type_round(j->type, op->range.lowest),
                       .highest = type_round(j->type, op->range.highest)};
}

// The inputs of a run of 32-bit neighbours all lie in one bin of the statistics.
static bool is_in_one_bin(const judging *j) {
  return j->request->is_sweep && j->data->types.input->bytes > 2;
}

static void judge_output(judging *j, size_t output) {
  const operation *op = j->data->op;
  j->output = output;
  j->type = dataset_output_type(j->data, output);
  j->least_normal = type_least_normal(j->type);
  j->margin = op->exact ? filter_margin(j->type) : 0;
  j->may_flush = j->type->digits && (j->lenient || op->flushes ||
                                     (j->request->claim->flags & ULPB_FLUSHES_SUBNORMALS));
  j->signed_zeros = j->type->digits && op->signed_zeros && !j->data->params.count &&
                    !(j->request->claim->max_absolute > 0);
  j->range = range_of_output(j);
  g_autofree double *places = j->places =
      output || is_in_one_bin(j) ? NULL : statistics_places(j->data);
  const uint64_t counted_before = j->result.statistics.count;
  judge_spans(j);
  j->result.outputs[output].count = j->result.statistics.count - counted_before;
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

static void settle_findings(judging *j) {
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

judgement judge_with_marks(dataset *data, const judge_request *request, const void *const outputs[],
                           element_marks marks) {
  const ulpb_claim *claim = request->claim;
  judging j = {.data = data,
               .request = request,
               .base = base_bound(data, claim),
               .lenient = is_textbook(claim) || request->bound_is_imposed,
               .outputs = outputs,
               .marks = marks,
               .result = {.worst.ulp = request->known_ulp,
                          .raw_worst = {.ulp = request->known_raw_ulp, .amplification = 1}}};
  for (size_t output = 0; output < data->op->output_count; output++) {
    judge_output(&j, output);
  }
  error_statistics *statistics = &j.result.statistics;
  statistics_figures(statistics, data, outputs[0]);
  if (is_in_one_bin(&j)) {
    const dataset_input *input = &data->input[0];
    const double last = type_value_at(input->type, input->elements, input->count - 1);
    statistics_by_input(statistics, data->op, &statistics->largest, &last, 1);
  }
  settle_findings(&j);
  return j.result;
}
