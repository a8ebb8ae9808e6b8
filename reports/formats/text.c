#include "reports/formats/text.h"

#include <libsmartcols.h>
#include <unistd.h>

#include "reports/formats/presentable.h"
#include "reports/remarks.h"
#include "reports/tables/tables.h"
#include "reports/wording.h"

enum { MOST_NOTES = 20 };

typedef struct {
  FILE *stream;
  bool verbose, coloured;
  size_t hidden; // lines that `verbose` would add
} printer;

// NULL for none.
static const char *colour_of(const printer *out, const char *style) {
  static const char *const COLOURS[][2] = {
      {"pass", "\033[32m"},     {"fail", "\033[1;31m"},         {"skip", "\033[33m"},
      {"accepted", "\033[33m"}, {"inconclusive", "\033[1;33m"}, {"incomplete", "\033[1;33m"}};
  for (size_t i = 0; i < G_N_ELEMENTS(COLOURS) && out->coloured; i++) {
    if (strcmp(style, COLOURS[i][0]) == 0) {
      return COLOURS[i][1];
    }
  }
  return NULL;
}

static void print_coloured(const printer *out, const char *style, const char *text) {
  const char *colour = colour_of(out, style);
  fprintf(out->stream, "%s%s%s", colour ? colour : "", text, colour ? "\033[0m" : "");
}

// Frees the table.
static void print_table(const printer *out, struct table *taken) {
  g_autoptr(owned_table) table = taken;
  if (!table_rows(table)) {
    return;
  }
  struct libscols_table *layout = scols_new_table();
  scols_table_set_stream(layout, out->stream);
  scols_table_set_termforce(layout, SCOLS_TERMFORCE_NEVER); // never cut a figure to fit
  scols_table_set_column_separator(layout, "  ");
  scols_table_enable_colors(layout, out->coloured);
  for (size_t i = 0; i < table->width; i++) {
    const cell *heading = &table_row(table, 0)[i];
    scols_table_new_column(layout, heading->text, 0, heading->numeric ? SCOLS_FL_RIGHT : 0);
  }
  for (size_t row = 1; row <= table_rows(table); row++) {
    struct libscols_line *line = scols_table_new_line(layout, NULL);
    for (size_t i = 0; i < table->width; i++) {
      const cell *next = &table_row(table, row)[i];
      scols_line_set_data(line, i, next->text);
      scols_cell_set_color(scols_line_get_cell(line, i), colour_of(out, next->style));
    }
  }
  fprintf(out->stream, "%s\n", table->title);
  scols_print_table(layout);
  fputc('\n', out->stream);
  scols_unref_table(layout);
}

static void print_tables(printer *out, const GPtrArray *results) {
  bool folded[TABLE_ID_COUNT];
  for (table_id i = 0; i < TABLE_ID_COUNT; i++) {
    const size_t before = out->hidden;
    print_table(out, table_of(i, results, !out->verbose, &out->hidden));
    folded[i] = out->hidden > before;
  }
  g_autoptr(owned_table) parts = parts_of(results);
  if (out->verbose) {
    print_table(out, g_steal_pointer(&parts));
  } else {
    out->hidden += table_rows(parts);
  }
  if (folded[TABLE_SPEED]) { // folding may have hidden the winner of each problem
    g_autoptr(owned_table) advice = advice_of(results);
    if (table_rows(advice) <= MOST_UNFOLDED_ROWS) {
      print_table(out, g_steal_pointer(&advice));
    }
  }
  if (count_verdicts(results).listed > MOST_UNFOLDED_ROWS) {
    print_table(out, matrix_of(results));
  }
}

static void print_lines(printer *out, const char *label, const char *style, const GPtrArray *lines,
                        size_t most) {
  EACH_TEXT(line, lines) {
    if (out->verbose || line_index < most) {
      print_coloured(out, style, label);
      fprintf(out->stream, " %s\n", line);
    } else {
      out->hidden++;
    }
  }
}

static void print_complaints(const printer *out, const GPtrArray *results) {
  g_autoptr(GPtrArray) complaints = complaints_of(results);
  EACH_RESULT(result, complaints) {
    g_autofree char *headline = complaint_text(result);
    g_autofree char *details = failure_lines(result, "     ");
    const standing label = complaint_label(result);
    print_coloured(out, label.style, label.words);
    fprintf(out->stream, " %s\n%s", headline, details);
  }
}

static void print_totals(const printer *out, const struct document *document) {
  const verdict_counts counts = count_verdicts(document->results);
  g_autofree char *totals = verdict_counts_text(counts);
  g_autofree char *seed = seed_text(document->seed);
  g_autofree char *line = g_strconcat(document->complete ? "" : "Incomplete: ", totals, NULL);
  print_coloured(out, counts.listed ? "" : standing_of(document).style, line);
  fprintf(out->stream, *seed && !counts.listed ? " (seed %s)\n" : "\n", seed);
}

void print_document(FILE *stream, const struct document *document, bool verbose) {
  const char *no_colour = g_getenv("NO_COLOR");
  printer out = {stream, verbose,
                 .coloured = isatty(fileno(stream)) && !(no_colour && *no_colour) &&
                             g_strcmp0(g_getenv("TERM"), "dumb") != 0};
  g_autoptr(owned_document) shown = presentable(document);
  const GPtrArray *results = shown->results;
  g_autoptr(GPtrArray) notes = note_lines(shown);
  g_autoptr(GPtrArray) skips = skip_lines(results);
  print_tables(&out, results);
  print_lines(&out, "note", "", notes, MOST_NOTES);
  print_lines(&out, "skip", "skip", skips, SIZE_MAX);
  if (out.hidden) {
    fprintf(stream, "--verbose shows %zu more lines.\n", out.hidden);
  }
  print_complaints(&out, results);
  print_lines(&out, "INCOMPLETE", "incomplete", shown->gaps, SIZE_MAX);
  print_totals(&out, shown);
}
