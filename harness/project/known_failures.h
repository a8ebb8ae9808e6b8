// A failure that a project knows of, and accepts until a date.
#pragma once

#include "reports/result.h"

// All is interned, and NULL if not given.
struct accept_section {
  const char *reason, *until;
  const char *kernel, *op, *types, *variant; // globs

  // How far it goes.
  GStrv kinds;
  GStrv inputs;     // the kinds of input on which a special value may be wrong
  const char *says; // words of the failure's message
  double up_to;     // the largest finite error, or NaN
};

// Of an accept_section: fails on a date or a kind of failure that does not exist.
gboolean known_failure_check_values(const void *section, GError **error);

// What it has yet to say, or NULL.
const char *known_failure_lacks(const struct accept_section *known);

// Marks a failure as accepted if one of the array covers all of it. Otherwise notes why none does,
// and what would.
void accept_if_known(const GArray *known_failures, struct result *result);

// Adds a note for each that is about some of the results, and finds that they pass.
void note_idle_acceptances(const GArray *known_failures, const GPtrArray *results,
                           GPtrArray *notes);
