#include <math.h>

#include "harness/bench/benchmarks.h"
#include "harness/bench/suites.h"
#include "harness/catalog/catalog.h"
#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/errors.h"
#include "harness/verify/verification.h"
#include "reports/kinds.h"
#include "reports/results.h"

static bool agree_on(const json_t *a, const json_t *b, const char *const *keys) {
  for (; *keys; keys++) {
    const json_t *value = json_object_get(a, *keys);
    if (value != json_object_get(b, *keys) && !json_equal(value, json_object_get(b, *keys))) {
      return false;
    }
  }
  return true;
}

// The largest error that verifying found on this shape, or infinity if the kernel failed.
static double measured_error(const json_t *timed, const json_t *verified) {
  static const char *const KERNEL_AND_SHAPE[] = {"backend", "op",   "types", "variant",
                                                 "shape",   "axis", NULL};
  double error = has_text(timed, "verdict", "pass") ? number_at(timed, "max_ulp") : INFINITY;
  for (size_t i = 0; i < json_array_size(verified); i++) {
    const json_t *result = json_array_get(verified, i);
    if (agree_on(timed, result, KERNEL_AND_SHAPE)) {
      error = has_text(result, "verdict", "pass") ? fmax(error, number_at(result, "max_ulp"))
                                                  : INFINITY;
    }
  }
  return error;
}

// Times compete with all other times, and counts with those of their own backend.
static bool compete(const json_t *a, const json_t *b) {
  static const char *const PROBLEM[] = {"op", "types", "shape", "axis", "input", "execution", NULL};
  return agree_on(a, b, PROBLEM) &&
         (has_text(a, "execution", "native") || has_text(a, "backend", text_at(b, "backend")));
}

// Within the budget the faster wins; beyond it, the more accurate.
static bool beats(const json_t *a, const json_t *b, double budget) {
  const double error = max_error(a);
  const double other_error = max_error(b);
  return error <= budget && other_error <= budget ? cost_of(a) < cost_of(b) : error < other_error;
}

static void choose(json_t *timed, const json_t *verified, double budget, json_t *picks) {
  for (size_t i = 0; i < json_array_size(timed); i++) {
    json_t *result = json_array_get(timed, i);
    if (has_text(result, "verdict", "skip")) {
      continue;
    }
    const double error = measured_error(result, verified);
    json_object_del(result, "max_ulp");
    put_number(result, "max_ulp", error);
    size_t rival = 0;
    while (rival < json_array_size(picks) && !compete(result, json_array_get(picks, rival))) {
      rival++;
    }
    if (rival == json_array_size(picks)) {
      json_array_append(picks, result);
    } else if (beats(result, json_array_get(picks, rival), budget)) {
      json_array_set(picks, rival, result);
    }
  }
  for (size_t i = 0; i < json_array_size(picks); i++) {
    json_t *result = json_array_get(picks, i);
    put_text(result, "kind", "pick");
    put_number(result, "budget_ulp", budget);
    if (!(number_at(result, "max_ulp") <= budget) && !has_text(result, "verdict", "inconclusive")) {
      put_text(result, "verdict", "fail");
      put_format(result, "reason", "is the most accurate, yet not within %g ULP", budget);
    }
  }
}

// A suite's shapes become the assignments' own, so that they are verified as well as timed.
static void adopt_suite(const options *given, const assignments *list) {
  for (guint i = 0; i < list->all->len && !brings_problems(given); i++) {
    assignment *family = list->all->pdata[i];
    g_autoptr(GArray) timed = timed_problems(given, family);
    for (guint k = 0; k < timed->len; k++) {
      problem next = g_array_index(timed, problem, k);
      next.where = family->base.where;
      g_array_append_vals(family->problems, &next,
                          next.source == g_array_index(timed, problem, 0).source);
    }
  }
}

static int pick(const options *asked_for) {
  if (asked_for->max_ulp < 0) {
    die("pick needs --max-ulp; see ulpbench pick --help");
  }
  options given = *asked_for;
  given.max_ulp = -1; // each kernel is held to its own claim, and then measured against the budget
  suite_named(given.suite);
  g_autoptr(assignments) list = assignments_new(&given, false);
  g_autoptr(catalog) selected = catalog_open(&given, COUNT_INSTRUCTIONS);
  for (guint i = 0; i < selected->kernels->len && !given.backends; i++) {
    kernel *k = selected->kernels->pdata[i];
    k->skip = k->skip || !site_is_emulated(k->place) ? k->skip : g_strdup("emulated");
  }
  catalog_assign(selected, list);
  adopt_suite(&given, list);
  json_t *document = output_begin(&given);
  json_auto_t *verified = json_array();
  json_auto_t *timed = json_array();
  verify_assignments(&given, list, verified);
  bench_assignments(&given, list, timed);
  choose(timed, verified, asked_for->max_ulp, document_results(document));
  if (!json_array_size(document_results(document))) {
    die("none of the selected kernels can be timed or counted here");
  }
  return output_end(&given, document);
}

const command PICK_COMMAND = {
    .name = "pick",
    .summary = "Find the fastest kernel whose measured error is within a budget, for each shape.",
    .examples = "  ulpbench pick --op softmax --types f32 --max-ulp 2\n"
                "  ulpbench pick --backend neon --op exp --types f32 --shape 1x4096 --max-ulp 1\n",
    .takes = TAKES_KERNELS | TAKES_PROBLEMS | TAKES_GENERATOR | TAKES_BENCH | TAKES_BOUND |
             TAKES_TARGET | TAKES_RESULTS,
    .run = pick,
};
