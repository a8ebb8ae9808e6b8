#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/errors.h"
#include "harness/io/result_file.h"
#include "reports/formats/presentable.h"
#include "reports/merge/merge.h"

static void write_reports(const struct options *options, struct document *merged) {
  write_report_files(options, merged);
  if (options->json) {
    write_output(options->json, document_write(merged));
  }
  if (!options->outputs && !options->json) {
    print_results(stdout, merged, options->verbose);
  }
}

// A file that cannot be read leaves a gap in the report, which the others still make.
static int report(const struct options *options) {
  if (!options->operands) {
    die("report needs result files; see ulpbench report --help");
  }
  check_report_names(options);
  g_autoptr(GPtrArray) documents = g_ptr_array_new_with_free_func((GDestroyNotify)document_free);
  bool any_read = false;
  bool any_shard = false;
  for (GStrv path = options->operands; *path; path++) {
    g_autoptr(GError) error = NULL;
    struct document *document = result_file_read(*path, &error);
    any_read |= document != NULL;
    document = document ? document : document_of_bad_file(*path, error->message);
    any_shard |= document->shard.count > 0;
    document->file = intern(*path);
    g_ptr_array_add(documents, document);
  }
  g_autoptr(owned_document) merged = documents_merge(documents);
  if (any_read) {
    write_reports(options, merged);
  }
  EACH_TEXT(gap, merged->gaps) { tell("%s", printable(gap)); }
  return merged->complete ? status_of_verdicts(count_verdicts(merged->results), any_shard)
                          : STATUS_MISUSE;
}

const command REPORT_COMMAND = {
    .name = "report",
    .operands = "RESULT.json...",
    .summary =
        "Merge result files and shards into HTML, Markdown, CSV or JUnit XML, or print them.",
    .examples = "  ulpbench report accuracy.json speed.json --output report.html\n"
                "  ulpbench report shard-*.json --output summary.md --output junit.xml\n"
                "  ulpbench report accuracy.json --verbose\n",
    .takes = TAKES_OUTPUT | TAKES_RESULTS,
    .run = report,
};
