// Masks and sinks for attention_softmax. The first of each is the one that is timed.
#include <math.h>

#include "reference/operations/attention.h"

// What models mask with: one of these for each line.
static double mask_value(const draw *at) {
  const double lowest = at->type->lowest;
  const double VALUES[] = {-INFINITY, lowest, -1e4, MAX(-1e9, lowest)};
  return VALUES[(size_t)(4 * at->b)];
}

// Up to the last quarter.
static double padding(const draw *at) {
  return at->index + at->spot / 4 < at->length ? 0 : at->type->lowest;
}

static double right_padding(const draw *at) { return at->index <= at->spot ? 0 : mask_value(at); }
static double left_padding(const draw *at) { return at->index < at->spot ? mask_value(at) : 0; }
static double scattered(const draw *at) {
  return at->index == at->spot || at->uniform > at->a ? 0 : mask_value(at);
}
static double whole_lines(const draw *at) { return at->a < 0.5 ? mask_value(at) : 0; }

// Half -inf, and half a finite mask, which then decides the result since nothing is above it.
static double two_masks(const draw *at) { return at->uniform < 0.5 ? -INFINITY : mask_value(at); }

static double zeros(const draw *at) { return 0 * at->uniform; }
static double bias(const draw *at) { return 3 * at->normal; }
static double masked_bias(const draw *at) { return scattered(at) + bias(at); }
static double alibi(const draw *at) {
  return MAX(-exp2(-8 * at->a) * (double)(at->length - 1 - at->index), at->type->lowest);
}
static double large_bias(const draw *at) { return signed_power(4, 14, at->a) + bias(at); }
static double one_special(const draw *at) {
  return at->index == at->spot && at->a < 0.3 ? NAN : bias(at);
}

const pattern MASK_PATTERNS[] = {PATTERN(padding, INPUTS_MASKED),
                                 PATTERN(right_padding, INPUTS_MASKED),
                                 PATTERN(left_padding, INPUTS_MASKED),
                                 PATTERN(scattered, INPUTS_MASKED),
                                 PATTERN(whole_lines, INPUTS_MASKED),
                                 PATTERN(two_masks, INPUTS_MASKED),
                                 PATTERN(zeros, INPUTS_ORDINARY),
                                 PATTERN(bias, INPUTS_ORDINARY),
                                 PATTERN(masked_bias, INPUTS_MASKED),
                                 PATTERN(alibi, INPUTS_WIDE),
                                 PATTERN(large_bias, INPUTS_FAR_FROM_0),
                                 PATTERN(one_special, INPUTS_SPECIAL),
                                 {0}};

static double learned(const draw *at) { return 1 + 2 * at->normal; }

// Beside the largest of a long line, and then past where e^sink overflows.
static double rival(const draw *at) { return between(4, 20, at->uniform); }
static double dominant(const draw *at) { return between(20, 200, at->uniform); }
static double negligible(const draw *at) { return at->a < 0.5 ? mask_value(at) : -dominant(at); }

static double any_sink(const draw *at) {
  const double VALUES[] = {0,           -INFINITY,    NAN,           at->type->highest,
                           learned(at), dominant(at), negligible(at)};
  return VALUES[(size_t)(fmod(at->a * 1e4, 1) * G_N_ELEMENTS(VALUES))];
}

// Their number and the masks' have no common factor, so seeds bring every pair.
const pattern SINK_PATTERNS[] = {
    PATTERN(learned, INPUTS_ORDINARY), PATTERN(rival, INPUTS_ORDINARY),
    PATTERN(dominant, INPUTS_PEAKED),  PATTERN(negligible, INPUTS_MASKED),
    PATTERN(any_sink, INPUTS_SPECIAL), {0}};
