#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/commands/selecting.h"
#include "harness/commands/settings.h"
#include "harness/errors.h"
#include "harness/project/requests.h"

static int verify(const struct options *options) {
  if (options->exhaustive && brings_problems(options)) {
    die("--exhaustive makes its own inputs, so it cannot go with --input or --shape");
  }
  if (options->sample && (options->exhaustive || options->thorough || brings_problems(options))) {
    die("--sample cannot go with --exhaustive, --thorough, --input or --shape");
  }
  g_autoptr(owned_assignments) assignments = read_inputs(options, false);
  g_autoptr(owned_catalog) catalog =
      select_kernels(options, options->exhaustive ? 0 : EACH_VECTOR_LENGTH);
  assign_kernels(options, catalog, assignments);
  struct document *document = document_begin(options);
  const verify_settings settings = verify_settings_of(options);
  GError *error = NULL;
  verify_kernels(&settings, assignments, document->results, &error);
  die_on(error);
  catalog_append_skips(catalog, KIND_VERIFY, document->results);
  accept_known_failures(options->backends, document->results, document->notes);
  return document_end(options, document);
}

const command VERIFY_COMMAND = {
    .name = "verify",
    .summary = "Measure kernels' error against MPFR, and hold each to its claim.",
    .examples = "  ulpbench verify\n"
                "  ulpbench verify --backend avx2 --op exp --variant default --exhaustive\n"
                "  ulpbench verify --backend libmine.so:my_softmax\n"
                "  ulpbench verify --op softmax --input logits.npy --max-ulp 4\n",
    .takes = TAKES_KERNELS | TAKES_PROBLEMS | TAKES_GENERATOR | TAKES_VERIFY | TAKES_BOUND |
             TAKES_TARGET | TAKES_SHARD | TAKES_RESULTS,
    .run = verify,
};
