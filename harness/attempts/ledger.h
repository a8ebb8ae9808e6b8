// All that has been learnt of one kernel on one set of problems. Threads share a ledger.
#pragma once

#include "harness/attempts/attempt.h"
#include "harness/attempts/parts.h"
#include "harness/attempts/symptom.h"

enum {
  LENGTH_BINS = 29,      // powers of two
  MOST_SHOWN_VALUES = 64 // of a failing input
};

struct ledger {
  const struct kernel *kernel; // NULL for outputs computed elsewhere
  const operation *op;
  struct standard standard;
  struct result *result; // completed by ledger_finish
  bool sweeps_all;       // it is for a sweep of every input, or for a shard of one
  size_t first_order;    // of the problems of its operation and types, among all in the run
  bool is_retrial;       // under another claim: the first failure ends the work, and is not shrunk

  GMutex lock;
  int unfinished; // jobs
  bool has_work;  // in any shard
  size_t problems, refused;
  error_statistics statistics;
  double by_length[LENGTH_BINS];
  known_errors largest; // confirmed by MPFR
  double budget_used;
  size_t worst_order;
  error_parts parts;
  uint64_t digest;    // of all small outputs, whatever their order
  GHashTable *losses; // of a kernel with no claim: each cause of a large error, and its most ULP
  GHashTable *lost;   // the causes of its wrong results where the textbook formula is wrong too
  sweep_steps steps;

  // The failure on the earliest problem, which is the simplest.
  size_t failure_order;
  GError *failure;
  struct problem failing;
  symptom symptom;
  bool failure_may_vary; // from call to call, with threads of the kernel's own
  size_t stopped_at;     // the problem on which it misbehaved; later ones are not tried

  // By `order`, which problems have passed, searches apart. A retrial does not repeat them.
  GArray *passed; // of bool

  unsigned faults_seen; // on any problem: a bit for each error_code

  GError *obstacle; // why some problem did not run
  enum reason_code obstacle_code;
};

// Takes `result`.
struct ledger *ledger_open(trial_settings settings, const struct kernel *kernel,
                           const operation *op, struct result *result);
void ledger_free(struct ledger *ledger);

// False once the kernel has misbehaved on an earlier problem.
bool ledger_wants(struct ledger *ledger, size_t order);

// Runs the kernel on a problem and records the outcome. `order` ranks the problem among the others,
// so that the record does not depend on the threads' timing. Returns the element nearest to its
// bound, if the call could be judged.
finding ledger_try(struct ledger *ledger, const struct problem *problem, dataset *data,
                   size_t order);

// Records an outcome, and takes its error. `data` may be NULL if nothing was judged.
void ledger_record(struct ledger *ledger, const struct problem *problem, dataset *data,
                   outcome *result, size_t order);

// Records an error met elsewhere, and takes it.
void ledger_note(struct ledger *ledger, GError *error, const struct problem *problem, size_t order);

// Records that the kernel will not be tried.
void ledger_skip(struct ledger *ledger, enum reason_code code, const char *reason);

// Puts a simpler failure in place of the one recorded, and takes its error.
void ledger_restate_failure(struct ledger *ledger, const struct problem *problem, dataset *data,
                            outcome *result);

// Writes the verdict and figures into `result`, and gives it up.
struct result *ledger_finish(struct ledger *ledger);
