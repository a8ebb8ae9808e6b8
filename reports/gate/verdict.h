// The results of a gate, and their verdicts under a policy.
#pragma once

#include "reports/gate/policy.h"
#include "reports/statistics.h"

// A new result of one check, about the kernel and problem of the candidate's result, or of the
// base's if that is NULL. A base's result has its counterpart's "backend", and its own in "base".
json_t *gate_result(const json_t *base, const json_t *candidate, const char *check);

// The largest change of time or count that passes, in percent.
double cost_limit(const gate_policy *policy, const json_t *result);

// Each of these gives `result` its verdict, and returns it.
json_t *judge_cost(const gate_policy *policy, json_t *result, ratio_interval change);
json_t *judge_accuracy(const gate_policy *policy, json_t *result, const json_t *base,
                       const json_t *candidate);
json_t *fail_unless_accepted(const gate_policy *policy, json_t *result, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
