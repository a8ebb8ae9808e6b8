#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/commands/selecting.h"
#include "harness/commands/settings.h"
#include "harness/errors.h"
#include "harness/gate/gating.h"
#include "harness/io/files.h"
#include "harness/io/interrupt.h"
#include "harness/io/text.h"
#include "harness/project/requests.h"
#include "reference/operation.h"

static bool is_operation(const char *name) { return operation_named(name) != NULL; }

static gate_policy *policy_for(const struct options *options) {
  gate_policy *policy = policy_new();
  const char *path = options->policy ? options->policy : DEFAULT_POLICY;
  if (options->policy || g_file_test(path, G_FILE_TEST_EXISTS)) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) contents = read_file(path, &error);
    g_autofree char *text = contents ? text_decode(contents, &error) : NULL;
    const char *defect = text ? policy_read(policy, text, is_operation) : error->message;
    if (defect) {
      die("%s: %s", path, defect);
    }
  }
  if (options->threshold && !policy_set_threshold(policy, options->threshold)) {
    die("--threshold takes a percentage of 0 or more, not '%s'", options->threshold);
  }
  return policy;
}

// Which backends have kernels to compare is known only once both sides have been loaded and run.
static void note_idle_backends(GStrv backends, struct document *document) {
  for (GStrv name = backends; name && *name && !interrupted(); name++) {
    bool was_compared = false;
    EACH_RESULT(result, document->results) {
      was_compared |=
          is_named_after(result->backend, *name) || is_named_after(result->gate.base, *name);
    }
    if (!was_compared) {
      add_text(document->notes, "%s was not gated: none of its kernels is selected", *name);
    }
  }
}

static void check_operands(const struct options *options) {
  if (options->rev && count_of(options->operands) != 1) {
    die("gate --rev needs one CANDIDATE, such as ulpbench.ini or exp.c:my_exp");
  }
  if (!options->rev && count_of(options->operands) != 2) {
    die("gate needs a BASE and a CANDIDATE, or --rev and a CANDIDATE; see ulpbench gate --help");
  }
  if (options->build_base && !options->rev) {
    die("--build-base needs --rev");
  }
}

static int gate(const struct options *options) {
  check_operands(options);
  check_report_names(options);
  const bench_settings timing = bench_settings_of(options, "gate");
  gate_settings settings = {.catalog = catalog_settings_of(options, 0),
                            .verify = verify_settings_of(options),
                            .suite = timing.suite,
                            .times_every_problem = options->suite || brings_problems(options)};
  const side_settings operands = {
      .base = options->operands[0],
      .candidate = options->operands[!options->rev],
      .revision = {.revision = options->rev, .build = options->build_base},
      .given = &settings.catalog.given,
      .backends = options->backends,
      .wanted = settings.catalog.wanted,
      .seed = options->seed};
  GError *error = NULL;
  g_autoptr(sides) both = sides_open(&operands, &error);
  die_on(error);
  // Only now, since it may name an operation that a project's own reference defines.
  g_autoptr(gate_policy) policy = policy_for(options);
  settings.policy = policy;
  g_autoptr(owned_assignments) assignments = read_inputs(options, false);
  struct document *document = document_begin(options);
  document->base = intern(both->base.operand);
  document->candidate = intern(both->candidate.operand);
  gate_sides(&settings, both, assignments, document->results, &error);
  die_on(error);
  if (!document->results->len && !interrupted()) {
    die("the two sides have nothing to compare");
  }
  g_ptr_array_extend_and_steal(document->notes, distinct_texts(both->notes));
  note_idle_backends(options->backends, document);
  add_policy_notes(policy, document->results, document->notes);
  if (both->base.is_stored || both->candidate.is_stored) {
    add_text(document->notes, "time was not gated: stored timings come from another run or "
                              "machine, and are not compared");
  }
  document->complete = !interrupted();
  write_report_files(options, document);
  return document_end(options, document);
}

const command GATE_COMMAND = {
    .name = "gate",
    .operands = "[BASE] CANDIDATE",
    .summary = "Fail if the candidate is slower, less accurate or less complete than the base.",
    .examples = "  ulpbench gate old/mine.so new/mine.so\n"
                "  ulpbench gate --rev main ulpbench.ini\n"
                "  ulpbench gate old/backends new/backends --backend avx2 --output summary.md\n"
                "  ulpbench gate libold.so:my_exp libnew.so:my_exp --shape 1x4096 --threshold 1\n"
                "  ulpbench gate accuracy.json mine.so\n",
    .takes = TAKES_KERNELS | TAKES_PROBLEMS | TAKES_GENERATOR | TAKES_BENCH | TAKES_GATE |
             TAKES_TARGET | TAKES_OUTPUT | TAKES_RESULTS,
    .run = gate,
};
