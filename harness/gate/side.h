// BASE or CANDIDATE: backends to run, or the results of an earlier run.
#pragma once

#include "harness/catalog/selection.h"
#include "harness/project/revision.h"
#include "reports/result.h"

typedef struct {
  const char *operand;
  bool is_stored;
  bool is_collection;  // a folder, a project or stored results, whose backends pair by name
  GArray *requests;    // of the backends to run
  GPtrArray *unlisted; // as in revision_backends
  GPtrArray *names;    // of the backends, run or stored
  GPtrArray *results;  // stored, or measured so far
  inventory stored;
} side;

typedef struct {
  side base, candidate;
  const char *revision; // of the base, as reports call it; or NULL
  GPtrArray *notes;
} sides;

// All are borrowed.
typedef struct {
  char *base, *candidate;     // as the user named them
  GStrv backends;             // that are kept of a collection; NULL for all
  revision_settings revision; // if it has one, the base is `base` as it was there
  const backend_request *given;
  selection wanted;
  int64_t seed;
} side_settings;

// Narrowed by the selection. Fails on a file that will not do.
sides *sides_open(const side_settings *settings, GError **error);
void sides_free(sides *both);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sides, sides_free)

// The name of the candidate's backend that a base's is compared with: the same, unless each side
// has only one, or the two are one kernel built for one instruction set.
const char *sides_counterpart(const sides *both, const char *base_name);

// Puts a result of the base in the form that gate_result takes.
void sides_mark_as_base(const sides *both, struct result *result, const char *base_name);
