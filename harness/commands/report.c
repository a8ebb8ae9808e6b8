#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/errors.h"
#include "harness/io/result_file.h"
#include "reports/merge.h"
#include "reports/presentable.h"
#include "reports/results.h"
#include "reports/text.h"

// A file that cannot be read leaves a gap in the report, which the others still make.
static json_t *read_document(const char *path) {
  g_autoptr(GError) error = NULL;
  json_t *document = result_file_read(path, &error);
  if (!document) {
    return document_of_bad_file(path, error->message);
  }
  put_text(document, "file", path);
  return document;
}

static void write_reports(const options *given, const json_t *merged) {
  write_report_files(given, merged);
  if (given->json) {
    result_file_write(given->json, merged);
  }
  if (!given->outputs && !given->json) {
    print_document(stdout, merged, given->verbose);
  }
}

static int status_of(const json_t *merged) {
  if (!flag_at(merged, "complete")) {
    g_autoptr(json_t) shown = presentable(merged);
    FOR_EACH(gap, json_object_get(shown, "gaps")) { tell("%s", json_string_value(gap)); }
    return STATUS_MISUSE;
  }
  return status_of_verdicts(count_verdicts(document_results(merged)));
}

static int report(const options *given) {
  if (!given->operands) {
    die("report needs result files; see ulpbench report --help");
  }
  check_report_names(given);
  g_autoptr(json_t) documents = json_array();
  bool any_read = false;
  for (GStrv path = given->operands; *path; path++) {
    json_t *document = read_document(*path);
    any_read |= document_results(document) != NULL;
    json_array_append_new(documents, document);
  }
  g_autoptr(json_t) merged = documents_merge(documents);
  if (any_read) {
    write_reports(given, merged);
  }
  return status_of(merged);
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
