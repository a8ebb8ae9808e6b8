#include "reports/pick.h"
#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/commands/selecting.h"
#include "harness/commands/settings.h"
#include "harness/errors.h"
#include "harness/io/interrupt.h"

// A suite's shapes become the assignments' own, so that they are verified as well as timed. The
// suite has each shape once per kind of input, so only those of the first kind are taken.
static void adopt_suite(const suite *chosen, const struct assignments *assignments) {
  EACH_POINTER(struct assignment, assignment, assignments->all) {
    g_autoptr(GArray) timed = timed_problems(chosen, assignment);
    for (guint i = 0; i < timed->len; i++) {
      struct problem next = g_array_index(timed, struct problem, i);
      next.placement = assignment->base.placement;
      if (next.source == g_array_index(timed, struct problem, 0).source) {
        g_array_append_val(assignment->problems, next);
      }
    }
  }
}

static int pick(const struct options *given) {
  if (given->max_ulp < 0) {
    die("pick needs --max-ulp; see ulpbench pick --help");
  }
  struct options options = *given;
  // Each kernel is verified against its own claim. Only the choice among them uses --max-ulp.
  options.max_ulp = -1;
  const bench_settings timing = bench_settings_of(&options, "quick");
  const verify_settings verifying = verify_settings_of(&options);
  g_autoptr(owned_assignments) assignments = read_inputs(&options, false);
  g_autoptr(owned_catalog) catalog = select_kernels(&options, 0);
  EACH_POINTER(struct kernel, k, catalog->kernels) {
    if (!options.backends && !k->skip && site_is_emulated(k->site)) {
      k->skip = g_strdup("emulated");
    }
  }
  assign_kernels(&options, catalog, assignments);
  if (!brings_problems(&options)) {
    adopt_suite(timing.suite, assignments);
  }
  struct document *document = document_begin(&options);
  g_autoptr(GPtrArray) verified = results_new();
  g_autoptr(GPtrArray) timed = results_new();
  GError *error = NULL;
  verify_kernels(&verifying, assignments, verified, &error);
  die_on(error);
  bench_kernels(&timing, assignments, timed);
  pick_kernels(timed, verified, given->max_ulp, document);
  if (!document->results->len && !interrupted()) {
    die("none of the selected kernels can be timed or counted here");
  }
  return document_end(&options, document);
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
