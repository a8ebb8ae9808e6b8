#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/commands/selecting.h"
#include "harness/commands/settings.h"
#include "harness/errors.h"
#include "harness/project/requests.h"
#include "reports/google_benchmark.h"

// So that they make one skip, not one for each problem.
static void leave_out_unmeasurable(const struct catalog *catalog) {
  EACH_POINTER(struct kernel, kernel, catalog->kernels) {
    if (!kernel->skip && site_is_emulated(kernel->site) && !kernel->site->target->count_unit) {
      kernel->skip =
          g_strdup_printf("%s gives neither time nor counts", kernel->site->target->name);
      kernel->skip_code = REASON_NOT_ASKED;
    }
  }
}

static int bench(const struct options *options) {
  if (options->suite && (options->inputs || options->values)) {
    die("--suite is for generated inputs, so it cannot go with --input");
  }
  bench_settings settings = bench_settings_of(options, "quick");
  settings.trials.lists_loops = options->verbose;
  g_autoptr(owned_assignments) assignments = read_inputs(options, false);
  g_autoptr(owned_catalog) catalog = select_kernels(options, WITH_PEERS);
  if (!options->backends) {
    leave_out_unmeasurable(catalog);
  }
  assign_kernels(options, catalog, assignments);
  struct document *document = document_begin(options);
  bench_kernels(&settings, assignments, document->results);
  catalog_append_skips(catalog, KIND_BENCH, document->results);
  accept_known_failures(options->backends, document->results, document->notes);
  if (options->benchmark_json) {
    write_output(options->benchmark_json, google_benchmark_text(document));
  }
  return document_end(options, document);
}

const command BENCH_COMMAND = {
    .name = "bench",
    .summary = "Time native kernels beside a copy of the same bytes; count emulated instructions.",
    .examples =
        "  ulpbench bench --op softmax\n"
        "  ulpbench bench --backend avx2 --variant default --suite models --json speed.json\n"
        "  ulpbench bench --op softmax --shape 8x128x49 --axis 1\n"
        "  ulpbench bench --op softmax --shape 64x1000 --layout padded:dense --offset 1\n",
    .takes = TAKES_KERNELS | TAKES_PROBLEMS | TAKES_GENERATOR | TAKES_BENCH | TAKES_TARGET |
             TAKES_PLACEMENT | TAKES_SHARD | TAKES_EXPORT | TAKES_RESULTS,
    .run = bench,
};
