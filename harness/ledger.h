// All that has been learnt of one kernel on one set of problems. Threads share a ledger.
#pragma once

#include "harness/catalog.h"
#include "harness/problem.h"
#include "reference/judge.h"

typedef struct {
  const kernel *subject;
  ulpb_claim claim; // what it is held to
  bool has_bound;
  json_t *result; // completed by ledger_close

  GMutex lock;
  error_tally tally;
  size_t problems, refused;
  double max_ulp; // negative until something is measured
  size_t worst_order;
  json_t *worst;

  // The failure on the earliest problem, which is the simplest.
  size_t failure_order;
  GError *failure;
  json_t *evidence;
  size_t stopped_at; // the problem on which it misbehaved; later ones are not tried

  GError *obstacle; // why some problem did not run
} ledger;

// Takes `result`. `max_ulp` replaces the kernel's claim unless it is negative.
ledger *ledger_new(const kernel *subject, json_t *result, double max_ulp);
void ledger_free(ledger *book);

// False once the kernel has misbehaved on an earlier problem.
bool ledger_wants(ledger *book, size_t order);

// Runs the kernel on a problem and records the outcome. `order` ranks the problem among the others,
// so that the record does not depend on the threads' timing. Returns the element nearest to its
// bound, if the call could be judged.
finding ledger_try(ledger *book, const problem *which, dataset *data, size_t order, int timeout);

// Records an error met elsewhere, and takes it.
void ledger_note(ledger *book, GError *error, const problem *which, size_t order);

// Writes the verdict and figures into `result`, and returns a new reference to it.
json_t *ledger_close(ledger *book);
