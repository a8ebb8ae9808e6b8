#include "harness/gate/gating.h"

#include "harness/bench/measure.h"
#include "harness/gate/lineup.h"
#include "harness/gate/pairs.h"
#include "harness/io/interrupt.h"
#include "harness/io/progress.h"
#include "harness/project/requests.h"
#include "reports/gate/comparison.h"
#include "reports/gate/verdict.h"
#include "reports/predicates.h"

// Unless told, types other than f32 take only the suite's short rows and long rows, on
// each of its inputs.
enum { PROBLEMS_OF_OTHER_TYPES = 2 };

// The cases of one problem.
typedef struct {
  struct problem problem;
  GArray *cases;
} case_group;

static void case_clear(void *pointer) { result_free(((timed_case *)pointer)->result); }
static void case_group_clear(void *pointer) { g_array_unref(((case_group *)pointer)->cases); }

// Of the kernels that cannot run at all in this step.
static void add_skips(const struct lineup *lineup, enum kind kind) {
  g_autoptr(GPtrArray) skips = results_new();
  catalog_append_skips(lineup->joint, kind, skips);
  lineup_add_to_sides(lineup, skips);
}

static struct lineup *open_with(const gate_settings *settings, catalog_flags flags,
                                const sides *both, struct assignments *assignments,
                                GError **error) {
  catalog_settings with_flags = settings->catalog;
  with_flags.flags = flags;
  return lineup_open(with_flags, both, assignments, error);
}

static gboolean verify_sides(const gate_settings *settings, const sides *both,
                             struct assignments *assignments, GError **error) {
  g_autoptr(owned_lineup) lineup =
      open_with(settings, EACH_VECTOR_LENGTH, both, assignments, error);
  g_autoptr(GPtrArray) verified = results_new();
  if (!lineup) {
    return FALSE;
  }
  catalog_tell_assumptions(lineup->joint);
  if (!verify_kernels(&settings->verify, lineup->assignments, verified, error)) {
    return FALSE;
  }
  lineup_add_to_sides(lineup, verified);
  add_skips(lineup, KIND_VERIFY);
  return TRUE;
}

static bool can_be_timed(const struct result *checked) {
  return is_pass(checked) && checked->execution == EXECUTION_NATIVE;
}

// Tries the kernels on a problem, counts those that are emulated, and pairs the others.
static case_group check_problem(const gate_settings *settings, const struct lineup *lineup,
                                const GPtrArray *kernels, const struct problem *problem) {
  g_autoptr(GPtrArray) checked = results_new();
  check_and_count_kernels(settings->verify.trials, kernels, problem, checked);
  lineup_add_to_sides(lineup, checked);
  case_group next = {*problem, g_array_new(FALSE, FALSE, sizeof(timed_case))};
  g_array_set_clear_func(next.cases, case_clear);
  EACH_RESULT(base, checked) {
    EACH_RESULT(candidate, checked) {
      timed_case pair = {.kernels = {kernels->pdata[base_index], kernels->pdata[candidate_index]}};
      if (lineup_pairs(lineup, pair.kernels[BASE], pair.kernels[CANDIDATE]) && can_be_timed(base) &&
          can_be_timed(candidate)) {
        pair.result = gate_result(base, candidate, CHECK_TIME);
        pair.result->gate.base = intern(base_name_in(base->backend));
        g_array_append_val(next.cases, pair);
      }
    }
  }
  return next;
}

static GArray *check_problems(const gate_settings *settings, const struct lineup *lineup,
                              bool every_problem) {
  GArray *groups = g_array_new(FALSE, FALSE, sizeof(case_group));
  g_array_set_clear_func(groups, case_group_clear);
  progress_start("check", lineup->assignments->all->len);
  for (guint i = 0; i < lineup->assignments->all->len; i++) {
    const struct assignment *assignment = lineup->assignments->all->pdata[i];
    g_autoptr(GArray) problems = timed_problems(settings->suite, assignment);
    g_autoptr(GHashTable) taken = counter_new();
    for (guint k = 0; k < problems->len && !interrupted(); k++) {
      const struct problem *problem = &g_array_index(problems, struct problem, k);
      if (every_problem || only_f32(assignment->base.types) ||
          count_occurrence(taken, problem->source->name) <= PROBLEMS_OF_OTHER_TYPES) {
        const case_group next = check_problem(settings, lineup, assignment->kernels, problem);
        g_array_append_val(groups, next);
      }
    }
    progress_advance(1);
  }
  progress_finish();
  return groups;
}

static void time_groups(const gate_settings *settings, const GArray *groups, GPtrArray *results) {
  size_t all_cases = 0;
  for (guint i = 0; i < groups->len; i++) {
    all_cases += g_array_index(groups, case_group, i).cases->len;
  }
  progress_start("time", (double)all_cases);
  for (guint i = 0; i < groups->len && !interrupted(); i++) {
    const case_group *next = &g_array_index(groups, case_group, i);
    if (next->cases->len) {
      time_cases(settings->verify.trials, settings->policy, &next->problem, next->cases, all_cases);
    }
    for (guint k = 0; k < next->cases->len; k++) {
      g_ptr_array_add(results, g_steal_pointer(&g_array_index(next->cases, timed_case, k).result));
    }
    progress_advance(next->cases->len);
  }
  progress_finish();
}

static bool has_costs(const side *one) {
  return !one->is_stored || first_where(one->results, is_of_bench);
}

gboolean gate_sides(const gate_settings *settings, const sides *both,
                    struct assignments *assignments, GPtrArray *results, GError **error) {
  const bool stored = both->base.is_stored || both->candidate.is_stored;
  if (!verify_sides(settings, both, assignments, error)) {
    return FALSE;
  }
  g_autoptr(GPtrArray) timed = results_new();
  if (has_costs(&both->base) && has_costs(&both->candidate) && !interrupted()) {
    g_autoptr(owned_lineup) lineup = open_with(settings, 0, both, assignments, error);
    if (!lineup) {
      return FALSE;
    }
    g_autoptr(GArray) groups =
        check_problems(settings, lineup, stored || settings->times_every_problem);
    add_skips(lineup, KIND_BENCH);
    time_groups(settings, groups, timed);
  }
  accept_known_failures((char *[]){(char *)both->candidate.operand, NULL}, both->candidate.results,
                        both->notes);
  compare_results(settings->policy, both->base.results, both->candidate.results, stored, results);
  g_ptr_array_extend_and_steal(results, g_steal_pointer(&timed));
  return TRUE;
}
