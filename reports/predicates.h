// Tests and scores of a result.
#pragma once

#include "reports/groups.h"

result_test is_pass, is_failure, is_inconclusive, is_skipped;
result_test is_unskipped;
result_test is_listed; // has no verdict

// Whatever the verdict.
result_test is_of_bench, is_of_unknown_kind, is_default_variant, has_build;

// Of verify, judge or bench, and no skip.
result_test is_measurement;

// Which table shows it. A skip, and a result of unknown kind, is in none.
result_test is_pick, is_gated, is_verified, is_timed, is_counted;

// A failure that the project has accepted.
result_test is_accepted;

// Anything but a peer under `bench`, which is only there to be compared with.
result_test is_subject;
result_test is_peer_failure; // of such a peer

// Either of those: it is shown, but fails no run.
result_test is_excused;
result_test is_counted_failure; // any other

result_score error_of; // the largest
result_score largest_error_first;
result_score cost_of; // nanoseconds or instructions per element, or NaN

// Whether both met the same problems. Of files with no `sample`, only their number can tell.
bool same_sample(const struct result *a, const struct result *b);

// The first result whose build differs from an earlier one's, or NULL.
const struct result *first_of_other_build(const GPtrArray *results);

// The kernels that failed in any of the results, for group_of.
grouping *failed_kernels(const GPtrArray *results);

// A problem that a kernel does not take, or that cannot be measured on it, is no skip if that
// kernel was tried on another. A kernel that was tried on none keeps its skips. The two arrays
// borrow the results.
void split_by_applicability(const GPtrArray *results, GPtrArray *applied, GPtrArray *inapplicable);

typedef struct {
  size_t passed, failed, skipped, inconclusive;
  size_t accepted, excused; // the first are among the second
  size_t listed;
} verdict_counts;

verdict_counts count_verdicts(const GPtrArray *results);
