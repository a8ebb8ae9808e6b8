#include "reports/gate/verdict.h"

#include <math.h>

#include "reports/gate/sequential.h"

struct result *gate_result(const struct result *base, const struct result *candidate,
                           enum check check) {
  const struct result *subject = candidate ? candidate : base;
  g_assert(subject);
  struct result *result = result_new(KIND_GATE);
  result->gate.check = check;
  result->gate.base = base ? base->gate.base : "";
  result->backend = subject->backend;
  result->op = subject->op;
  result->types = subject->types;
  result->variant = subject->variant;
  result->compiler = subject->compiler;
  result->assumed = subject->assumed;
  result->execution = subject->execution;
  result->target = subject->target;
  result->vector_bits = subject->vector_bits;
  result->agnostic_lanes = subject->agnostic_lanes;
  result->input = subject->input;
  result->shape = subject->shape;
  result->axis = subject->axis;
  result->layout = subject->layout;
  result->offset = subject->offset;
  result->params = subject->params;
  result->threads = subject->threads;
  result->unit = subject->unit;
  return result;
}

static struct result *accept_change(struct result *result, const struct acceptance *acceptance) {
  result->gate.accepted = true;
  result->gate.acceptance = acceptance->name;
  add_text(result->notes, "passes by [%s]", acceptance->name);
  result->verdict = VERDICT_PASS;
  return result;
}

struct result *fail_unless_accepted(const gate_policy *policy, struct result *result,
                                    const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *reason = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  conclude(result, VERDICT_FAIL, REASON_NONE, reason);
  const struct acceptance *acceptance = policy_acceptance(policy, result);
  return acceptance && !(result->max_ulp > acceptance->up_to) ? accept_change(result, acceptance)
                                                              : result;
}

double cost_limit(const gate_policy *policy, const struct result *result) {
  const struct acceptance *acceptance = policy_acceptance(policy, result);
  return fmax(policy_threshold(policy, result), acceptance ? acceptance->up_to : NAN);
}

struct result *judge_cost(const gate_policy *policy, struct result *result, ratio_interval change) {
  const double limit = cost_limit(policy, result);
  const double percent = 100 * (change.ratio - 1);
  result->gate.ratio = change.ratio;
  result->gate.ratio_low = change.low;
  result->gate.ratio_high = change.high;
  result->gate.threshold_percent = limit;
  const decision verdict = decide(change, limit);
  if (verdict == UNDECIDED) {
    return conclude(result, VERDICT_INCONCLUSIVE, REASON_NONE,
                    intern_format("cannot be told from the threshold of %g%%", limit));
  }
  if (verdict == PAST_LIMIT) {
    return conclude(result, VERDICT_FAIL, REASON_NONE,
                    intern_format("takes %.1f%% more %s, past the threshold of %g%%", percent,
                                  result->gate.check == CHECK_TIME ? "time" : result->counting.unit,
                                  limit));
  }
  const struct acceptance *acceptance = policy_acceptance(policy, result);
  return acceptance && percent > policy_threshold(policy, result)
             ? accept_change(result, acceptance)
             : conclude(result, VERDICT_PASS, REASON_NONE, NULL);
}
