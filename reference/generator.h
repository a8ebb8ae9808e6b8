// Generated inputs. A pattern gives each element of a line its value.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "reference/types.h"

// One element's place and random numbers: all that a pattern may depend on.
typedef struct {
  const element_type *type; // that the value will be rounded to
  size_t input;             // which of the operation's it is for
  size_t index, length;     // within the line
  size_t line, lines;
  size_t spot;            // a random index, the same along the line
  double a, b;            // uniform in (0, 1), the same along the line
  double uniform, normal; // this element's own
  void *context;          // the pattern's
} draw;

// A long line repeats its noise. That is harder on a sum, whose roundings then repeat too, and
// lets MPFR reuse its exponentials.
enum { NOISE_PERIOD = 16381 };

// The kinds of input. Errors are compared kind by kind, so patterns on which an honest kernel loses
// about as much go together.
#define INPUTS_ORDINARY "ordinary"
#define INPUTS_WIDE "wide"             // values far apart
#define INPUTS_FAR_FROM_0 "far from 0" // large, and close together
#define INPUTS_TINY "tiny"             // inputs or results near 0
#define INPUTS_TIES "ties"             // equal values, whose roundings all go one way
#define INPUTS_PEAKED "peaked"         // one element far above the rest
#define INPUTS_MASKED "masked"
#define INPUTS_SPECIAL "special" // NaN, infinities, the type's limits, and mixtures with them

typedef struct {
  const char *name;
  const char *kind;
  double (*value)(const draw *at);
  bool is_diagonal; // puts a special value at index `line`, so it wants as many lines as elements
  bool wears_sum;   // grows harder with length, so it is the one to try on the longest lines
  bool probes_ends; // puts what matters where loops start and stop, so it wants every length
  bool needs_long_lines; // is for paths that only a line of hundreds takes, so it wants many of
                         // those
  bool is_timed;         // an input with patterns of its own then takes its first
  bool needs_floats;     // is not worth timing on integers
  bool is_coarse; // its noise takes some 16,000 values in all, so that their truth can be kept
  void *context;  // for patterns that share their function
} pattern;

// A list ends with an entry that has no name.
size_t pattern_count(const pattern *list);
const pattern *pattern_named(const pattern *list, const char *name);

// `at` gives the type, input, line, lines and length.
void pattern_fill(const pattern *source, uint64_t seed, draw at, double *values);

// index / length, in at most NOISE_PERIOD steps.
double position_in_line(const draw *at);

static inline double between(double low, double high, double fraction) {
  return low + (high - low) * fraction;
}

// Plus or minus 2^e, with e from `low` to `high`. One uniform number gives the sign and e.
double signed_power(double low, double high, double fraction);

// The arguments after the function are the kind, and then any further fields.
#define PATTERN(function, ...) {.name = #function, .value = (function), .kind = __VA_ARGS__}
