#include "reports/gate/comparison.h"

#include <inttypes.h>

#include "reports/gate/accuracy.h"
#include "reports/gate/claims.h"
#include "reports/gate/verdict.h"
#include "reports/predicates.h"

enum { SAME_PROBLEM = BY_KIND | BY_VECTOR_BITS | BY_PROBLEM };

// Whether a kernel's accuracy, or its cost, was compared on any problem.
typedef struct {
  bool ran;
  struct result *first_skip; // that neither the user nor the target's design accounts for
} coverage;

typedef struct {
  const gate_policy *policy;
  bool stored;
  GPtrArray *results;
  GPtrArray *uncovered; // skips of checks that ran on none of a kernel's problems

  // Of the kernel at hand.
  bool verified; // `verify` gave errors to compare, so those that `bench` saw are passed over
  coverage accuracy, cost;
} comparison;

static struct result *add(const comparison *c, struct result *result) {
  g_ptr_array_add(c->results, result);
  return result;
}

static bool is_of_verify(const struct result *result) {
  return result->kind == KIND_VERIFY || result->kind == KIND_JUDGE;
}

// A backend that could not be loaded has one skip, which names no kernel.
static bool is_unloaded(const struct result *result) { return !*result->op; }

static bool is_unavailable(const struct result *result) {
  return result && is_skipped(result) && result->reason_code == REASON_UNAVAILABLE;
}

static enum check check_of(const struct result *result) {
  return !is_of_bench(result)
             ? CHECK_ACCURACY
             : (result->execution == EXECUTION_EMULATED ? CHECK_COUNT : CHECK_TIME);
}

// A result about the kernel, whatever the problem.
static struct result *kernel_check(const struct result *base, const struct result *candidate,
                                   enum check check) {
  struct result *result = gate_result(base, candidate, check);
  result->input = result->layout = result->params = result->agnostic_lanes = "";
  result->shape = (struct extents){0};
  result->axis = NO_INTEGER;
  result->offset = result->threads = result->vector_bits = 0;
  return result;
}

// What should have run and could not is inconclusive. Anything else is a skip.
static void add_unchecked(comparison *c, struct result *result, enum reason_code code,
                          const char *reason) {
  const enum check check = result->gate.check;
  if (code == REASON_UNAVAILABLE || code == REASON_INTERRUPTED) {
    conclude(result, VERDICT_INCONCLUSIVE, code,
             intern_format("the %s check could not run: %s", CHECK_NAMES[check], reason));
  } else {
    conclude(result, VERDICT_SKIP, code, reason);
  }
  coverage *covered = check == CHECK_TIME || check == CHECK_COUNT ? &c->cost : &c->accuracy;
  if (is_skipped(result) && code != REASON_UNSUPPORTED && code != REASON_NOT_ASKED &&
      !covered->first_skip) {
    covered->first_skip = result;
  }
  add(c, result);
}

static void compare_errors(comparison *c, const struct result *base,
                           const struct result *candidate) {
  c->accuracy.ran = true;
  add(c, compare_accuracy(c->policy, base, candidate));
  if (candidate->refused > base->refused && same_sample(base, candidate)) {
    add(c, fail_unless_accepted(c->policy, gate_result(base, candidate, CHECK_PRESENCE),
                                "refuses %s, where the base refuses %" PRIu64,
                                count_text(candidate->refused, "problem"), base->refused));
  }
}

static void compare_cost(comparison *c, const struct result *base, const struct result *candidate) {
  const struct counting *before = &base->counting;
  const struct counting *after = &candidate->counting;
  const int native =
      (base->execution == EXECUTION_NATIVE) + (candidate->execution == EXECUTION_NATIVE);
  c->cost.ran = true;
  if (before->count >= 0 && after->count >= 0 && strcmp(before->unit, after->unit) == 0) {
    const double ratio = (double)MAX(after->count, 1) / (double)MAX(before->count, 1);
    struct result *result = gate_result(base, candidate, CHECK_COUNT);
    result->counting.unit = after->unit;
    result->counting.count = after->count;
    result->gate.base_count = before->count;
    add(c, judge_cost(c->policy, result,
                      (ratio_interval){.ratio = ratio, .low = ratio, .high = ratio}));
  } else if (c->stored && native) {
    add_unchecked(c, gate_result(base, candidate, CHECK_TIME), REASON_NOT_ASKED,
                  "stored timings are not compared");
  } else if (native < 2) {
    add_unchecked(c, gate_result(base, candidate, CHECK_COUNT), REASON_UNAVAILABLE,
                  "emulated time is never compared, and the two have no count in common");
  }
}

// The candidate passed, was skipped, or failed as was accepted. The errors that bench saw on its
// few inputs are compared only if there are none from verify.
static void compare_pair(comparison *c, const struct result *base, const struct result *candidate) {
  const enum check check = check_of(candidate);
  if (is_pass(base) && is_pass(candidate)) {
    if (!is_of_bench(base) || !c->verified) {
      compare_errors(c, base, candidate);
    }
    if (is_of_bench(base)) {
      compare_cost(c, base, candidate);
    }
  } else if (is_accepted(candidate)) {
    add_unchecked(c, gate_result(base, candidate, check), REASON_NOT_ASKED,
                  "the candidate's failure here is accepted");
  } else if (is_pass(base)) {
    add(c, fail_unless_accepted(c->policy, gate_result(base, candidate, CHECK_PRESENCE),
                                "became a skip: %s", candidate->reason));
  } else if (is_skipped(candidate)) {
    add_unchecked(c, gate_result(base, candidate, check), candidate->reason_code,
                  candidate->reason);
  } else if (is_failure(base)) {
    c->accuracy.ran |= check == CHECK_ACCURACY; // the candidate passes, so it is the more accurate
    add_unchecked(c, gate_result(base, candidate, check), REASON_NOT_APPLICABLE,
                  "the base fails here");
  } else {
    add_unchecked(c, gate_result(base, candidate, check),
                  is_skipped(base) ? base->reason_code : REASON_INTERRUPTED,
                  intern_format("for the base, %s", base->reason));
  }
}

// For a result whose problem the other side lacks. That is a gap in the check, unless the other
// side has no results of this command at all, or the check is of time and a side is stored.
static void add_unpaired(comparison *c, const struct result *alone, bool of_base,
                         const GPtrArray *others) {
  const bool expected = others->len && !(c->stored && check_of(alone) == CHECK_TIME);
  struct result *result = gate_result(of_base ? alone : first_of(others), alone, check_of(alone));
  if (is_skipped(alone) && others->len) {
    add_unchecked(c, result, alone->reason_code,
                  intern_format("%s%s", of_base ? "for the base, " : "", alone->reason));
  } else if (is_pass(alone) && (of_base || others->len)) {
    add_unchecked(c, result, expected ? REASON_NOT_APPLICABLE : REASON_NOT_ASKED,
                  of_base ? "the candidate was not measured on these inputs"
                          : "the base was not measured on these inputs");
  } else {
    result_free(result);
  }
}

// If a backend's table has a kernel twice, its results pair in order.
static void compare_problems(comparison *c, const GPtrArray *all_bases,
                             const GPtrArray *all_candidates, result_test *takes) {
  g_autoptr(GPtrArray) bases = results_where(all_bases, takes);
  g_autoptr(GPtrArray) candidates = results_where(all_candidates, takes);
  g_autoptr(grouping) base_problems = group_by(bases, SAME_PROBLEM);
  g_autoptr(grouping) candidate_problems = group_by(candidates, SAME_PROBLEM);
  EACH_GROUP(group, candidate_problems) {
    const GPtrArray *before = group_of(base_problems, first_of(group));
    EACH_RESULT(candidate, group) {
      if (before) {
        compare_pair(c, before->pdata[MIN(candidate_index, before->len - 1)], candidate);
      } else {
        add_unpaired(c, candidate, false, bases);
      }
    }
  }
  EACH_RESULT(base, bases) {
    if (!group_of(candidate_problems, base)) {
      add_unpaired(c, base, true, candidates);
    }
  }
}

static void keep_if_uncovered(const comparison *c, coverage covered) {
  if (!covered.ran && covered.first_skip) {
    g_ptr_array_add(c->uncovered, covered.first_skip);
  }
}

static void compare_measurements(comparison *c, const GPtrArray *bases,
                                 const GPtrArray *candidates) {
  c->accuracy = c->cost = (coverage){0};
  compare_problems(c, bases, candidates, is_of_verify);
  c->verified = c->accuracy.ran;
  compare_problems(c, bases, candidates, is_of_bench);
  keep_if_uncovered(c, c->accuracy);
  keep_if_uncovered(c, c->cost);
}

static void compare_claims(const comparison *c, const struct result *base,
                           const struct result *candidate) {
  g_autofree char *loosening = claim_loosening(&base->claim, &candidate->claim);
  if (loosening) {
    add(c, fail_unless_accepted(c->policy, kernel_check(base, candidate, CHECK_CLAIM),
                                "loosens its claim: %s", loosening));
  } else if (is_listed(base) || is_listed(candidate)) { // `list` gives nothing else that could pass
    add(c, conclude(kernel_check(base, candidate, CHECK_CLAIM), VERDICT_PASS, REASON_NONE, NULL));
  }
}

static void add_skipped_kernel(comparison *c, const struct result *ran, const GPtrArray *bases,
                               const GPtrArray *candidates) {
  const struct result *skip = first_where(candidates, is_unavailable);
  skip = skip ? skip : first_of(candidates);
  if (ran) {
    add(c, fail_unless_accepted(c->policy, kernel_check(ran, skip, CHECK_PRESENCE),
                                "became a skip: %s", skip->reason));
  } else {
    const enum check check = is_of_bench(skip) ? check_of(skip) : CHECK_VERIFY;
    add_unchecked(c, kernel_check(first_of(bases), skip, check), skip->reason_code, skip->reason);
  }
}

static bool is_unaccepted_failure(const struct result *result) {
  return is_failure(result) && !is_accepted(result);
}

// NULL if each passed or was skipped.
static const struct result *gravest_of(const GPtrArray *results) {
  const struct result *gravest = first_where(results, is_unaccepted_failure);
  gravest = gravest ? gravest : first_where(results, is_inconclusive);
  return gravest ? gravest : first_where(results, is_accepted);
}

// The results of one kernel. `bases` is NULL if it is new.
static void compare_kernel(comparison *c, const GPtrArray *bases, const GPtrArray *candidates) {
  if (first_where(candidates, is_of_unknown_kind) || first_where(bases, is_of_unknown_kind)) {
    add_unchecked(c, kernel_check(first_of(bases), first_of(candidates), CHECK_VERIFY),
                  REASON_UNAVAILABLE, "this version does not know the `kind` of a stored result");
  }
  const struct result *base = first_where(bases, is_unskipped);
  const struct result *candidate = first_where(candidates, is_unskipped);
  if (bases) {
    compare_claims(c, base ? base : first_of(bases), candidate ? candidate : first_of(candidates));
  }
  if (!candidate) {
    add_skipped_kernel(c, base, bases, candidates);
    return;
  }
  const struct result *failure = gravest_of(candidates);
  if (failure) {
    struct result *result = gate_result(base, failure, CHECK_VERIFY);
    witness_assign(&result->failure, &failure->failure);
    g_ptr_array_extend(result->notes, failure->notes, NULL, NULL);
    result->known =
        (struct known_failure){.reason = failure->known.reason, .date = failure->known.date};
    add(c, conclude(result, failure->verdict, failure->reason_code, failure->reason));
    if (!is_accepted(failure)) {
      return;
    }
  }
  if (!failure && is_pass(candidate) && !(base && is_pass(base))) {
    add(c, conclude(kernel_check(base, candidate, CHECK_VERIFY), VERDICT_PASS, REASON_NONE, NULL))
        ->max_ulp = candidate->max_ulp;
  }
  const struct result *unavailable = first_where(base ? NULL : bases, is_unavailable);
  if (unavailable) {
    add_unchecked(c, kernel_check(unavailable, candidate, check_of(unavailable)),
                  REASON_UNAVAILABLE, intern_format("for the base, %s", unavailable->reason));
  } else if (base) {
    compare_measurements(c, bases, candidates);
  }
}

// For a kernel that only the base has. `namesake` holds the candidate's results of that backend,
// and `unloaded` its skip if it did not load; each may be NULL.
static void report_absence(comparison *c, const GPtrArray *bases, const GPtrArray *namesake,
                           const GPtrArray *unloaded) {
  const struct result *ran = first_where(bases, is_unskipped);
  const struct result *base = ran ? ran : first_of(bases);
  if (is_unloaded(base) && namesake) {
    add_unchecked(c, kernel_check(base, NULL, check_of(base)), REASON_UNAVAILABLE,
                  intern_format("for the base, %s", base->reason));
  } else if (ran || !unloaded) {
    add(c, fail_unless_accepted(c->policy, kernel_check(base, NULL, CHECK_PRESENCE), "%s%s",
                                unloaded ? "became a skip: " : "has disappeared",
                                unloaded ? first_of(unloaded)->reason : ""));
  }
}

void compare_results(const gate_policy *policy, const GPtrArray *base, const GPtrArray *candidate,
                     bool stored, GPtrArray *results) {
  g_autoptr(GPtrArray) uncovered = g_ptr_array_new();
  comparison c = {.policy = policy, .stored = stored, .results = results, .uncovered = uncovered};
  g_autoptr(grouping) bases = group_by(base, BY_KERNEL);
  g_autoptr(grouping) candidates = group_by(candidate, BY_KERNEL);
  g_autoptr(grouping) backends = group_by(candidate, BY_BACKEND);
  g_autoptr(GPtrArray) nameless = results_where(candidate, is_unloaded);
  g_autoptr(grouping) unloaded = group_by(nameless, BY_BACKEND);
  EACH_GROUP(group, candidates) {
    const GPtrArray *before = group_of(bases, first_of(group));
    const guint first_new = results->len;
    compare_kernel(&c, before, group);
    if (before && results->len > first_new &&
        domains_are_rounded(&first_of(before)->claim, &first_of(group)->claim)) {
      add_text(((struct result *)results->pdata[first_new])->notes,
               "its domain was compared to six digits, which is all that the stored file has; "
               "store it again with this version");
    }
  }
  EACH_GROUP(group, bases) {
    if (!group_of(candidates, first_of(group))) {
      report_absence(&c, group, group_of(backends, first_of(group)),
                     group_of(unloaded, first_of(group)));
    }
  }
  // Where nothing at all could be compared, the command refuses the call instead.
  if (first_where(results, is_unskipped)) {
    EACH_RESULT(skip, uncovered) {
      conclude(skip, VERDICT_INCONCLUSIVE, skip->reason_code,
               intern_format("the %s check ran on no problem: %s", CHECK_NAMES[skip->gate.check],
                             skip->reason));
    }
  }
}
