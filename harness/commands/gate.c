#include "harness/bench/suites.h"
#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/errors.h"
#include "harness/gate/gating.h"
#include "harness/io/files.h"
#include "harness/io/interrupt.h"
#include "reference/operation.h"
#include "reports/merge.h"

#define USUAL_POLICY "ulpbench-gate.ini"

static bool is_operation(const char *name) { return operation_named(name) != NULL; }

static gate_policy *policy_for(const options *given) {
  gate_policy *policy = policy_new();
  const char *path = given->policy ? given->policy : USUAL_POLICY;
  if (given->policy || g_file_test(path, G_FILE_TEST_EXISTS)) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) contents = read_file(path, &error);
    const char *defect = contents ? policy_read(policy, contents, is_operation) : error->message;
    if (defect) {
      die("%s: %s", path, defect);
    }
  }
  if (given->threshold && !policy_set_threshold(policy, given->threshold)) {
    die("--threshold takes a percentage of 0 or more, not '%s'", given->threshold);
  }
  return policy;
}

static int gate(const options *given) {
  if (count_of(given->operands) != 2) {
    die("gate needs a BASE and a CANDIDATE; see ulpbench gate --help");
  }
  check_report_names(given);
  suite_named(given->suite);
  g_autoptr(gate_policy) policy = policy_for(given);
  g_autoptr(sides) both = sides_open(given);
  json_t *document = output_begin(given);
  put_text(document, "base", both->base.operand);
  put_text(document, "candidate", both->candidate.operand);
  gate_sides(given, policy, both, document_results(document));
  if (!json_array_size(document_results(document)) && !interrupted()) {
    die("the two sides have nothing to compare");
  }
  json_t *notes = policy_notes(policy, document_results(document));
  if (both->base.is_stored || both->candidate.is_stored) {
    json_array_append_new(notes, json_string("time was not gated: stored timings come from another "
                                             "run or machine, and are not compared"));
  }
  json_object_set_new(document, "notes", notes);
  put_flag(document, "complete", !interrupted());
  g_autoptr(json_t) only = json_pack("[o]", json_deep_copy(document));
  g_autoptr(json_t) merged = documents_merge(only);
  write_report_files(given, merged);
  return output_end(given, document);
}

const command GATE_COMMAND = {
    .name = "gate",
    .operands = "BASE CANDIDATE",
    .summary = "Fail if the candidate is slower, less accurate or less complete than the base.",
    .examples = "  ulpbench gate old/mine.so new/mine.so\n"
                "  ulpbench gate old/backends new/backends --backend avx2 --output summary.md\n"
                "  ulpbench gate libold.so:my_exp libnew.so:my_exp --shape 1x4096 --threshold 1\n"
                "  ulpbench gate accuracy.json mine.so\n",
    .takes = TAKES_KERNELS | TAKES_PROBLEMS | TAKES_GENERATOR | TAKES_BENCH | TAKES_GATE |
             TAKES_TARGET | TAKES_OUTPUT | TAKES_RESULTS,
    .run = gate,
};
