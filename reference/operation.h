// All that the harness knows of an operation. Generic code handles axes, strides and types, so an
// operation sees one line of doubles: the elements along the axis, or any run of them if it is
// elementwise.
#pragma once

#include <mpfr.h>
#include <stdbool.h>

#include <ulpbench/backend.h>

#include "reference/patterns.h"
#include "reference/types.h"

enum { MAX_INPUTS = 3, MAX_OUTPUTS = 2, EXACT_BITS = 128 };

typedef struct {
  const char *name;
  bool per_line; // has extent 1 on the axis, where the others have the first input's shape
} operand;

typedef struct {
  size_t length; // at least 1
  const double *input[MAX_INPUTS];
  type_pair types;
} line;

// What `exact` keeps between calls on one line.
typedef struct {
  bool filled;
  double peak;
  mpfr_t total;
} line_memo;

typedef struct {
  const char *name;
  bool along_axis;
  bool flushes; // a result below the least normal number must be 0
  size_t input_count, output_count;
  operand inputs[MAX_INPUTS];
  operand outputs[MAX_OUTPUTS];
  const pattern *patterns;

  // Gives inputs after the first, which are per line, where the user does not. `liberty` in [0, 1)
  // picks among the valid values; 0 is the usual one.
  double (*derive)(const double *first, size_t length, size_t input, double liberty);

  // The filter: each output within 2^-44 of itself. A result that is not exactly 0 or infinite is
  // kept finite and non-zero, and one that lies just below 1 stays below it.
  void (*estimate)(const line *in, double *const output[]);

  // The authority, good to about EXACT_BITS, and rounded so as to stay in the true value's binade.
  void (*exact)(mpfr_t result, const line *in, size_t output, size_t index, line_memo *memo);

  // Optional: for claims that go beyond one number, each element's bound in ULP.
  void (*allow)(const line *in, const ulpb_claim *claim, size_t output, double *const estimates[],
                double *ulps);
} operation;

extern const operation EXP, SOFTMAX, LOG_SOFTMAX, RMAX, RADDSTOREEXPMINUSMAX;

// Ends with NULL.
extern const operation *const OPERATIONS[];

// In any letter case; NULL if there is none.
const operation *operation_named(const char *name);
