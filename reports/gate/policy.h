// The user's thresholds and accepted changes, which docs/gate.md describes.
#pragma once

#include "reports/results.h"

typedef struct {
  json_t *thresholds, *accuracy; // percentages by operation, or under "default"
  json_t *acceptances;           // each has its section's keys, and its "name"
} gate_policy;

gate_policy *policy_new(void);
void policy_free(gate_policy *policy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gate_policy, policy_free)

// Adds a file's contents. Returns NULL, or a new message.
char *policy_read(gate_policy *policy, GBytes *contents, bool (*is_operation)(const char *name));

// Sets the threshold of operations that have none of their own. False if `text` is no percentage.
bool policy_set_threshold(gate_policy *policy, const char *text);

// In percent, for a gate result's operation and check.
double policy_threshold(const gate_policy *policy, const json_t *result);

// The most generous acceptance in force that covers a gate result, or NULL.
json_t *policy_acceptance(const gate_policy *policy, const json_t *result);

// A new array of sentences on the acceptances that have expired, or that no result has used.
json_t *policy_notes(const gate_policy *policy, const json_t *results);
