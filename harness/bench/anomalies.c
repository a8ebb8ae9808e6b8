#include "harness/bench/anomalies.h"

#include <math.h>

#include "harness/attempts/evidence.h"
#include "reports/kinds.h"
#include "reports/results.h"

// Shorter rows pay visibly, and fairly, for a tail or for one more vector.
enum { LEAST_LENGTH = 120, NEIGHBOURHOOD = 8 };
#define NOTEWORTHY_RATIO 1.8

static bool agree_on(const json_t *a, const json_t *b, const char *key) {
  return has_text(a, key, text_at(b, key));
}

static bool is_same_kernel(const json_t *a, const json_t *b) {
  return agree_on(a, b, "backend") && agree_on(a, b, "variant") && !json_object_get(a, "axis") &&
         !json_object_get(b, "axis");
}

// The last extent, if the two shapes differ only a little, and only there; else 0.
static size_t neighbouring_length(const json_t *result, const json_t *other) {
  shape own;
  shape theirs;
  if (shape_parse(text_at(result, "shape"), &own) ||
      shape_parse(text_at(other, "shape"), &theirs) || !own.rank || own.rank != theirs.rank) {
    return 0;
  }
  const size_t length = theirs.extent[own.rank - 1];
  const bool near = length >= LEAST_LENGTH &&
                    labs((long)length - (long)own.extent[own.rank - 1]) <= NEIGHBOURHOOD;
  theirs.extent[own.rank - 1] = own.extent[own.rank - 1];
  return near && shape_equal(&own, &theirs) ? length : 0;
}

static void note_against_others(json_t *result, const json_t *results) {
  double cliff = NOTEWORTHY_RATIO;
  size_t cliff_length = 0;
  for (size_t i = 0; i < json_array_size(results); i++) {
    const json_t *other = json_array_get(results, i);
    const double ratio = cost_of(result) / cost_of(other);
    if (!(ratio > NOTEWORTHY_RATIO) || !is_same_kernel(result, other) ||
        !has_text(other, "input", "normal")) {
      continue;
    }
    if (agree_on(result, other, "shape")) {
      add_note(result, "is %.1f times slower on %s inputs than on normal ones", ratio,
               text_at(result, "input"));
    } else if (agree_on(result, other, "input") && ratio > cliff &&
               neighbouring_length(result, other)) {
      cliff = ratio;
      cliff_length = neighbouring_length(result, other);
    }
  }
  if (cliff_length) {
    add_note(result, "has a cliff: %.1f times slower per element at %s than at length %zu", cliff,
             text_at(result, "shape"), cliff_length);
  }
}

void note_anomalies(json_t *results) {
  for (size_t i = 0; i < json_array_size(results); i++) {
    note_against_others(json_array_get(results, i), results);
  }
}
