#include "reference/operations/unary_timing.h"

#include <math.h>

static double normal(const draw *at) { return 2 * at->normal; }

// A few features far larger than the rest, as in a transformer.
static double outliers(const draw *at) { return normal(at) * (at->uniform < 0.02 ? 50 : 1); }

// Where an activation saturates or underflows.
static double tail(const draw *at) { return -between(5, 110, at->uniform); }

static double subnormal(const draw *at) {
  return type_least_normal(at->type) * between(-1, 1, at->uniform);
}

static double log_normal(const draw *at) { return exp(normal(at)); }

// Probabilities, of which a mask has made most 0.
static double mostly_zeros(const draw *at) { return at->uniform < 0.9 ? 0 : at->uniform; }

static double positive_subnormal(const draw *at) { return fabs(subnormal(at)); }

static double within_one(const draw *at) { return between(-1, 1, at->uniform); }

#define TIMED(label, function, inputs)                                                             \
  {.name = (label), .kind = (inputs), .value = (function), .is_timed = true}

const pattern TIMED_ON_REALS[] = {
    TIMED("normal", normal, INPUTS_ORDINARY),
    TIMED("outliers", outliers, INPUTS_WIDE),
    TIMED("subnormal", subnormal, INPUTS_TINY),
    TIMED("underflowing", tail, INPUTS_FAR_FROM_0),
    {0},
};

const pattern TIMED_ON_POSITIVES[] = {
    TIMED("normal", log_normal, INPUTS_ORDINARY),
    TIMED("masked", mostly_zeros, INPUTS_MASKED),
    TIMED("subnormal", positive_subnormal, INPUTS_TINY),
    {0},
};

const pattern TIMED_ON_UNIT_INTERVAL[] = {
    TIMED("normal", within_one, INPUTS_ORDINARY),
    TIMED("subnormal", subnormal, INPUTS_TINY),
    {0},
};
