#include "reports/gate/verdict.h"

#include <math.h>

#include "reports/gate/sequential.h"
#include "reports/groups.h"
#include "reports/wording.h"

// Keeps a percentage of a tiny error from counting.
#define NEGLIGIBLE_ULP 0.01

json_t *gate_result(const json_t *base, const json_t *candidate, const char *check) {
  json_t *result = json_pack("{s:s, s:s}", "kind", "gate", "check", check);
  put_text(result, "base", text_at(base, "base"));
  for (const char *const *key =
           FIELDS(KERNEL_FIELDS, SITE_FIELDS, PROBLEM_FIELDS, "unit", "compiler");
       *key; key++) {
    json_object_set(result, *key, json_object_get(candidate ? candidate : base, *key));
  }
  return result;
}

static json_t *accept_change(json_t *result, const json_t *acceptance) {
  const char *name = text_at(acceptance, "name");
  put_flag(result, "accepted", true);
  put_text(result, "acceptance", name);
  json_object_set_new(result, "notes", json_pack("[o]", json_sprintf("passes by [%s]", name)));
  return with_verdict(result, "pass", NULL);
}

json_t *fail_unless_accepted(const gate_policy *policy, json_t *result, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *reason = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  with_verdict(result, "fail", reason);
  const json_t *acceptance = policy_acceptance(policy, result);
  const bool too_large = max_error(result) > number_at(acceptance, "up_to");
  return acceptance && !too_large ? accept_change(result, acceptance) : result;
}

double cost_limit(const gate_policy *policy, const json_t *result) {
  return fmax(policy_threshold(policy, result),
              number_at(policy_acceptance(policy, result), "up_to"));
}

json_t *judge_cost(const gate_policy *policy, json_t *result, ratio_interval change) {
  const double limit = cost_limit(policy, result);
  const double percent = 100 * (change.ratio - 1);
  put_number(result, "ratio", change.ratio);
  put_number(result, "ratio_low", change.low);
  put_number(result, "ratio_high", change.high);
  put_number(result, "threshold_percent", limit);
  const decision verdict = decide(change, limit);
  if (verdict == UNDECIDED) {
    put_format(result, "reason", "cannot be told from the threshold of %g%%", limit);
    return with_verdict(result, "inconclusive", NULL);
  }
  if (verdict == PAST_LIMIT) {
    put_format(result, "reason", "takes %.1f%% more %s, past the threshold of %g%%", percent,
               has_text(result, "check", "time") ? "time" : text_at(result, "count_unit"), limit);
    return with_verdict(result, "fail", NULL);
  }
  const json_t *acceptance = policy_acceptance(policy, result);
  return acceptance && percent > policy_threshold(policy, result)
             ? accept_change(result, acceptance)
             : with_verdict(result, "pass", NULL);
}

json_t *judge_accuracy(const gate_policy *policy, json_t *result, const json_t *base,
                       const json_t *candidate) {
  const double threshold = policy_threshold(policy, result);
  put_number(result, "base_max_ulp", max_error(base));
  put_number(result, "max_ulp", max_error(candidate));
  put_number(result, "threshold_percent", threshold);
  static const char *const FIGURES[][2] = {{"max_ulp", "largest"}, {"mean_ulp", "mean"}};
  for (size_t i = 0; i < G_N_ELEMENTS(FIGURES); i++) {
    const double before = number_at(base, FIGURES[i][0]);
    const double after = number_at(candidate, FIGURES[i][0]);
    if (after > before * (1 + threshold / 100) + NEGLIGIBLE_ULP) {
      return fail_unless_accepted(policy, result,
                                  "is less accurate: its %s error rose from %.4g to %.4g %s",
                                  FIGURES[i][1], before, after, unit_of(result));
    }
  }
  return with_verdict(result, "pass", NULL);
}
