// Rows and weights for the norms.
#include <math.h>

#include "reference/operations/norms.h"

static double top_octave(const draw *at) { return at->type->max_exponent; }

static double normal(const draw *at) { return at->normal; }

// The mean is 4 to 2^digits deviations from 0, where E[x^2] - mean^2 loses some digits or all.
static double shifted(const draw *at) {
  return exp2(between(-8, 2, at->b)) * (signed_power(2, at->type->digits, at->a) + at->normal);
}

static double counting(const draw *at) {
  return round(exp2(between(4, at->type->digits - 2, at->a))) + (double)(at->index % 4);
}

// One element is the next number after all the others.
static double nearly_flat(const draw *at) {
  const double level = type_round(at->type, signed_power(-10, 14, at->a));
  return level + (at->index == at->spot ? type_spacing(at->type, level) : 0);
}

static double any_scale(const draw *at) {
  return exp2(between(at->type->min_exponent, top_octave(at) - 3, at->a)) * at->normal;
}

// Their squares, or the sum of those, overflow the type.
static double huge(const draw *at) {
  return exp2(top_octave(at) * between(0.45, 0.8, at->a)) * at->normal;
}

static double huge_and_shifted(const draw *at) {
  return exp2(top_octave(at) - 8 * at->a) * (1 + at->uniform * exp2(-at->type->digits * at->b)) *
         0.9;
}

// Their squares underflow.
static double tiny(const draw *at) {
  return exp2(at->type->min_exponent * between(0.45, 0.8, at->a)) * at->normal;
}

static double near_epsilon(const draw *at) { return exp2(between(-22, 0, at->a)) * at->normal; }

static double opposites(const draw *at) {
  return (at->index % 2 ? -1 : 1) * exp2(between(-8, top_octave(at), at->a));
}

// As a transformer's massive activations.
static double outlier(const draw *at) {
  return at->index == at->spot ? signed_power(4, 15, at->a) : at->normal;
}

static double lone_value(const draw *at) {
  return at->index == at->spot ? signed_power(-12, 12, at->a) : 0;
}

// A kernel that shifts by its first element must not trust that to be near the mean.
static double first_apart(const draw *at) {
  return at->index ? at->normal + signed_power(0, 12, at->b) : signed_power(0, 15, at->a);
}

// Each square after the first is about half an ULP of it: a running sum errs the same way each
// time.
static double plateau(const draw *at) {
  return at->index ? (at->index % 2 ? -1 : 1) * exp2(between(-13, -11.5, at->a)) : 1;
}

static double zero_lines(const draw *at) { return at->line % 2 ? at->normal : 0; }

static const pattern *logit_ends;

// The logits' probe, with what counts in a softmax made to count in a sum of squares.
static double ends(const draw *at) {
  const double logit = logit_ends->value(at);
  if (at->line % END_PROBES == 0) {
    return exp(logit);
  }
  return logit > 100 ? 3e4 : logit;
}

// Each line takes one of the other patterns: none may disturb its neighbour.
static double mixed(const draw *at);

static const pattern OWN_PATTERNS[] = {
    PATTERN(normal, INPUTS_ORDINARY, .wears_sum = true),
    PATTERN(shifted, INPUTS_FAR_FROM_0, .wears_sum = true),
    PATTERN(near_epsilon, INPUTS_ORDINARY),
    PATTERN(outlier, INPUTS_PEAKED),
    PATTERN(counting, INPUTS_FAR_FROM_0),
    PATTERN(nearly_flat, INPUTS_TIES),
    PATTERN(any_scale, INPUTS_WIDE),
    PATTERN(huge, INPUTS_WIDE),
    PATTERN(huge_and_shifted, INPUTS_WIDE),
    PATTERN(tiny, INPUTS_TINY),
    PATTERN(opposites, INPUTS_WIDE),
    PATTERN(lone_value, INPUTS_PEAKED),
    PATTERN(first_apart, INPUTS_PEAKED, .wears_sum = true),
    PATTERN(plateau, INPUTS_TIES, .wears_sum = true),
    PATTERN(zero_lines, INPUTS_MASKED),
    PATTERN(ends, INPUTS_SPECIAL, .probes_ends = true),
};

static const char *const FROM_LOGITS[] = {"flat",     "rising",       "two_levels", "lines_apart",
                                          "any_size", "extreme",      "subnormal",  "each_peak",
                                          "each_nan", "each_infinity"};

enum { UNMIXED = G_N_ELEMENTS(OWN_PATTERNS) + G_N_ELEMENTS(FROM_LOGITS) };

pattern NORM_PATTERNS[UNMIXED + 2] = {[UNMIXED] = PATTERN(mixed, INPUTS_SPECIAL)};

static double mixed(const draw *at) {
  return NORM_PATTERNS[(size_t)(fmod(at->a * 1e4, 1) * UNMIXED)].value(at);
}

__attribute__((constructor)) static void list_patterns(void) {
  memcpy(NORM_PATTERNS, OWN_PATTERNS, sizeof OWN_PATTERNS);
  for (size_t i = 0; i < G_N_ELEMENTS(FROM_LOGITS); i++) {
    NORM_PATTERNS[G_N_ELEMENTS(OWN_PATTERNS) + i] = *pattern_named(LOGIT_PATTERNS, FROM_LOGITS[i]);
  }
  logit_ends = pattern_named(LOGIT_PATTERNS, "ends");
}

static double offset(const draw *at) { return 100 + at->normal; }
static double outliers(const draw *at) { return at->index == at->spot ? 3000 : at->normal; }
static double subnormal(const draw *at) { return type_least_normal(at->type) / 8 * at->normal; }

const pattern NORM_TIMING_PATTERNS[] = {
    PATTERN(normal, INPUTS_ORDINARY, .is_timed = true),
    {.name = "shifted", .kind = INPUTS_FAR_FROM_0, .value = offset, .is_timed = true},
    PATTERN(outliers, INPUTS_PEAKED, .is_timed = true),
    PATTERN(subnormal, INPUTS_TINY, .is_timed = true),
    {0}};

static double near_one(const draw *at) { return 1 + 0.2 * at->normal; }
static double near_zero(const draw *at) { return 0.1 * at->normal; }
static double ones(const draw *at) { return 1 + 0 * at->uniform; }
static double zeros(const draw *at) { return 0 * at->uniform; }
static double wide(const draw *at) { return signed_power(-10, 10, at->uniform); }

static double any_size(const draw *at) {
  return signed_power(at->type->min_exponent - at->type->digits, top_octave(at), at->uniform);
}

static double special(const draw *at) {
  if (at->index == at->spot) {
    return at->a < 0.5 ? NAN : at->type->highest;
  }
  return at->uniform < 0.3 ? 0 : at->normal;
}

// The two lists' lengths have no common factor, so seeds bring every pair.
const pattern GAMMA_PATTERNS[] = {
    PATTERN(near_one, INPUTS_ORDINARY), PATTERN(ones, INPUTS_ORDINARY),
    PATTERN(normal, INPUTS_ORDINARY),   PATTERN(near_zero, INPUTS_ORDINARY),
    PATTERN(wide, INPUTS_WIDE),         PATTERN(any_size, INPUTS_WIDE),
    PATTERN(special, INPUTS_SPECIAL),   {0}};

const pattern BETA_PATTERNS[] = {PATTERN(near_zero, INPUTS_ORDINARY),
                                 PATTERN(zeros, INPUTS_ORDINARY),
                                 PATTERN(normal, INPUTS_ORDINARY),
                                 PATTERN(wide, INPUTS_WIDE),
                                 PATTERN(any_size, INPUTS_WIDE),
                                 PATTERN(special, INPUTS_SPECIAL),
                                 {0}};
