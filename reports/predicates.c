#include "reports/predicates.h"

bool is_pass(const struct result *result) { return result->verdict == VERDICT_PASS; }
bool is_failure(const struct result *result) { return result->verdict == VERDICT_FAIL; }
bool is_inconclusive(const struct result *result) {
  return result->verdict == VERDICT_INCONCLUSIVE;
}
bool is_skipped(const struct result *result) { return result->verdict == VERDICT_SKIP; }
bool is_unskipped(const struct result *result) { return !is_skipped(result); }
bool is_listed(const struct result *result) { return result->verdict == VERDICT_NONE; }
bool is_of_bench(const struct result *result) { return result->kind == KIND_BENCH; }
bool is_of_unknown_kind(const struct result *result) { return result->kind == KIND_NONE; }
bool is_default_variant(const struct result *result) {
  return strcmp(result->variant, "default") == 0;
}
bool has_build(const struct result *result) { return *result->build; }
bool is_pick(const struct result *result) {
  return result->kind == KIND_PICK && !is_skipped(result);
}
bool is_gated(const struct result *result) {
  return result->kind == KIND_GATE && !is_skipped(result);
}

bool is_measurement(const struct result *result) {
  const enum kind kind = result->kind;
  return (kind == KIND_VERIFY || kind == KIND_JUDGE || kind == KIND_BENCH) && !is_listed(result) &&
         !is_skipped(result);
}

bool is_verified(const struct result *result) {
  return is_measurement(result) && result->kind != KIND_BENCH;
}
bool is_timed(const struct result *result) {
  return is_measurement(result) && result->timing.ns_per_element > 0;
}
bool is_counted(const struct result *result) {
  return is_measurement(result) && result->counting.per_element >= 0;
}

bool is_accepted(const struct result *result) {
  return is_failure(result) && *result->known.reason;
}

bool is_subject(const struct result *result) { return !(result->peer && is_of_bench(result)); }

bool is_peer_failure(const struct result *result) {
  return is_failure(result) && !is_subject(result) && !is_accepted(result);
}

bool is_excused(const struct result *result) {
  return is_accepted(result) || is_peer_failure(result);
}

bool is_counted_failure(const struct result *result) {
  return is_failure(result) && !is_excused(result);
}

double error_of(const struct result *result) { return result->max_ulp; }
double largest_error_first(const struct result *result) { return -result->max_ulp; }

double cost_of(const struct result *result) {
  return is_timed(result) ? result->timing.ns_per_element : result->counting.per_element;
}

bool same_sample(const struct result *a, const struct result *b) {
  return a->sample && b->sample ? a->sample == b->sample
                                : a->problems + a->refused == b->problems + b->refused;
}

const struct result *first_of_other_build(const GPtrArray *results) {
  const struct result *first = first_where(results, has_build);
  EACH_RESULT(result, results) {
    if (has_build(result) && strcmp(result->build, first->build) != 0) {
      return result;
    }
  }
  return NULL;
}

grouping *failed_kernels(const GPtrArray *results) {
  g_autoptr(GPtrArray) failed = results_where(results, is_failure);
  return group_by(failed, BY_KERNEL);
}

// The gate gives REASON_NOT_APPLICABLE also to gaps in its checks, such as a base that fails.
static bool may_not_apply(const struct result *result) {
  return is_skipped(result) &&
         (result->reason_code == REASON_REFUSED ||
          (result->reason_code == REASON_NOT_APPLICABLE && result->kind != KIND_GATE));
}

// A kernel that bench took by default, though its target gives neither time nor counts.
static bool is_unasked_bench(const struct result *result) {
  return is_skipped(result) && is_of_bench(result) && result->reason_code == REASON_NOT_ASKED;
}

void split_by_applicability(const GPtrArray *results, GPtrArray *applied, GPtrArray *inapplicable) {
  g_autoptr(GPtrArray) tried = results_where(results, is_unskipped);
  g_autoptr(grouping) kernels = group_by(tried, BY_KIND | BY_KERNEL | BY_SITE);
  const bool has_bench = first_where(tried, is_of_bench);
  EACH_RESULT(result, results) {
    const bool is_aside = (may_not_apply(result) && group_of(kernels, result)) ||
                          (is_unasked_bench(result) && has_bench);
    g_ptr_array_add(is_aside ? inapplicable : applied, result);
  }
}

verdict_counts count_verdicts(const GPtrArray *results) {
  verdict_counts counts = {0};
  EACH_RESULT(result, results) {
    counts.passed += is_pass(result);
    counts.failed += is_counted_failure(result);
    counts.accepted += is_accepted(result);
    counts.excused += is_excused(result);
    counts.skipped += is_skipped(result);
    counts.inconclusive += is_inconclusive(result);
    counts.listed += is_listed(result);
  }
  return counts;
}
