#include "reference/judge.h"

#include <math.h>

#include "reference/ulp.h"

const double HISTOGRAM_EDGES[HISTOGRAM_BINS] = {0.5, 1, 2, 4, 8, 16, 64, 256, 4096, INFINITY};

enum { BLOCK = 512 };

typedef struct {
  dataset *data;
  const ulpb_claim *claim;
  size_t output;
  double *allowed; // per element of this output, or NULL where the claim's one number serves
  judgement result;
} trial;

typedef struct {
  size_t start, count;
  const double *estimates;
  double got[BLOCK];
  double errors[BLOCK];
} block;

void error_tally_add(error_tally *total, const error_tally *part) {
  total->count += part->count;
  total->flushed += part->flushed;
  total->sum += part->sum;
  for (size_t i = 0; i < HISTOGRAM_BINS; i++) {
    total->histogram[i] += part->histogram[i];
  }
}

static bool in_domain(const ulpb_claim *claim, const double *x, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!(x[i] >= claim->input_min && x[i] <= claim->input_max)) {
      return false;
    }
  }
  return true;
}

// An element of which nothing is claimed gets a negative bound.
static void exclude_outside_domain(const trial *t, const line *in, double *ulps, size_t count) {
  const bool whole_line = t->data->op->along_axis && !in_domain(t->claim, in->input[0], in->length);
  for (size_t i = 0; i < count; i++) {
    ulps[i] = whole_line || !in_domain(t->claim, in->input[0] + i, 1) ? -1 : ulps[i];
  }
}

static double *bounds_per_element(const trial *t) {
  dataset *data = t->data;
  const bool bounded = t->claim->flags & ULPB_BOUNDED_DOMAIN;
  if (!data->op->allow && !bounded) {
    return NULL;
  }
  const operand *output = &data->op->outputs[t->output];
  double *bounds = g_new(double, dataset_count_of(data, output));
  double *ulps = bounds;
  for (size_t start = 0; start < data->lines * data->length;) {
    const line in = dataset_line(data, start);
    const size_t count = output->per_line ? 1 : in.length;
    double *estimates[MAX_OUTPUTS];
    dataset_line_estimates(data, start, estimates);
    if (data->op->allow) {
      data->op->allow(&in, t->claim, t->output, estimates, ulps);
    }
    for (size_t i = 0; i < count; i++) { // a NaN result has no bound to speak of, yet must be NaN
      ulps[i] = data->op->allow && isfinite(ulps[i]) ? ulps[i] : t->claim->max_ulp;
    }
    if (bounded) {
      exclude_outside_domain(t, &in, ulps, count);
    }
    start += in.length;
    ulps += count;
  }
  return bounds;
}

static double bound_at(const trial *t, size_t index) {
  return t->allowed ? t->allowed[index] : t->claim->max_ulp;
}

static finding finding_at(const trial *t, const block *b, size_t i) {
  return (finding){true,      t->output,      b->start + i, b->errors[i], bound_at(t, b->start + i),
                   b->got[i], b->estimates[i]};
}

static void confirm(dataset *data, finding *element) {
  MPFR_DECL_INIT(exact, EXACT_BITS);
  dataset_exact(data, element->output, element->index, exact);
  element->exact = mpfr_get_d(exact, MPFR_RNDN);
  element->ulp = ulp_error(data->types.output, element->got, exact);
}

static double share_of_bound(const finding *element) {
  return element->found ? element->ulp / MAX(element->allowed, 0x1p-10) : -1;
}

// Clears the errors of what the claim leaves open, and returns the largest that remains.
static double apply_exemptions(trial *t, block *b) {
  const element_type *type = t->data->types.output;
  const bool must_flush = t->data->op->flushes;
  const bool may_flush = must_flush || (t->claim->flags & ULPB_FLUSHES_SUBNORMALS);
  const double least_normal = ldexp(1, type->min_exponent);
  const double least = type_spacing(type, 0);
  error_tally *tally = &t->result.tally;
  double largest = 0;
  for (size_t i = 0; i < b->count; i++) {
    const double bound = bound_at(t, b->start + i);
    if (bound < 0) {
      b->errors[i] = 0;
      tally->count--;
      tally->histogram[0]--;
    } else if (fabs(b->got[i]) < least_normal) {
      // The kernel flushes what it computed, which may be subnormal when the truth is not quite.
      const bool flushed = b->got[i] == 0 && b->errors[i] > 0.5 &&
                           fabs(b->estimates[i]) < least_normal + bound * least;
      if (may_flush && flushed) {
        b->errors[i] = 0;
        tally->flushed++;
      } else if (must_flush && b->got[i] != 0) {
        b->errors[i] = INFINITY;
      }
    }
    largest = MAX(largest, b->errors[i]);
  }
  return largest;
}

VECTORISED static void count_errors(error_tally *tally, const block *b, double largest) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < b->count; i++) {
    sum += b->errors[i];
  }
  tally->sum += sum;
  tally->count += b->count;
  uint64_t remaining = b->count;
  for (size_t bin = 0; remaining; bin++) {
    const double edge = HISTOGRAM_EDGES[bin];
    uint64_t above = 0;
    if (largest > edge) {
#pragma omp simd reduction(+ : above)
      for (size_t i = 0; i < b->count; i++) {
        above += b->errors[i] > edge;
      }
    }
    tally->histogram[bin] += remaining - above;
    remaining = above;
  }
}

static void keep_if_nearer_bound(finding *kept, const finding *element) {
  if (share_of_bound(element) > share_of_bound(kept)) {
    *kept = *element;
  }
}

static void examine_elements(trial *t, const block *b) {
  judgement *result = &t->result;
  double nearest = share_of_bound(&result->closest);
  for (size_t i = 0; i < b->count; i++) {
    const double error = b->errors[i];
    const double bound = bound_at(t, b->start + i);
    const double most = ulp_binade_is_doubtful(b->estimates[i]) ? 2 * error : error;
    const bool suspect = error > 0 && most > bound - FILTER_MARGIN;
    if (bound < 0 || !(suspect || error > result->worst.ulp || error > nearest * bound)) {
      continue;
    }
    finding element = finding_at(t, b, i);
    if (suspect && error <= bound + FILTER_MARGIN) {
      confirm(t->data, &element);
    }
    if (element.ulp > result->worst.ulp) {
      result->worst = element;
    }
    if (element.ulp > bound) {
      keep_if_nearer_bound(&result->violation, &element);
    }
    keep_if_nearer_bound(&result->closest, &element);
    nearest = share_of_bound(&result->closest);
  }
}

// Whether an element that the filter cannot clear may be in the block.
VECTORISED static bool has_doubtful_binade(const block *b, double bound) {
  int64_t found = 0;
#pragma omp simd reduction(| : found)
  for (size_t i = 0; i < b->count; i++) {
    found |= (2 * b->errors[i] > bound) & ulp_binade_is_doubtful(b->estimates[i]);
  }
  return found;
}

static void judge_block(trial *t, block *b) {
  const double bound = t->claim->max_ulp - FILTER_MARGIN;
  double largest = ulp_screen(t->data->types.output, b->got, b->estimates, b->errors, b->count);
  if (t->allowed || t->data->op->flushes || (t->claim->flags & ULPB_FLUSHES_SUBNORMALS)) {
    largest = apply_exemptions(t, b);
  }
  count_errors(&t->result.tally, b, largest);
  if (t->allowed || largest > t->result.worst.ulp || largest > bound ||
      (2 * largest > bound && has_doubtful_binade(b, bound))) {
    examine_elements(t, b);
  }
}

// An infinite error that MPFR would call small is a subnormal that had to be 0.
static void confirm_unless_unflushed(dataset *data, finding *element) {
  const bool unflushed = data->op->flushes && isinf(element->ulp) && isfinite(element->got);
  confirm(data, element);
  element->ulp = unflushed ? INFINITY : element->ulp;
}

judgement judge_outputs(dataset *data, const ulpb_claim *claim, const void *const outputs[],
                        double known_ulp) {
  trial t = {.data = data, .claim = claim, .result.worst.ulp = known_ulp};
  const element_type *type = data->types.output;
  block b;
  for (t.output = 0; t.output < data->op->output_count; t.output++) {
    const size_t count = dataset_count_of(data, &data->op->outputs[t.output]);
    t.allowed = bounds_per_element(&t);
    for (b.start = 0; b.start < count; b.start += BLOCK) {
      b.count = MIN(BLOCK, count - b.start);
      b.estimates = data->estimate[t.output] + b.start;
      type->decode((const char *)outputs[t.output] + b.start * type->bytes, b.got, b.count);
      judge_block(&t, &b);
    }
    g_free(t.allowed);
  }
  judgement *result = &t.result;

  if (result->worst.found && result->worst.ulp > 0) {
    confirm_unless_unflushed(data, &result->worst);
  }
  if (result->violation.found) {
    confirm_unless_unflushed(data, &result->violation);
    result->violation.found = result->violation.ulp > result->violation.allowed;
  }
  return *result;
}
