#include "reports/pick.h"

#include <math.h>

#include "reports/wording.h"

static bool is_not_pass(const struct result *result) { return !is_pass(result); }

// A timed result, with the error and the verdict of all that is known of its kernel.
static struct result *entry_of(const struct result *timed, const GPtrArray *verified,
                               const GPtrArray *failures) {
  struct result *entry = result_copy(timed);
  g_array_set_size(entry->outputs, 0); // they describe the timed input alone
  g_array_set_size(entry->parts, 0);
  const struct result *doubt = failures ? first_of(failures) : first_where(verified, is_not_pass);
  if (failures) {
    witness_assign(&entry->failure, &doubt->failure);
    conclude(entry, VERDICT_FAIL, REASON_NONE, doubt->reason);
  } else if (doubt || !verified) {
    conclude(entry, VERDICT_INCONCLUSIVE, doubt ? doubt->reason_code : REASON_NONE,
             intern_format("was not verified%s%s", doubt ? ": " : "", doubt ? doubt->reason : ""));
  } else {
    EACH_RESULT(result, verified) { entry->max_ulp = fmax(entry->max_ulp, result->max_ulp); }
    entry->sample = first_of(verified)->sample;
    entry->sample_name = first_of(verified)->sample_name;
  }
  if (is_pass(entry) && isnan(cost_of(entry))) {
    conclude(entry, VERDICT_INCONCLUSIVE, REASON_UNAVAILABLE, "was not timed");
  }
  return entry;
}

// Over all the problems of a run. Keys compare in this order, and the lower is the more accurate.
enum { FEW_PROBLEMS, LARGEST_ERROR, EMULATED, TOTAL_COST, KEYS };
struct accuracy {
  double keys[KEYS];
};

static struct accuracy accuracy_of(const GPtrArray *kernel) {
  struct accuracy all = {.keys[EMULATED] = first_of(kernel)->execution != EXECUTION_NATIVE};
  EACH_RESULT(entry, kernel) {
    all.keys[FEW_PROBLEMS]--;
    all.keys[LARGEST_ERROR] = fmax(all.keys[LARGEST_ERROR], entry->max_ulp);
    all.keys[TOTAL_COST] += cost_of(entry);
  }
  return all;
}

// The first of the entries whose kernel is the most accurate, or NULL if none of them passed.
static const struct result *most_accurate(const GPtrArray *entries, const grouping *kernels) {
  const struct result *found = NULL;
  struct accuracy best = {0};
  g_autoptr(GPtrArray) sound = results_where(entries, is_pass);
  g_autoptr(grouping) rivals = group_by(sound, kernels->fields);
  EACH_GROUP(rival, rivals) {
    const struct accuracy own = accuracy_of(group_of(kernels, first_of(rival)));
    if (!found || compare_keys(own.keys, best.keys, KEYS) < 0) {
      found = first_of(rival);
      best = own;
    }
  }
  return found;
}

static bool is_within_budget(const struct result *entry) {
  return is_pass(entry) && entry->max_ulp <= entry->budget_ulp;
}

// `kernels` has the passing entries of every contest, and `family` those of this operation and
// types. So one kernel alone is called the most accurate, though another be closer on one problem.
static struct result *closest_miss(const GPtrArray *rivals, const GPtrArray *family,
                                   const grouping *kernels) {
  const struct result *closest = most_accurate(rivals, kernels);
  if (!closest) {
    return result_copy(lowest(rivals, cost_of, NULL));
  }
  const bool is_best =
      group_of(kernels, closest) == group_of(kernels, most_accurate(family, kernels));
  return conclude(result_copy(closest), VERDICT_FAIL, REASON_NONE,
                  intern_format(is_best ? "is the most accurate, yet not within %g %s"
                                        : "is not within %g %s, nor is any of its rivals",
                                closest->budget_ulp, unit_of(closest)));
}

static struct result *pick_among(const GPtrArray *rivals, const GPtrArray *family,
                                 const grouping *kernels) {
  g_autoptr(GPtrArray) within = results_where(rivals, is_within_budget);
  struct result *pick = within->len ? result_copy(lowest(within, cost_of, error_of))
                                    : closest_miss(rivals, family, kernels);
  pick->kind = KIND_PICK;
  EACH_RESULT(rival, rivals) {
    if (is_pass(rival) && rival->sample != pick->sample) {
      add_text(pick->notes, "was compared with kernels whose error comes from another sample");
      break;
    }
  }
  return pick;
}

static void note_passed_over(const GPtrArray *entries, GPtrArray *notes) {
  g_autoptr(GPtrArray) unsound = results_where(entries, is_not_pass);
  g_autoptr(grouping) kernels = group_by(unsound, BY_KERNEL);
  EACH_GROUP(kernel, kernels) {
    const struct result *first = first_of(kernel);
    add_text(notes, "%s %s %s %s cannot be chosen: %s", first->backend, first->op, first->types,
             first->variant, first->reason);
  }
}

void pick_kernels(const GPtrArray *timed, const GPtrArray *verified, double budget,
                  struct document *document) {
  g_autoptr(GPtrArray) failures = results_where(verified, is_failure);
  g_ptr_array_extend_and_steal(failures, results_where(timed, is_failure));
  g_autoptr(grouping) failed = group_by(failures, BY_KERNEL);
  g_autoptr(grouping) checks = group_by(verified, BY_KERNEL | BY_SHAPE);
  g_autoptr(GPtrArray) tried = results_where(timed, is_unskipped);
  g_autoptr(GPtrArray) entries = results_new();
  g_autoptr(grouping) contests = grouping_new(0);
  EACH_RESULT(result, tried) {
    struct result *entry = entry_of(result, group_of(checks, result), group_of(failed, result));
    entry->budget_ulp = budget;
    g_ptr_array_add(entries, entry);
    // Times compete with all other times, and counts with those of their own backend.
    g_autofree char *key =
        key_of(entry, BY_OP | BY_TYPES | BY_PROBLEM | BY_EXECUTION |
                          (entry->execution == EXECUTION_NATIVE ? 0 : BY_BACKEND));
    grouping_add(contests, key, entry);
  }
  g_autoptr(GPtrArray) sound = results_where(entries, is_pass);
  g_autoptr(grouping) kernels = group_by(sound, BY_KERNEL);
  g_autoptr(grouping) families = group_by(sound, BY_OP | BY_TYPES);
  EACH_GROUP(rivals, contests) {
    g_ptr_array_add(document->results,
                    pick_among(rivals, group_of(families, first_of(rivals)), kernels));
  }
  note_passed_over(entries, document->notes);
}
