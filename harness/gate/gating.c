#include "harness/gate/gating.h"

#include "harness/bench/benchmarks.h"
#include "harness/bench/measure.h"
#include "harness/gate/lineup.h"
#include "harness/gate/pairs.h"
#include "harness/io/interrupt.h"
#include "harness/io/progress.h"
#include "harness/verify/verification.h"
#include "reports/gate/comparison.h"
#include "reports/gate/verdict.h"
#include "reports/groups.h"

// Unless told, types other than f32 take only the suite's short rows and long rows.
enum { PROBLEMS_OF_OTHER_TYPES = 2 };

// The cases of one problem.
typedef struct {
  problem which;
  GArray *cases;
} heat;

static void case_clear(void *pointer) { json_decref(((timed_case *)pointer)->result); }
static void heat_clear(void *pointer) { g_array_unref(((heat *)pointer)->cases); }

static void verify_sides(const options *given, const sides *both, assignments *list) {
  g_autoptr(lineup) field = lineup_open(given, both, list, EACH_VECTOR_LENGTH);
  g_autoptr(json_t) verified = json_array();
  verify_assignments(given, field->list, verified);
  catalog_add_skips(field->joint, "verify", verified);
  lineup_file_results(field, verified);
}

static bool can_be_timed(const json_t *checked) {
  return has_text(checked, "verdict", "pass") && has_text(checked, "execution", "native");
}

// Tries the kernels on a problem, counts those that are emulated, and pairs the others.
static heat check_problem(const options *given, const lineup *field, const GPtrArray *kernels,
                          const problem *which) {
  g_autoptr(json_t) checked = json_array();
  check_and_count_family(given, kernels, which, checked);
  lineup_file_results(field, checked);
  heat next = {*which, g_array_new(FALSE, FALSE, sizeof(timed_case))};
  g_array_set_clear_func(next.cases, case_clear);
  FOR_EACH(base, checked) {
    FOR_EACH(candidate, checked) {
      timed_case pair = {.kernels = {kernels->pdata[base_index], kernels->pdata[candidate_index]}};
      if (lineup_pairs(field, pair.kernels[BASE], pair.kernels[CANDIDATE]) && can_be_timed(base) &&
          can_be_timed(candidate)) {
        pair.result = gate_result(base, candidate, "time");
        g_array_append_val(next.cases, pair);
      }
    }
  }
  return next;
}

static GArray *check_problems(const options *given, const lineup *field, bool every_problem) {
  GArray *heats = g_array_new(FALSE, FALSE, sizeof(heat));
  g_array_set_clear_func(heats, heat_clear);
  progress_start("check", field->list->all->len);
  for (guint i = 0; i < field->list->all->len; i++) {
    const assignment *family = field->list->all->pdata[i];
    g_autoptr(GArray) problems = timed_problems(given, family);
    const guint most =
        every_problem || only_f32(family->base.types) ? G_MAXUINT : PROBLEMS_OF_OTHER_TYPES;
    for (guint k = 0; k < MIN(problems->len, most) && !interrupted(); k++) {
      const heat next =
          check_problem(given, field, family->kernels, &g_array_index(problems, problem, k));
      g_array_append_val(heats, next);
    }
    progress_advance(1);
  }
  progress_finish();
  return heats;
}

static void time_heats(const options *given, const gate_policy *policy, const GArray *heats,
                       json_t *results) {
  size_t all_cases = 0;
  for (guint i = 0; i < heats->len; i++) {
    all_cases += g_array_index(heats, heat, i).cases->len;
  }
  progress_start("time", (double)all_cases);
  for (guint i = 0; i < heats->len && !interrupted(); i++) {
    const heat *next = &g_array_index(heats, heat, i);
    if (next->cases->len) {
      time_cases(given, policy, &next->which, next->cases, all_cases);
    }
    for (guint k = 0; k < next->cases->len; k++) {
      json_array_append(results, g_array_index(next->cases, timed_case, k).result);
    }
    progress_advance(next->cases->len);
  }
  progress_finish();
}

static bool has_costs(const side *one) {
  g_autoptr(json_t) benched = results_with(one->results, "kind", "bench");
  return !one->is_stored || json_array_size(benched);
}

void gate_sides(const options *given, const gate_policy *policy, const sides *both,
                json_t *results) {
  const bool stored = both->base.is_stored || both->candidate.is_stored;
  g_autoptr(json_t) timed = json_array();
  g_autoptr(assignments) list = assignments_new(given, false);
  verify_sides(given, both, list);
  if (has_costs(&both->base) && has_costs(&both->candidate) && !interrupted()) {
    g_autoptr(lineup) field = lineup_open(given, both, list, COUNT_INSTRUCTIONS);
    g_autoptr(GArray) heats =
        check_problems(given, field, stored || given->suite || brings_problems(given));
    time_heats(given, policy, heats, timed);
  }
  compare_results(policy, both->base.results, both->candidate.results, stored, results);
  json_array_extend(results, timed);
}
