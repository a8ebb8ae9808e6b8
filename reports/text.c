#include "reports/text.h"

#include <libsmartcols.h>

#include "reports/digest.h"
#include "reports/results.h"

enum { MOST_UNFOLDED_ROWS = 40 };

// A name from a backend must not steer the terminal.
static void print_line(FILE *stream, const char *prefix, const char *text) {
  fputs(prefix, stream);
  for (; *text; text++) {
    fputc(g_ascii_iscntrl(*text) ? ' ' : *text, stream);
  }
  fputc('\n', stream);
}

static void print_table(FILE *stream, const table_kind *kind, const json_t *rows) {
  struct libscols_table *table = scols_new_table();
  scols_table_set_stream(table, stream);
  scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER); // never cut a figure to fit
  scols_table_set_column_separator(table, "  ");
  for (const column *each = kind->columns; each->heading; each++) {
    const int hidden = column_is_used(each, rows) ? 0 : SCOLS_FL_HIDDEN;
    scols_table_new_column(table, each->heading, 0, hidden | (each->format ? SCOLS_FL_RIGHT : 0));
  }
  for (size_t row = 0; row < json_array_size(rows); row++) {
    struct libscols_line *line = scols_table_new_line(table, NULL);
    for (size_t i = 0; kind->columns[i].heading; i++) {
      scols_line_refer_data(line, i, cell_text(&kind->columns[i], json_array_get(rows, row)));
    }
  }
  fprintf(stream, "%s\n", kind->title);
  scols_print_table(table);
  fputc('\n', stream);
  scols_unref_table(table);
}

static void print_failure(FILE *stream, const json_t *result) {
  g_autofree char *subject = subject_text(result);
  g_autofree char *execution = execution_text(result);
  g_autofree char *headline =
      g_strdup_printf("%s [%s] %s", subject, execution, text_at(result, "reason"));
  g_autofree char *details = failure_details(result);
  g_auto(GStrv) lines = g_strsplit(g_strchomp(details), "\n", -1);
  print_line(stream, "FAIL ", headline);
  for (GStrv line = lines; *line; line++) {
    print_line(stream, "     ", *line);
  }
}

void print_document(FILE *stream, const json_t *document, bool verbose) {
  const json_t *results = document_results(document);
  size_t hidden = 0;
  for (const table_kind *kind = TABLE_KINDS; kind->title; kind++) {
    json_t *all = rows_of(kind, results);
    json_t *rows = verbose || json_array_size(all) <= MOST_UNFOLDED_ROWS ? json_incref(all)
                                                                         : fold_variants(all);
    hidden += json_array_size(all) - json_array_size(rows);
    if (json_array_size(rows)) {
      print_table(stream, kind, rows);
    }
    json_decref(rows);
    json_decref(all);
  }
  g_auto(GStrv) skips = skip_lines(results);
  for (GStrv line = skips; *line; line++) {
    print_line(stream, "skip ", *line);
  }
  for (size_t i = 0; i < json_array_size(results); i++) {
    if (has_text(json_array_get(results, i), "verdict", "fail")) {
      print_failure(stream, json_array_get(results, i));
    }
  }
  if (hidden) {
    fprintf(stream, "--verbose shows %zu more lines.\n", hidden);
  }
  const verdict_counts counts = count_verdicts(results);
  g_autofree char *totals = verdict_counts_text(counts);
  fprintf(stream, counts.listed ? "%s\n" : "%s (seed %" JSON_INTEGER_FORMAT ")\n", totals,
          json_integer_value(json_object_get(document, "seed")));
}
