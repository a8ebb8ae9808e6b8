// One kernel's result, as docs/results.md describes it.
//
// What does not apply is "" in a text, NaN in a double, 0 in a uint64_t and NO_INTEGER in an
// int64_t. Texts are literals or come from intern(), so a result owns only its arrays. `unknown`
// keeps the fields of a later version, from reading a file to writing one.
#pragma once

#include <stdint.h>

#include <ulpbench/backend.h>

#include "reports/claim.h"
#include "reports/lists.h"

#define NO_INTEGER INT64_MIN

// The command that made a result. KIND_NONE if its file names none that this version has.
enum kind { KIND_NONE, KIND_LIST, KIND_VERIFY, KIND_BENCH, KIND_JUDGE, KIND_GATE, KIND_PICK };
enum verdict { VERDICT_NONE, VERDICT_PASS, VERDICT_FAIL, VERDICT_SKIP, VERDICT_INCONCLUSIVE };
enum execution { EXECUTION_NONE, EXECUTION_NATIVE, EXECUTION_EMULATED };
enum bound { BOUND_NONE, BOUND_CLAIM, BOUND_MAX_ULP, BOUND_TEXTBOOK };
enum unit { UNIT_ULP, UNIT_LSB };

enum check {
  CHECK_NONE,
  CHECK_PRESENCE,
  CHECK_CLAIM,
  CHECK_VERIFY,
  CHECK_ACCURACY,
  CHECK_TIME,
  CHECK_COUNT,
};

// Why a result is a skip, or inconclusive.
enum reason_code {
  REASON_NONE,
  REASON_UNAVAILABLE,    // it should have run, but an emulator or a runner is missing or broke
  REASON_UNSUPPORTED,    // by design: this target lacks the instructions, or counts none
  REASON_NOT_APPLICABLE, // to this problem: an empty tensor, another layout, too large to count
  REASON_NOT_ASKED,      // the command line left it out
  REASON_REFUSED,        // the kernel took none of the problems
  REASON_NOTHING_JUDGED, // no element lay in its domain
  REASON_INTERRUPTED,
};

// As files spell them, by value. Each list ends with NULL.
extern const char *const KIND_NAMES[], *const VERDICT_NAMES[];
extern const char *const EXECUTION_NAMES[], *const CHECK_NAMES[];

enum { MOST_SHOWN_OPERANDS = 8 };

struct extents {
  size_t operands; // 0 if there is no shape; above 1, the inputs as far as the last broadcast one
  size_t rank;
  size_t extent[ULPB_MAX_RANK];
  unsigned broadcast[MOST_SHOWN_OPERANDS]; // by operand: bit d is set if its extent d is 1
};

// As --shape takes it: "64x1024", "scalar" or "4x5:1x5".
char *extents_text(const struct extents *shape);

// One element of one problem: a result's worst, or the one that failed.
struct witness {
  struct json_t *unknown;
  const char *case_text, *element;
  const char *input, *got, *exact; // in C's hexadecimal
  double ulp, allowed_ulp;
  int64_t order;                     // of the problem in the run, which settles ties between shards
  const char *kind, *cause, *replay; // of a failure
  const char *passes_with;           // of a failure: options under which the kernel passed
  GPtrArray *values;                 // of a failure; texts
};

// A bin of the histogram has a count, and one of a curve has an error.
struct bin {
  struct json_t *unknown;
  double at;
  double max_ulp;
  int64_t count;
};

struct figure {
  struct json_t *unknown;
  const char *name;
  double value;
};

// The error of one output, or of one output on one class of rows and one kind of input.
struct part {
  struct json_t *unknown;
  const char *output, *inputs;
  uint64_t length; // the longest row of the class
  uint64_t lines, elements;
  double max_ulp, mean_ulp;
  uint64_t sample;
  bool has_wrong_special_value; // in no file
};

// Orders parts by output, kind of input and length.
int compare_parts(const void *first, const void *second);

// Where the results of a sweep go against a monotonic function, from one input to the next.
struct backward_steps {
  struct json_t *unknown;
  uint64_t count;
  const char *first, *largest; // the lower input of each, in C's hexadecimal
  double largest_ulp;
};

// A failure that the project knows of, and has accepted. There is none without a reason.
struct known_failure {
  struct json_t *unknown;
  const char *reason;
  const char *date; // the last day on which it is accepted
};

struct timing {
  double ns_per_element, elements_per_second, gb_per_second, spread_percent;
  double copy_ns_per_element, copy_gb_per_second, copy_share;
  const char *fastest_peer;
  double speedup, speedup_low, speedup_high;
  GArray *samples; // of double: nanoseconds per element
};

// An instruction of the hottest loop; on Hexagon, a packet.
struct loop_line {
  struct json_t *unknown;
  const char *address; // its last three hexadecimal digits
  uint64_t count;
  const char *instruction;
  bool after_gap; // it does not follow the line before it in memory
};

struct counting {
  const char *unit;
  int64_t count;
  double per_element;
  GArray *hottest_loop; // of struct loop_line
};

struct gate_figures {
  const char *base; // the name of the base's backend
  enum check check;
  const char *part; // the output or part that the errors are of, if not the whole
  double ratio, ratio_low, ratio_high, threshold_percent, base_max_ulp;
  uint64_t processes;
  int64_t base_count;
  bool accepted;
  const char *acceptance;
};

struct result {
  struct json_t *unknown;
  enum kind kind;

  const char *backend, *op, *types, *variant, *features, *compiler;
  const char *build;   // a digest of the loaded code
  const char *assumed; // what a bare function's name was taken to say
  bool peer;
  struct claim claim;

  enum execution execution;
  const char *target;
  const char *cpu; // only where a report has times of several machines
  uint64_t vector_bits;
  const char *agnostic_lanes; // "kept", "ones" or "mixed", where the CPU may choose

  const char *input, *layout, *params;
  struct extents shape;
  int64_t axis; // NO_INTEGER for the last
  uint64_t offset, threads;
  uint64_t sample; // the wrapping sum of the hashes of the problems offered
  const char *sample_name;
  const char *sample_label; // in a report that also has figures from other samples; in no file

  enum verdict verdict;
  enum reason_code reason_code;
  bool code_is_derived; // from the words of a file that had no code
  const char *reason;
  GPtrArray *notes; // texts

  enum unit unit;
  double max_ulp; // may be infinite
  double raw_max_ulp, mean_ulp;
  enum bound bound;
  double bound_ulp, budget_used;
  double budget_ulp; // of pick
  uint64_t problems, elements, refused, flushed;
  GArray *outputs, *parts;                              // of struct part
  GArray *figures;                                      // of struct figure
  GArray *histogram, *error_by_input, *error_by_length; // of struct bin
  const char *error_input;
  struct witness worst, failure;
  GPtrArray *failure_kinds; // sorted texts: of the failures on all problems, not only the first
  struct known_failure known;
  struct backward_steps backward_steps;

  uint64_t bytes;
  struct timing timing;
  struct counting counting;
  struct gate_figures gate;
};

#define EACH_RESULT(name, array) EACH_POINTER(struct result, name, array)

struct result *result_new(enum kind kind);
struct result *result_copy(const struct result *result);
void result_free(struct result *result);
typedef struct result owned_result;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_result, result_free)

// An array that frees its results.
GPtrArray *results_new(void);

// Empties it.
void witness_reset(struct witness *witness);
void witness_assign(struct witness *witness, const struct witness *source);

// Interns the reason, which may be NULL. Returns the result.
struct result *conclude(struct result *result, enum verdict verdict, enum reason_code code,
                        const char *reason);
