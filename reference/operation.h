// All that the harness knows of an operation. Generic code handles axes, strides, broadcasting and
// types, so an operation sees one line of doubles: the elements along the axis, or any run of them
// if it is elementwise.
#pragma once

#include <glib.h>
#include <mpfr.h>
#include <stdbool.h>

#include <ulpbench/backend.h>

#include "reference/operand.h"
#include "reference/patterns.h"
#include "reference/random.h"
#include "reference/types.h"

enum {
  MAX_OPERANDS = 7, // inputs and outputs that one call can carry
  MAX_INPUTS = 6,
  MAX_OUTPUTS = 4,
  MAX_PARAMS = 27,
  MAX_FIGURES = 2,
  EXACT_BITS = 128
};

typedef struct {
  size_t count;
  double value[MAX_PARAMS]; // as the kernel gets them
  size_t input_count;
  operand inputs[MAX_INPUTS]; // that follow the operation's own
} parameters;

typedef struct {
  size_t length;                   // at least 1
  size_t dropped;                  // how many elements at its end `is_causal` leaves out
  const double *input[MAX_INPUTS]; // `length` values each, or one if per line; NULL if absent
  type_pair types;
  const parameters *params;
  const void *context; // the operation's

  // For `allow`, `diagnose` and `measure`: what the kernel gave for the output in question.
  const double *got;
} line;

static inline bool is_textbook(const ulpb_claim *claim) { return !(claim->max_ulp >= 0); }

// One output of one line, and the bounds to be set on its elements.
typedef struct {
  const ulpb_claim *claim;
  bool lenient; // the kernel states no bound of its own, so it may flush
  size_t output;
  double *estimates[MAX_OUTPUTS];

  // Start as the claim's max_ulp, or textbook_ulp. A negative bound leaves the element unjudged.
  double *ulps;

  // Start as 1, and divide the errors that are reported. NULL unless the operation `amplifies`.
  double *amplifications;
} line_bounds;

// A bound that leaves an element unjudged, where the textbook formula fails too. If the result is
// wrong there, `loss` gives a note.
#define LOST (-2.0)

// Closed. It stands for none unless lowest < highest.
typedef struct {
  double lowest, highest;
} value_range;

// On each side of 0, wherever the function is defined.
typedef enum { NOT_MONOTONIC = 0, INCREASING = 1, DECREASING = -1 } monotonicity;

// Marks a cause that fits the symptom, but that nothing has tested.
#define GUESS(cause) cause " (a guess)"

typedef struct {
  const char *name;
  const void *context;   // for operations that share their functions
  const char *reference; // the FILE:FUNCTION that a user gave for it; NULL if it is built in
  bool along_axis;
  bool last_axis_only;
  bool flushes;         // a result below the least normal number must be 0, under a claim
  bool signed_zeros;    // a zero must have the exact value's sign, unless there are parameters
  bool scales_error;    // where `allow` widens a claim k times, the error reported is 1 / k of it
  bool amplifies;       // with scales_error: `allow` gives each k itself, with a claim or without
  bool has_slow_filter; // so generated problems share their values where they can
  bool blocked;         // may be given blocked layouts
  size_t input_count, output_count;
  operand inputs[MAX_INPUTS];
  operand outputs[MAX_OUTPUTS];
  bool (*takes)(type_pair types);

  // Optional, for a function of one value without parameters.
  monotonicity direction;
  value_range range; // no result lies outside it, once its ends are rounded to the type

  // This many optional inputs follow in `inputs`, and each needs those before it. A parameter of
  // its name brings one in, and gives its type: the kernel's input type or its own, as in
  // "mask=f32".
  size_t optional_count;

  const pattern *patterns;        // the first is the plainest
  const pattern *timing_patterns; // TIMING_PATTERNS if not given
  const char *model_shapes;       // optional: for bench's suite `models`, with spaces between

  // Optional: turns a generated line of an input into a valid one, in place.
  void (*condition)(const void *context, size_t input, double *values, size_t length);

  // Optional: gives per-line inputs where the user does not. `liberty` in [0, 1) picks among the
  // valid values; 0 is the usual one.
  double (*derive)(const double *first, size_t length, size_t input, double liberty);

  // Optional. Parameters are written "name=value,name=value".
  const char *const *param_names; // ends with NULL
  // The names of `parameters.value`, where they differ from `param_names`. Those past
  // `parameters.count` are whole numbers that follow from the others.
  const char *const *value_names;
  const char *usual_params; // for timing, if the operation cannot do without
  // values[i] is the text for param_names[i], or NULL. Returns NULL, or a new message.
  char *(*parse_params)(char *const values[], type_pair types, parameters *result);
  char *(*sample_params)(random_source *random, type_pair types);

  // Optional: whether each row of the last two dimensions leaves out one more element at its end
  // than the next row does, and the last row none.
  bool (*is_causal)(const parameters *params);

  // The filter: each output within 2^-44 of itself, or of the size at which its bound applies. A
  // result that is not exactly 0 or infinite is kept finite and non-zero. An integer result is
  // within its type's range.
  void (*estimate)(const line *in, double *const output[]);

  // Replaces `estimate` where a result is f64, and must be within 2^-59.
  void (*estimate_long)(const line *in, long double *const output[]);

  // The authority: good to 2^-80 or better, and rounded so as to stay in the true value's binade.
  // NULL if the estimate is the very answer.
  void (*exact)(mpfr_t result, const line *in, size_t output, size_t index, const void *memo);

  // Optional: works out once what `exact` needs for every element of a line.
  void *(*new_memo)(const line *in);
  GDestroyNotify free_memo;

  // Optional: sets bounds that differ from element to element. Returns false if it changed none.
  bool (*allow)(const line *in, const line_bounds *bounds);
  bool flat_without_params; // `allow` changes a claim only if there are parameters
  double textbook_ulp;      // the bound on a kernel with no claim, before `allow`
  double textbook_bf16_ulp; // optional: replaces it for results in bf16

  // Optional: a name for this line if libraries differ on it, such as "a row of only -inf", or else
  // NULL. A kernel with no claim must give one answer to all lines of a name; on "" it is free.
  const char *(*open_question)(const line *in);

  // Optional: what error is plotted against; along an axis, the first input less its maximum.
  const char *error_input;

  // Optional: the cause of a wrong element of the first output, in plain words, or NULL. It was
  // seen or tested on this line, or else it is a GUESS.
  const char *(*diagnose)(const line *in, size_t index, double got, double truth);

  // Optional, in place of `diagnose` for a kernel with no claim that passes: what the textbook
  // formula loses here, as static text, or NULL.
  const char *(*loss)(const line *in, size_t index, double got, double truth);

  // Optional: further figures to report, each the largest of what `measure` gives it on any line.
  const char *figure_names[MAX_FIGURES];
  void (*measure)(const line *in, double figures[MAX_FIGURES]);
} operation;

// Makes an operation known, from any file that is linked in.
#define REGISTER_OPERATION(object)                                                                 \
  __attribute__((constructor)) static void register_##object(void) {                               \
    operation_register(&(object));                                                                 \
  }

// Keeps a copy. Aborts if there is an operation_defect.
void operation_register(const operation *op);

// NULL, or why the harness could not run the operation.
const char *operation_defect(const operation *op);

// In order of name; ends with NULL.
const operation *const *all_operations(void);

// In any letter case; NULL if there is none.
const operation *operation_named(const char *name);

bool operation_has_param(const operation *op, const char *assignment);

static inline const char *const *operation_value_names(const operation *op) {
  return op->value_names ? op->value_names : op->param_names;
}

// `text` may be NULL. Returns NULL, or a new message.
char *operation_parse_params(const operation *op, const char *text, type_pair types,
                             parameters *result);

// New parameters: `text`, which may be NULL, and what brings in the optional inputs among `count`
// tensors that the user gave. `given` has their types, or NULL where they have none.
char *operation_params_for_inputs(const operation *op, const char *text, type_pair types,
                                  const element_type *const given[], size_t count);

// For parse_params: false unless all of `text` is one finite number.
bool parse_number(const char *text, double *number);

// For `takes`.
static inline bool only_f32(type_pair types) {
  return types.input == types.output && types.input->code == ULPB_F32;
}

static inline const element_type *operation_output_type(const operation *op, type_pair types,
                                                        size_t output) {
  return op->outputs[output].type ? op->outputs[output].type : types.output;
}

// Whether the operation gives this input where the user does not.
static inline bool operation_derives(const operation *op, const operand *role) {
  return op->derive && role->extent == EXTENT_PER_LINE && !role->patterns;
}

// Whether every input can be tried.
static inline bool operation_can_sweep(const operation *op, type_pair types) {
  return !op->along_axis && op->input_count == 1 &&
         (types.input->bytes == 2 || types.input->bytes == 4);
}

static inline const pattern *operation_timing_patterns(const operation *op) {
  return op->timing_patterns ? op->timing_patterns : TIMING_PATTERNS;
}

// Among its own and those for timing, whose names start with "timed_" here; NULL if there is none.
const pattern *operation_pattern(const operation *op, const char *name);
