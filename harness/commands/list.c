#include "harness/catalog/catalog.h"
#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "reports/results.h"

static int list(const options *given) {
  g_autoptr(catalog) selected = catalog_open(given, WITH_PEERS | ONLY_LISTED);
  json_t *document = output_begin(given);
  for (guint i = 0; i < selected->kernels->len; i++) {
    const kernel *k = selected->kernels->pdata[i];
    json_t *result = kernel_result(k, "list");
    json_array_append_new(document_results(document),
                          k->skip ? with_verdict(result, "skip", k->skip) : result);
  }
  return output_end(given, document);
}

const command LIST_COMMAND = {
    .name = "list",
    .summary = "Show the kernels, what each claims, and how it runs here.",
    .examples = "  ulpbench list\n"
                "  ulpbench list --backend avx2 --op raddstoreexpminusmax\n",
    .takes = TAKES_KERNELS | TAKES_RESULTS,
    .run = list,
};
