#include "reports/gate/comparison.h"

#include <math.h>

#include "reports/gate/claims.h"
#include "reports/gate/verdict.h"
#include "reports/groups.h"
#include "reports/kinds.h"

typedef struct {
  const gate_policy *policy;
  bool stored;
  json_t *results;
} comparison;

static void add(const comparison *c, json_t *result) { json_array_append_new(c->results, result); }

static bool is_runnable(const json_t *result) { return !is_skipped(result); }
static bool is_pass(const json_t *result) { return has_text(result, "verdict", "pass"); }
static bool is_open(const json_t *result) { return has_text(result, "verdict", "inconclusive"); }
static bool is_failure(const json_t *result) { return has_text(result, "verdict", "fail"); }

static json_t *first_where(const json_t *results, bool (*takes)(const json_t *result)) {
  g_autoptr(json_t) taken = results_where(results, takes);
  return json_array_get(taken, 0);
}

static json_t *counterpart(const json_t *result, const json_t *others, const char *const *fields) {
  g_autofree char *key = key_of(result, fields);
  FOR_EACH(other, others) {
    g_autofree char *other_key = key_of(other, fields);
    if (strcmp(key, other_key) == 0) {
      return other;
    }
  }
  return NULL;
}

static json_t *same_problem(const json_t *result, const json_t *others) {
  return counterpart(result, others, FIELDS("kind", "vector_bits", PROBLEM_FIELDS));
}

// A result about the kernel, whatever the problem.
static json_t *kernel_check(const json_t *base, const json_t *candidate, const char *check) {
  json_t *result = gate_result(base, candidate, check);
  for (const char *const *key = FIELDS(PROBLEM_FIELDS, "vector_bits"); *key; key++) {
    json_object_del(result, *key);
  }
  return result;
}

static double refusals(const json_t *result) { return fmax(number_at(result, "refused"), 0); }

static void compare_accuracy(const comparison *c, const json_t *base, const json_t *candidate) {
  json_t *result = gate_result(base, candidate, "accuracy");
  const double offered_before = number_at(base, "problems") + refusals(base);
  const double offered_now = number_at(candidate, "problems") + refusals(candidate);
  if (c->stored && fabs(offered_before - offered_now) > 0) {
    add(c, with_verdict(result, "inconclusive",
                        "was verified on other inputs than the base; store results with the "
                        "selection that the gate gets"));
    return;
  }
  add(c, judge_accuracy(c->policy, result, base, candidate));
  if (refusals(candidate) > refusals(base)) {
    add(c, fail_unless_accepted(c->policy, gate_result(base, candidate, "presence"),
                                "refuses %g problems, where the base refuses %g",
                                refusals(candidate), refusals(base)));
  }
}

static void compare_cost(const comparison *c, const json_t *base, const json_t *candidate) {
  const double ratio = number_at(candidate, "count") / number_at(base, "count");
  if (isfinite(ratio) && has_text(base, "count_unit", text_at(candidate, "count_unit"))) {
    json_t *result = gate_result(base, candidate, "count");
    put_text(result, "count_unit", text_at(candidate, "count_unit"));
    put_count(result, "base_count", (uint64_t)number_at(base, "count"));
    put_count(result, "count", (uint64_t)number_at(candidate, "count"));
    add(c, judge_cost(c->policy, result, (ratio_interval){ratio, ratio, ratio}));
  } else if (has_text(base, "execution", "emulated") ||
             has_text(candidate, "execution", "emulated")) {
    add(c, with_verdict(gate_result(base, candidate, "count"), "skip",
                        "emulated time is never compared, and the two have no count in common"));
  } else if (c->stored) {
    add(c, with_verdict(gate_result(base, candidate, "time"), "skip",
                        "stored timings are not compared"));
  }
}

// The errors on bench's few inputs count only where verify's are not there to compare.
static void compare_problems(const comparison *c, const json_t *bases, const json_t *candidates) {
  bool verified = false;
  FOR_EACH(base, bases) {
    verified |= has_text(base, "kind", "verify") && same_problem(base, candidates);
  }
  FOR_EACH(base, bases) {
    const json_t *candidate = same_problem(base, candidates);
    const bool of_bench = has_text(base, "kind", "bench");
    if (is_pass(base) && !candidate) {
      add(c, with_verdict(gate_result(base, NULL, "accuracy"), "skip",
                          "the candidate was not measured on these inputs"));
    } else if (is_pass(base) && is_skipped(candidate)) {
      add(c, fail_unless_accepted(c->policy, gate_result(base, candidate, "presence"),
                                  "became a skip: %s", text_at(candidate, "reason")));
    } else if (is_skipped(candidate)) {
      add(c, with_verdict(gate_result(base, candidate, of_bench ? "time" : "verify"), "skip",
                          text_at(candidate, "reason")));
    } else if (is_pass(base) && is_pass(candidate)) {
      if (!of_bench || !verified) {
        compare_accuracy(c, base, candidate);
      }
      if (of_bench) {
        compare_cost(c, base, candidate);
      }
    } else if (is_failure(base) && is_pass(candidate)) {
      add(c, with_verdict(gate_result(base, candidate, of_bench ? "time" : "accuracy"), "skip",
                          "the base fails here"));
    }
  }
}

// `bases` and `candidates` are the results of one kernel. There is at least one candidate.
static void compare_kernel(const comparison *c, const json_t *bases, const json_t *candidates) {
  const json_t *base = first_where(bases, is_runnable);
  const json_t *candidate = first_where(candidates, is_runnable);
  if (!candidate) {
    const json_t *skip = json_array_get(candidates, 0);
    json_t *result = kernel_check(base, skip, "presence");
    add(c,
        base ? fail_unless_accepted(c->policy, result, "became a skip: %s", text_at(skip, "reason"))
             : with_verdict(result, "skip", text_at(skip, "reason")));
    return;
  }
  g_autofree char *loosening =
      claim_loosening(json_object_get(base, "claim"), json_object_get(candidate, "claim"));
  if (base && loosening) {
    add(c, fail_unless_accepted(c->policy, kernel_check(base, candidate, "claim"),
                                "loosens its claim: %s", loosening));
  } else if (base && (!*text_at(base, "verdict") || !*text_at(candidate, "verdict"))) {
    add(c, with_verdict(kernel_check(base, candidate, "claim"), "pass", NULL)); // all a list has
  }
  const json_t *failure = first_where(candidates, is_failure);
  failure = failure ? failure : first_where(candidates, is_open);
  if (failure) {
    json_t *result = gate_result(base, failure, "verify");
    json_object_set(result, "failure", json_object_get(failure, "failure"));
    add(c, with_verdict(result, text_at(failure, "verdict"), text_at(failure, "reason")));
    return;
  }
  if (is_pass(candidate) && !is_pass(base)) {
    json_t *result = kernel_check(base, candidate, "verify");
    put_number(result, "max_ulp", max_error(candidate));
    add(c, with_verdict(result, "pass", NULL));
  }
  if (base) {
    compare_problems(c, bases, candidates);
  }
}

// A backend that could not be loaded has one skip, which names no kernel.
static void report_absence(const comparison *c, const json_t *base, const json_t *candidates) {
  g_autoptr(json_t) nameless = results_with(candidates, "op", "");
  const json_t *unloaded = counterpart(base, nameless, FIELDS("backend"));
  add(c, fail_unless_accepted(c->policy, kernel_check(base, NULL, "presence"), "%s%s",
                              unloaded ? "became a skip: " : "has disappeared",
                              text_at(unloaded, "reason")));
}

static json_t *by_kernel(const json_t *results) {
  json_t *groups = json_object();
  FOR_EACH(result, results) {
    g_autofree char *key = key_of(result, FIELDS(KERNEL_FIELDS));
    add_to_group(groups, key, result);
  }
  return groups;
}

void compare_results(const gate_policy *policy, const json_t *base, const json_t *candidate,
                     bool stored, json_t *results) {
  const comparison c = {policy, stored, results};
  g_autoptr(json_t) bases = by_kernel(base);
  g_autoptr(json_t) candidates = by_kernel(candidate);
  const char *key = NULL;
  const json_t *group = NULL;
  json_object_foreach(candidates, key, group) {
    compare_kernel(&c, json_object_get(bases, key), group);
  }
  json_object_foreach(bases, key, group) {
    const json_t *ran = first_where(group, is_runnable);
    if (ran && !json_object_get(candidates, key)) {
      report_absence(&c, ran, candidate);
    }
  }
}
