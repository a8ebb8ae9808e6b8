// Holds a kernel's outputs to its claim. The filter screens; MPFR decides every close call, and
// every figure that is reported as a worst case.
#pragma once

#include "reference/dataset.h"
#include "reference/error_statistics.h"

// Within the textbook budget, a loss of more than this is given a cause.
enum { EXPLAINED_LOSS_ULP = 16 };

// One element of one output, and its error.
typedef struct {
  bool found;
  size_t output, index;
  double ulp, allowed;
  double amplification; // what the raw error was divided by to give `ulp`
  double got, exact;
  bool forbidden;    // a subnormal that had to be 0, or either with the wrong sign
  bool outside;      // the operation's range, which no bound excuses
  const char *cause; // static text or NULL; looked for in a violation, and in a noteworthy loss
} finding;

// The errors of one output, by the filter. Infinite ones count, but add to neither figure.
typedef struct {
  uint64_t count;
  double sum, largest;
} output_errors;

typedef struct {
  error_statistics statistics;
  output_errors outputs[MAX_OUTPUTS];
  finding worst;     // the largest error, if it exceeds `known_ulp`
  finding raw_worst; // the same for raw errors, where they differ
  finding violation; // the error that is furthest past its bound, if any is
  finding largest;   // the largest error by the filter alone, where bounds vary
  finding closest;   // the largest share of its bound, by the filter alone
  double missed_by;  // the largest absolute error that broke a bound, among those that are finite
  const char *lost;  // static text or NULL: why a result that is LOST was wrong
} judgement;

typedef struct {
  const ulpb_claim *claim; // a negative max_ulp asks for the textbook budget
  // Errors up to these need no finding, which saves MPFR's time; `closest` too may miss them.
  double known_ulp, known_raw_ulp;
  bool is_sweep; // the inputs are neighbours, so one stands for all in the statistics

  // The bound is the user's, for a kernel that states none. As under the textbook budget, it may
  // flush subnormal results, and choose its answer to the operation's open questions.
  bool bound_is_imposed;
} judge_request;

// `outputs` are line by line, as the dataset's estimates.
judgement judge_outputs(dataset *data, const judge_request *request, const void *const outputs[]);

// The error over its bound; -1 if nothing was found.
double share_of_bound(const finding *element);

// Ranks violations: by that share, but a result outside the range comes before any finite one.
double gravity_of_violation(const finding *element);
