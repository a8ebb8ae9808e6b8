#include "harness/commands/commands.h"
#include "harness/errors.h"
#include "harness/io/files.h"
#include "reports/html.h"
#include "reports/results.h"

static json_t *read_document(const char *path) {
  GError *error = NULL;
  g_autoptr(GBytes) contents = read_file(path, &error);
  json_t *document = contents ? document_parse(contents, &error) : NULL;
  if (!document) {
    die("%s: %s", path, error->message);
  }
  return document;
}

static int report(const options *given) {
  if (!given->operands || count_of(given->outputs) != 1) {
    die("report needs result files and one --output; see ulpbench report --help");
  }
  g_autofree char *output = g_ascii_strdown(given->outputs[0], -1);
  if (!g_str_has_suffix(output, ".html")) {
    die("cannot tell the format of %s; end its name in .html", given->outputs[0]);
  }
  json_t *documents = json_array();
  for (GStrv path = given->operands; *path; path++) {
    json_array_append_new(documents, read_document(*path));
  }
  g_autofree char *page = html_report(documents);
  write_file(given->outputs[0], page, strlen(page));
  json_decref(documents);
  return STATUS_PASSED;
}

const command REPORT_COMMAND = {
    .name = "report",
    .operands = "RESULT.json...",
    .summary = "Turn result files into one report.",
    .examples = "  ulpbench report accuracy.json speed.json --output report.html\n",
    .takes = TAKES_OUTPUT,
    .run = report,
};
