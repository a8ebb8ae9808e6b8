#include "harness/commands/output.h"

#include "harness/cases/case_file.h"
#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/io/interrupt.h"
#include "harness/targets/machine.h"
#include "harness/version.h"
#include "reports/formats/formats.h"
#include "reports/formats/text.h"

struct document *document_begin(const struct options *options) {
  g_autoptr(GDateTime) now = g_date_time_new_now_utc();
  g_autofree char *started = g_date_time_format(now, "%FT%TZ");
  struct document *document = document_create();
  document->version = ULPBENCH_VERSION;
  document->started = intern(started);
  document->seed = options->seed;
  GError *error = NULL;
  machine_identify(&document->machine, &error);
  die_on(error);
  if (options->shard) {
    document->shard = (struct shard){.index = options->shard_index + 1,
                                     .count = options->shard_count,
                                     .job = intern(options->job)};
  }
  interrupt_watch();
  return document;
}

void check_report_names(const struct options *options) {
  for (guint i = 0; i < count_of(options->outputs); i++) {
    if (!names_report_format(options->outputs[i])) {
      die("cannot tell the format of %s; end its name in " REPORT_EXTENSIONS, options->outputs[i]);
    }
  }
}

void write_output(const char *path, char *text) {
  GError *error = NULL;
  write_text(path, text, &error);
  die_on(error);
  g_free(text);
}

void write_report_files(const struct options *options, const struct document *document) {
  for (guint i = 0; i < count_of(options->outputs); i++) {
    write_output(options->outputs[i], report_text(options->outputs[i], document));
  }
}

int status_of_verdicts(verdict_counts counts, bool skips_are_misuse) {
  if (counts.failed) {
    return STATUS_FAILED;
  }
  if (counts.inconclusive) {
    return STATUS_UNDECIDED;
  }
  if (skips_are_misuse && counts.skipped && !counts.passed && !counts.accepted && !counts.listed) {
    tell("everything was skipped");
    return STATUS_MISUSE;
  }
  return STATUS_PASSED;
}

void print_results(FILE *stream, struct document *document, bool verbose) {
  EACH_RESULT(result, document->results) {
    result->failure.replay = short_replay_command(result->failure.replay);
  }
  print_document(stream, document, verbose);
}

int document_end(const struct options *options, struct document *document) {
  document->complete = !interrupted();
  if (options->json) {
    write_output(options->json, document_write(document));
  }
  const bool stdout_is_taken =
      g_strcmp0(options->json, "-") == 0 || g_strcmp0(options->benchmark_json, "-") == 0;
  print_results(stdout_is_taken ? stderr : stdout, document, options->verbose);
  const verdict_counts counts = count_verdicts(document->results);
  document_free(document);
  interrupt_pass_on();
  return status_of_verdicts(counts, !options->shard); // a shard leaves that to `report`
}
