// Every check of the gate but that of time, on results of list, verify and bench.
#pragma once

#include "reports/gate/policy.h"

// Appends gate results. `stored` says that a side was measured in another run.
void compare_results(const gate_policy *policy, const json_t *base, const json_t *candidate,
                     bool stored, json_t *results);
