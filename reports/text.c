#include "reports/text.h"

#include <libsmartcols.h>
#include <unistd.h>

#include "reports/presentable.h"
#include "reports/remarks.h"
#include "reports/tables/advice.h"
#include "reports/tables/matrix.h"
#include "reports/tables/result_tables.h"
#include "reports/wording.h"

enum { MOST_NOTES = 20 };

typedef struct {
  FILE *stream;
  bool verbose, coloured;
  size_t hidden; // lines that `verbose` would add
} printer;

// NULL for none.
static const char *colour_of(const printer *out, const char *verdict) {
  static const char *const COLOURS[][2] = {{"pass", "\033[32m"},
                                           {"fail", "\033[1;31m"},
                                           {"skip", "\033[33m"},
                                           {"inconclusive", "\033[1;33m"},
                                           {"incomplete", "\033[1;33m"}};
  for (size_t i = 0; i < G_N_ELEMENTS(COLOURS) && out->coloured; i++) {
    if (strcmp(verdict, COLOURS[i][0]) == 0) {
      return COLOURS[i][1];
    }
  }
  return NULL;
}

static void print_coloured(const printer *out, const char *verdict, const char *text) {
  const char *colour = colour_of(out, verdict);
  fprintf(out->stream, "%s%s%s", colour ? colour : "", text, colour ? "\033[0m" : "");
}

// Frees the sheet.
static void print_sheet(const printer *out, sheet *taken) {
  g_autoptr(sheet) source = taken;
  if (!sheet_rows(source)) {
    return;
  }
  struct libscols_table *table = scols_new_table();
  scols_table_set_stream(table, out->stream);
  scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER); // never cut a figure to fit
  scols_table_set_column_separator(table, "  ");
  scols_table_enable_colors(table, out->coloured);
  for (size_t i = 0; i < source->width; i++) {
    const cell *heading = &sheet_row(source, 0)[i];
    scols_table_new_column(table, heading->text, 0, heading->numeric ? SCOLS_FL_RIGHT : 0);
  }
  for (size_t row = 1; row <= sheet_rows(source); row++) {
    struct libscols_line *line = scols_table_new_line(table, NULL);
    for (size_t i = 0; i < source->width; i++) {
      const cell *next = &sheet_row(source, row)[i];
      scols_line_set_data(line, i, next->text);
      scols_cell_set_color(scols_line_get_cell(line, i), colour_of(out, next->verdict));
    }
  }
  fprintf(out->stream, "%s\n", source->title);
  scols_print_table(table);
  fputc('\n', out->stream);
  scols_unref_table(table);
}

static void print_tables(printer *out, const json_t *results) {
  bool folded[TABLE_KIND_COUNT];
  for (table_id i = 0; i < TABLE_KIND_COUNT; i++) {
    const size_t before = out->hidden;
    print_sheet(out, table_of(i, results, !out->verbose, &out->hidden));
    folded[i] = out->hidden > before;
  }
  if (folded[TABLE_SPEED]) { // folding may have hidden the winner of each problem
    g_autoptr(sheet) advice = advice_of(results);
    if (sheet_rows(advice) <= MOST_UNFOLDED_ROWS) {
      print_sheet(out, g_steal_pointer(&advice));
    }
  }
  if (count_verdicts(results).listed > MOST_UNFOLDED_ROWS) {
    print_sheet(out, matrix_of(results));
  }
}

static void print_lines(printer *out, const char *label, const char *verdict, const json_t *lines,
                        size_t most) {
  FOR_EACH(line, lines) {
    if (out->verbose || line_index < most) {
      print_coloured(out, verdict, label);
      fprintf(out->stream, " %s\n", json_string_value(line));
    } else {
      out->hidden++;
    }
  }
}

static void print_complaints(const printer *out, const json_t *results) {
  g_autoptr(json_t) complaints = complaints_of(results);
  FOR_EACH(result, complaints) {
    g_autofree char *headline = complaint_text(result);
    g_autofree char *details = failure_lines(result, "     ");
    print_coloured(out, text_at(result, "verdict"),
                   has_text(result, "verdict", "fail") ? "FAIL" : "INCONCLUSIVE");
    fprintf(out->stream, " %s\n%s", headline, details);
  }
}

static void print_totals(const printer *out, const json_t *document) {
  const verdict_counts counts = count_verdicts(document_results(document));
  g_autofree char *totals = verdict_counts_text(counts);
  g_autofree char *seed = seed_text(document);
  g_autofree char *line =
      g_strconcat(flag_at(document, "complete") ? "" : "Incomplete: ", totals, NULL);
  print_coloured(out, counts.listed ? "" : standing_of(document).verdict, line);
  fprintf(out->stream, *seed && !counts.listed ? " (seed %s)\n" : "\n", seed);
}

void print_document(FILE *stream, const json_t *document, bool verbose) {
  const char *no_colour = g_getenv("NO_COLOR");
  printer out = {stream, verbose,
                 .coloured = isatty(fileno(stream)) && !(no_colour && *no_colour) &&
                             g_strcmp0(g_getenv("TERM"), "dumb") != 0};
  g_autoptr(json_t) shown = presentable(document);
  const json_t *results = document_results(shown);
  g_autoptr(json_t) notes = note_lines(shown);
  g_autoptr(json_t) skips = skip_lines(results);
  print_tables(&out, results);
  print_lines(&out, "note", "", notes, MOST_NOTES);
  print_lines(&out, "skip", "skip", skips, SIZE_MAX);
  if (out.hidden) {
    fprintf(stream, "--verbose shows %zu more lines.\n", out.hidden);
  }
  print_complaints(&out, results);
  print_lines(&out, "INCOMPLETE", "incomplete", json_object_get(shown, "gaps"), SIZE_MAX);
  print_totals(&out, shown);
}
