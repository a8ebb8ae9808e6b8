#include "harness/verify/remedy_domain.h"

#include <math.h>

enum { PROBE_VALUES = 512, SURVEY_VALUES = 1 << 14, BISECTIONS = 32, EDGE_DIGITS = 4 };
enum { CORNER_ROWS = 8, CORNER_LENGTH = 67 };

// A kernel that is wrong on one of these, on both sides of 0, is simply wrong.
#define LEAST_ORDINARY 0.125
#define MOST_ORDINARY 1.0

// A domain on one side of 0 must reach this far.
#define FAR 16.0

double round_decimal(double value, int digits, double toward) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_snprintf(text, sizeof text, "%.*e", digits - 1, value);
  const double nearest = g_ascii_strtod(text, NULL);
  if (toward > value ? nearest >= value : nearest <= value) {
    return CLAMP(nearest, -DBL_MAX, DBL_MAX) + 0.0; // and not -0
  }
  const double unit = pow(10, floor(log10(fabs(value))) - digits + 1);
  g_snprintf(text, sizeof text, "%.*e", digits - 1, value + copysign(unit / 2, toward - value));
  return g_ascii_strtod(text, NULL);
}

static const element_type *input_type(const inquiry *q) { return q->failed->failing.types.input; }

bool can_probe(const inquiry *q) {
  const operation *op = q->failed->op;
  return !q->settings->inputs_are_given && !op->along_axis && op->input_count == 1 &&
         input_type(q)->digits;
}

// Inputs are ranked by their signed logarithm: 0 is at 0, and the least subnormal at 1.
static double rank_of(const element_type *type, double x) {
  const double size = MIN(log2(fabs(x)), type->max_exponent + 1);
  return x == 0 ? 0 : copysign(size - (type->min_exponent - type->digits), x);
}

static double value_at(const element_type *type, double rank) {
  return type_round(type, copysign(exp2(fabs(rank) + (type->min_exponent - type->digits)), rank));
}

// Takes the values.
static trial_case with_values(const inquiry *q, GArray *values, shape extents) {
  const struct problem *like = &q->failed->failing;
  return (trial_case){.kernel = q->failed->kernel,
                      .problem = {.op = like->op,
                                  .types = like->types,
                                  .params = like->params,
                                  .extents = extents,
                                  .axis = shape_last_axis(&extents),
                                  .values = {values}}};
}

static trial_case spread_between(const inquiry *q, double from, double to, size_t count) {
  GArray *values = g_array_sized_new(FALSE, FALSE, sizeof(double), count);
  for (size_t i = 0; i < count; i++) {
    const double rank = between(from, to, (double)i / (double)(count - 1));
    g_array_append_vals(values, &(double){value_at(input_type(q), rank)}, 1);
  }
  return with_values(q, values, (shape){2, {1, count}});
}

// The last value of the type that is within an end of a domain; 0 for an infinite end.
static double last_within(const element_type *type, double end) {
  const double last = type_round(type, isinf(end) ? 0 : CLAMP(end, type->lowest, type->highest));
  return fabs(last) > fabs(end) ? last - copysign(type_spacing(type, last), last) : last;
}

bool corners_of(const inquiry *q, const ulpb_claim *claim, trial_case *corners) {
  if (q->settings->inputs_are_given || can_probe(q) || q->failed->op->condition ||
      !(claim->flags & ULPB_BOUNDED_DOMAIN)) {
    return false;
  }
  const double low = last_within(input_type(q), claim->input_min);
  const double high = last_within(input_type(q), claim->input_max);
  // Rows near each end, with each end first or last. Equal values would hide each other's errors.
  GArray *values = g_array_new(FALSE, FALSE, sizeof(double));
  for (unsigned row = 0; row < CORNER_ROWS; row++) {
    for (size_t i = 0; i < CORNER_LENGTH; i++) {
      const bool is_odd_one = i == (row & 4 ? 0 : CORNER_LENGTH - 1);
      const double end = row & (is_odd_one ? 2 : 1) ? high : low;
      g_array_append_vals(values, &(double){end * (1 - (double)(i % 3) / 128)}, 1);
    }
  }
  *corners = with_values(q, values, (shape){2, {CORNER_ROWS, CORNER_LENGTH}});
  return true;
}

trial_case survey_of(const inquiry *q) {
  const double end = rank_of(input_type(q), INFINITY);
  trial_case survey = spread_between(q, -end, end, SURVEY_VALUES);
  g_array_index(survey.problem.values[0], double, SURVEY_VALUES / 2) = NAN;
  return survey;
}

// Between two ranks.
static symptom probe(inquiry *q, const ulpb_claim *claim, double from, double to) {
  trial_case spread = spread_between(q, from, to, PROBE_VALUES);
  const symptom seen = try_claim(q, &spread, claim);
  problem_clear(&spread.problem);
  return seen;
}

static bool fails_between(inquiry *q, const ulpb_claim *claim, double from, double to) {
  const symptom seen = probe(q, claim, from, to);
  return shows_fault(&seen);
}

static bool fails_on_ordinary(inquiry *q, const ulpb_claim *claim, double sign) {
  return fails_between(q, claim, rank_of(input_type(q), sign * LEAST_ORDINARY),
                       rank_of(input_type(q), sign * MOST_ORDINARY));
}

static bool is_defined_at(const inquiry *q, double x) {
  const double rank = rank_of(input_type(q), x);
  trial_case only = spread_between(q, rank, rank, 2);
  g_autoptr(dataset) data = problem_inputs(&only.problem);
  problem_clear(&only.problem);
  dataset_estimate(data);
  return !isnan(data->estimate[0][0]);
}

// The failure nearest to the anchor, on the way from there to a known one.
static symptom nearest_failure(inquiry *q, const ulpb_claim *claim, double anchor, symptom known) {
  double good = rank_of(input_type(q), anchor);
  double bad = rank_of(input_type(q), known.inputs.lowest);
  for (int step = 0; step < BISECTIONS; step++) {
    const double middle = (good + bad) / 2;
    const symptom seen = probe(q, claim, good, middle);
    if (!seen.culprit.found) {
      good = middle;
      continue;
    }
    known = seen;
    const double found = rank_of(input_type(q), seen.inputs.lowest);
    bad = CLAMP(found, MIN(good, middle), MAX(good, middle));
  }
  return known;
}

static bool is_tiny(const element_type *type, double value) {
  return fabs(value) <= 2 * type_least_normal(type);
}

// Whether the kernel goes on failing beyond `first`, or the numbers end there. A lone wrong input,
// or a wrong sign of 0, is no edge of a domain.
static bool is_edge(inquiry *q, const ulpb_claim *claim, double anchor, const symptom *first) {
  const element_type *type = input_type(q);
  const double x = first->inputs.lowest;
  const double y = first->culprit.exact;
  if (fabs(x) < LEAST_ORDINARY) {
    return !is_defined_at(q, -anchor) || fails_on_ordinary(q, claim, copysign(1, -anchor));
  }
  const double rank = rank_of(type, x);
  const double outward = copysign(1, x);
  return !(MAX(fabs(x), fabs(y)) < type->highest / 256) || is_tiny(type, y / 256) ||
         fails_between(q, claim, rank + outward / 32, rank + outward) ||
         fails_between(q, claim, rank + outward, rank_of(type, outward * type->highest));
}

static void set_end(ulpb_claim *claim, bool upper, double end) {
  claim_give_domain(claim);
  *(upper ? &claim->input_max : &claim->input_min) = end;
}

// Just past every finite number of that sign.
static double end_of_finite(const element_type *type, double sign) {
  return copysign(MIN(round_decimal(type->highest, EDGE_DIGITS, INFINITY), DBL_MAX), sign);
}

static bool is_of_use(const element_type *type, const ulpb_claim *claim) {
  const double low = claim->input_min;
  const double high = claim->input_max;
  return (low <= -MOST_ORDINARY && high >= MOST_ORDINARY) ||
         ((low < 0 || is_tiny(type, low)) && high >= FAR) ||
         ((high > 0 || is_tiny(type, high)) && low <= -FAR);
}

// Goes out from ordinary inputs that pass under `probed`, toward the failure. Returns the new end.
static double end_by_probing(inquiry *q, const symptom *seen, const ulpb_claim *probed,
                             ulpb_claim *claim) {
  const element_type *type = input_type(q);
  double sign = copysign(1, seen->inputs.lowest);
  if (!is_defined_at(q, sign * LEAST_ORDINARY) || fails_on_ordinary(q, probed, sign)) {
    sign = -sign;
    if (!is_defined_at(q, sign * LEAST_ORDINARY) || fails_on_ordinary(q, probed, sign)) {
      return NAN;
    }
  }
  const double anchor = sign * MOST_ORDINARY / 2;
  const symptom first = nearest_failure(q, probed, anchor, *seen);
  const double x = first.inputs.lowest;
  const double inside = x + copysign(type_spacing(type, x), anchor - x);
  const double end = isinf(x) ? end_of_finite(type, x) : round_decimal(inside, EDGE_DIGITS, anchor);
  set_end(claim, x > anchor, end);
  return is_edge(q, probed, anchor, &first) && is_of_use(type, claim) ? end : NAN;
}

// With no other excuse if that leaves a wide domain, since one claim is simpler than two.
static bool narrow_by_probing(inquiry *q, const symptom *seen, const ulpb_claim *lenient,
                              ulpb_claim *claim) {
  const ulpb_claim before = *claim;
  const double end = end_by_probing(q, seen, &q->settings->claim, claim);
  const double rank = rank_of(input_type(q), seen->inputs.lowest);
  if (fabs(end) >= FAR || is_tiny(input_type(q), end) || !fails_between(q, lenient, rank, rank)) {
    return !isnan(end);
  }
  *claim = before;
  return !isnan(end_by_probing(q, seen, lenient, claim));
}

// Where other inputs bear on the result, there is no one edge to find. Below the last of these
// limits, a domain would leave out ordinary rows.
static bool narrow_by_steps(const inquiry *q, const symptom *seen, ulpb_claim *claim) {
  static const double LIMITS[] = {1e300, 1e38, 1e30, 1e18, 1e9, 1e6, 1e4, 1000, 100, 80, 64};
  const bool upper = seen->inputs.highest >= -seen->inputs.lowest;
  const double extreme = upper ? seen->inputs.highest : seen->inputs.lowest;
  if (isinf(extreme)) {
    set_end(claim, upper, end_of_finite(input_type(q), extreme));
    return true;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(LIMITS); i++) {
    if (LIMITS[i] < fabs(extreme)) {
      set_end(claim, upper, copysign(LIMITS[i], extreme));
      return true;
    }
  }
  return false;
}

bool narrow_domain(inquiry *q, const symptom *seen, const ulpb_claim *lenient, ulpb_claim *claim) {
  if (!seen->culprit.found || !input_type(q)->digits || seen->inputs.has_nan ||
      seen->inputs.lowest > seen->inputs.highest) { // a causal row may keep no input
    return false;
  }
  return can_probe(q) ? narrow_by_probing(q, seen, lenient, claim)
                      : narrow_by_steps(q, seen, claim);
}
