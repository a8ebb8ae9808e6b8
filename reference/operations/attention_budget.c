// What attention_softmax may lose: a claim or softmax's textbook budget, on top of the effect of
// each w's slip, which is how far rounding may move it. docs/budgets.md derives them.
#include <float.h>
#include <math.h>

#include "reference/exponentials.h"
#include "reference/operations/attention.h"
#include "reference/sums.h"
#include "reference/vectorised.h"

#define CAP_ULP 4.0        // of a capped score, under a claim
#define SMALL_SLIP 0x1p-7  // up to which the effect is nearly linear
#define WIDEST_GAP 200.0   // past which a term is 0 in any type
#define SUM_TOLERANCE 0.05 // of a line's results, where slips leave them nearly free

typedef struct {
  const attention_row *row;
  const line_bounds *bounds;
  size_t count;      // the kept elements and the sink
  const double *y;   // true
  const double *got; // NaN for the sink
  double *slips;
  double *errors; // absolute
} budget;

// Half an ULP where w is rounded at all.
VECTORISED static void claimed_slips(attention_row row, element_type f32, double *slips) {
  for (size_t i = 0; i < row.steps.kept; i++) {
    const double mask = row.mask[i];
    const double_double w = exact_addition(row.scores[i], mask);
    const double of_cap = CAP_ULP * type_spacing(&f32, row.scores[i]);
    const bool is_capped = row.steps.softcap > 0;
    const bool is_exact = is_capped ? mask == 0 : (w.low == 0) & ((float)w.high == w.high);
    slips[i] = (is_capped ? of_cap : 0) +
               (is_exact ? 0 : type_spacing(&f32, fabs(w.high) + (is_capped ? of_cap : 0)) / 2);
  }
  slips[row.steps.kept] = 0;
}

// The score, the mask and their sum may each be rounded, and again in a product with log2(e). A
// tanh may be 1 - 2 / (e^2v + 1), whose error is absolute.
VECTORISED static void textbook_slips(attention_row row, double *slips) {
  const double score_loss = 3 + (row.steps.softcap > 0 ? FUNCTION_LOSS + 2 : 0);
  for (size_t i = 0; i < row.steps.kept; i++) {
    const double w = row.scores[i] + row.mask[i];
    slips[i] = U * (score_loss * fabs(row.scores[i]) + 2 * fabs(w) + 4 * row.steps.softcap);
  }
  slips[row.steps.kept] = 2 * U * fabs(row.steps.sink);
}

// Clears the slips of terms that are 0 however they slip, and returns the largest of the rest.
VECTORISED static double keep_slips_that_count(budget b) {
  const double *logits = b.row->logits;
  for (size_t i = 0; i < b.count; i++) {
    b.slips[i] = logits[i] > -INFINITY ? b.slips[i] : 0;
    b.errors[i] = logits[i] - b.slips[i];
  }
  const double floor = line_maximum(b.errors, b.count) - WIDEST_GAP;
  for (size_t i = 0; i < b.count; i++) {
    b.slips[i] = logits[i] + b.slips[i] >= floor ? b.slips[i] : 0;
  }
  return line_maximum(b.slips, b.count);
}

// To first order, y[i] moves by y[i] times the sum over j != i of y[j] (slip[i] + slip[j]). The
// factor 1 + 6 largest covers the higher orders.
VECTORISED static void effects_of_small_slips(budget b, double largest) {
  double mean = 0;
#pragma omp simd reduction(+ : mean)
  for (size_t i = 0; i < b.count; i++) {
    mean += b.y[i] * b.slips[i];
  }
  for (size_t i = 0; i < b.count; i++) {
    b.errors[i] = b.y[i] * (1 + 6 * largest) * MAX(mean + b.slips[i] * (1 - 2 * b.y[i]), 0);
  }
}

// Each term moved one way, over the sum of all moved the other way.
static void extreme_results(const budget *b, double direction, double *results) {
  for (size_t i = 0; i < b->count; i++) {
    results[i] = b->row->logits[i] - direction * b->slips[i];
  }
  const line moved = softmax_line(results, b->count, b->row->softmax.types);
  const double log_sum = estimate_log_sum(&moved);
  for (size_t i = 0; i < b->count; i++) {
    results[i] = MIN(b->row->logits[i] + direction * b->slips[i] - log_sum, 0);
  }
  estimate_exponentials(results, 0, results, b->count);
}

static bool may_flush(const budget *b) {
  return b->bounds->lenient || (b->bounds->claim->flags & ULPB_FLUSHES_SUBNORMALS);
}

// However w is rounded, the results and the sink's share add up to 1.
static bool adds_up(const budget *b, double least_of_sink, double most_of_sink) {
  const element_type *output = b->row->softmax.types.output;
  const double total = estimate_sum(b->got, b->count - 1);
  const double tolerance = SUM_TOLERANCE + 2 * type_roundoff(output) * b->bounds->claim->max_ulp +
                           (double)b->count * (2 * U + type_least_normal(output));
  return total + most_of_sink >= 1 - tolerance && total + least_of_sink <= 1 + tolerance;
}

static void effects_of_large_slips(const budget *b) {
  g_autofree double *least = g_new(double, 2 * b->count);
  double *most = least + b->count;
  extreme_results(b, -1, least);
  extreme_results(b, 1, most);
  const bool is_softmax = adds_up(b, least[b->count - 1], most[b->count - 1]);
  const double flushed = may_flush(b) ? type_least_normal(b->row->softmax.types.output) : 0;
  for (size_t i = 0; i < b->count; i++) {
    const double lowest = b->got[i] == 0 && least[i] < flushed ? 0 : least[i];
    const double effect = b->got[i] > b->y[i] ? most[i] - b->y[i] : b->y[i] - lowest;
    b->errors[i] = is_softmax ? MAX(effect, 0) : 0;
  }
}

VECTORISED static void add_ulp(budget b, element_type output, double ulp) {
  for (size_t i = 0; i < b.count; i++) {
    b.errors[i] += ulp * type_spacing(&output, b.y[i] + b.errors[i]);
  }
}

// A narrow output may hold the terms before they are divided, which rounds twice unless all are 1
// or 0.
static double narrow_output_ulp(const budget *b) {
  for (size_t i = 0; i < b->count; i++) {
    if (b->row->logits[i] != 0 && b->row->logits[i] > -INFINITY) {
      return 1;
    }
  }
  return 0.5;
}

static void fill_effects(const budget *b) {
  const double largest = keep_slips_that_count(*b);
  if (largest <= SMALL_SLIP) {
    effects_of_small_slips(*b, largest);
  } else {
    effects_of_large_slips(b);
  }
}

// An error is reported over one ULP and the effect, so a kernel's own error still shows.
VECTORISED static void store_amplifications(budget b, element_type output, double effects_per_ulp) {
  double *amplifications = b.bounds->amplifications;
#pragma omp simd
  for (size_t i = 0; i < b.count - 1; i++) {
    const double unit = type_spacing(&output, b.y[i] + b.errors[i]) + effects_per_ulp * b.errors[i];
    amplifications[i] = unit / type_spacing(&output, b.y[i]);
  }
}

static void fill_errors(const budget *b) {
  const line *softmax = &b->row->softmax;
  const double max_ulp = b->bounds->claim->max_ulp;
  claimed_slips(*b->row, *working_type(softmax), b->slips);
  fill_effects(b);
  if (b->bounds->amplifications) {
    store_amplifications(*b, *softmax->types.output, max_ulp > 0 ? MAX(1 / max_ulp, 1) : 1);
  }
  if (!is_textbook(b->bounds->claim)) {
    add_ulp(*b, *softmax->types.output, max_ulp);
    return;
  }
  textbook_slips(*b->row, b->slips);
  fill_effects(b);
  if (softmax->types.output != working_type(softmax)) {
    add_ulp(*b, *softmax->types.output, narrow_output_ulp(b));
  }
  add_textbook_errors(softmax, b->y, b->got, b->errors);
}

// A masked element keeps the base bound, and so must be 0.
VECTORISED static void store_ulp(budget b, element_type output) {
  double *ulps = b.bounds->ulps;
  const double base = ulps[0];
#pragma omp simd
  for (size_t i = 0; i < b.count - 1; i++) {
    ulps[i] = b.y[i] == 0 ? base : b.errors[i] / type_spacing(&output, b.y[i]);
  }
}

static void allow_finite_row(const line *in, const line_bounds *bounds, const attention_row *row) {
  const size_t kept = row->steps.kept;
  const size_t count = kept + 1;
  g_autofree double *y = g_new(double, 4 * count);
  double *got = y + count;
  if (row->steps.sink > -INFINITY) {
    normalise_line(&row->softmax, y);
  } else {
    memcpy(y, bounds->estimates[0], kept * sizeof *y);
    y[kept] = 0;
  }
  memcpy(got, in->got, kept * sizeof *got);
  got[kept] = NAN;
  const budget b = {.row = row,
                    .bounds = bounds,
                    .count = count,
                    .y = y,
                    .got = got,
                    .slips = y + 2 * count,
                    .errors = y + 3 * count};
  fill_errors(&b);
  store_ulp(b, *in->types.output);
}

// Kernels that skip what is dropped, or a wholly masked row, give 0 where others give NaN.
static void allow_nan_row(const line *in, const line_bounds *bounds, const attention_row *row) {
  const size_t kept = row->steps.kept;
  const bool is_masked = line_maximum(row->logits, kept) == -INFINITY;
  for (size_t i = 0; i < in->length; i++) {
    const bool is_other_choice = i < kept ? is_masked && in->got[i] == 0 : isnan(in->got[i]);
    bounds->ulps[i] = is_other_choice ? -1 : bounds->ulps[i];
  }
}

// A score that is rounded on its own may overflow, though its w does not.
VECTORISED static bool has_overflowing_score(attention_row row) {
  int64_t found = 0;
#pragma omp simd reduction(| : found)
  for (size_t i = 0; i < row.steps.kept; i++) {
    found |= (fabs(row.scores[i]) > FLT_MAX) & (fabs(row.scores[i]) < INFINITY);
  }
  return found;
}

bool attention_overflows(const attention_row *row, bool textbook) {
  return (fabs(row->peak) > FLT_MAX && row->peak > -INFINITY) ||
         (textbook && row->steps.mask && has_overflowing_score(*row));
}

bool attention_allow(const line *in, const line_bounds *bounds) {
  g_auto(attention_row) row = attention_row_of(in, attention_steps_of(in));
  if (isnan(row.peak)) {
    allow_nan_row(in, bounds, &row);
  } else if (attention_overflows(&row, is_textbook(bounds->claim))) {
    for (size_t i = 0; i < in->length; i++) {
      bounds->ulps[i] = is_textbook(bounds->claim) && row.peak < INFINITY ? LOST : -1;
    }
  } else if (isfinite(row.peak)) {
    allow_finite_row(in, bounds, &row);
  }
  return true;
}
