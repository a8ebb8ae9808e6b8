// The user's thresholds and accepted changes, which docs/gate.md describes.
#pragma once

#include "reports/result.h"

enum { ACCEPTANCE_PATTERNS = 6 };

struct acceptance {
  const char *name, *until;
  const char *patterns[ACCEPTANCE_PATTERNS]; // NULL for any
  enum check check;
  double up_to;
  bool expired;
};

typedef struct {
  GHashTable *thresholds, *accuracy; // percentages by operation, or under "default"
  GArray *acceptances;
} gate_policy;

// Negative once that day has ended in UTC. NaN unless it is a date such as 2031-12-24.
double days_until(const char *text);

gate_policy *policy_new(void);
void policy_free(gate_policy *policy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gate_policy, policy_free)

// Adds a file's text, in UTF-8 with \n. Returns NULL, or a new message.
char *policy_read(gate_policy *policy, const char *text, bool (*is_operation)(const char *name));

// Sets the threshold of operations that have none of their own. False if `text` is no percentage.
bool policy_set_threshold(gate_policy *policy, const char *text);

// In percent, for a gate result's operation and check.
double policy_threshold(const gate_policy *policy, const struct result *result);

// The most generous acceptance in force that covers a gate result, or NULL.
const struct acceptance *policy_acceptance(const gate_policy *policy, const struct result *result);

// Appends sentences on the acceptances that have expired, or that no result has used.
void add_policy_notes(const gate_policy *policy, const GPtrArray *results, GPtrArray *notes);
