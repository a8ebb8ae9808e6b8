#include "reports/formats/text_table.h"

#include "reports/formats/colour.h"
#include "reports/formats/wrapping.h"
#include "reports/groups.h"

enum { GAP = 2, INDENT = 4 };

typedef enum { IN_ROW, IN_TITLE, IN_SECTION, UNDER_ROW, NOWHERE } place;

typedef struct {
  const cell *heading;
  place place;
  size_t width;
} placed_column;

typedef struct {
  const struct table *table;
  placed_column *columns;
  place for_details;
} table_plan;

static bool names_subject(const placed_column *next) {
  return next->heading->role == ROLE_NAME || next->heading->role == ROLE_SETTING;
}

static placed_column measure_column(const struct table *table, size_t index, place for_details) {
  placed_column next = {.heading = &table_row(table, 0)[index]};
  bool varies = false;
  for (size_t row = 0; row <= table_rows(table); row++) {
    const char *text = table_row(table, row)[index].text;
    next.width = MAX(next.width, text_width(text));
    varies |= row && strcmp(text, table_row(table, 1)[index].text) != 0;
  }
  if (next.heading->role == ROLE_DETAIL) {
    next.place = for_details;
  } else if (names_subject(&next) && !varies) {
    next.place = IN_TITLE;
  }
  return next;
}

static size_t row_width(const table_plan *plan) {
  size_t width = 0;
  for (size_t i = 0; i < plan->table->width; i++) {
    width += plan->columns[i].place == IN_ROW ? (width ? GAP : 0) + plan->columns[i].width : 0;
  }
  return width;
}

// The row's cells that are in this place, as in "avx2 exp f32, shape 4x5".
static char *phrase_of(const table_plan *plan, const cell *row, place where) {
  GString *text = g_string_new(NULL);
  bool after_name = false;
  for (size_t i = 0; i < plan->table->width; i++) {
    const cell *heading = plan->columns[i].heading;
    if (plan->columns[i].place == where && *row[i].text) {
      const bool is_name = heading->role == ROLE_NAME;
      const char *comma = where == UNDER_ROW ? "; " : ", ";
      g_string_append(text, !text->len ? "" : (is_name && after_name ? " " : comma));
      g_string_append_printf(text, "%s%s%s", is_name ? "" : heading->text, is_name ? "" : " ",
                             row[i].text);
      after_name = is_name;
    }
  }
  return g_string_free(text, FALSE);
}

// Groups of rows, each given by its first cell.
static grouping *sections_of(const table_plan *plan) {
  grouping *sections = grouping_new(0);
  for (size_t row = 1; row <= table_rows(plan->table); row++) {
    g_autofree char *key = phrase_of(plan, table_row(plan->table, row), IN_SECTION);
    grouping_add(sections, key, table_row(plan->table, row));
  }
  return sections;
}

// Takes the column that saves the most width for each section that there will be.
static bool move_to_sections(const table_plan *plan) {
  placed_column *best = NULL;
  double most = 0;
  for (placed_column *next = plan->columns; next < plan->columns + plan->table->width; next++) {
    if (next->place == IN_ROW && names_subject(next)) {
      next->place = IN_SECTION;
      g_autoptr(grouping) sections = sections_of(plan);
      next->place = IN_ROW;
      const double gain = next->width > LINE_WIDTH / 2
                              ? G_MAXDOUBLE
                              : (double)next->width / (double)sections->all->len;
      best = gain > most ? next : best;
      most = MAX(most, gain);
    }
  }
  if (best) {
    best->place = IN_SECTION;
  }
  return best;
}

// Takes the last figure that is wider than this.
static bool move_under_rows(const table_plan *plan, size_t width) {
  for (size_t i = plan->table->width; i--;) {
    placed_column *next = &plan->columns[i];
    if (next->place == IN_ROW && !names_subject(next) && next->width > width) {
      next->place = UNDER_ROW;
      return true;
    }
  }
  return false;
}

// Sections cannot help while the figures alone are too wide.
static size_t figures_width(const table_plan *plan) {
  size_t width = 0;
  for (const placed_column *next = plan->columns; next < plan->columns + plan->table->width;
       next++) {
    width += next->place == IN_ROW && !names_subject(next) ? GAP + next->width : 0;
  }
  return width;
}

// Takes the last.
static bool move_extra(const table_plan *plan) {
  for (size_t i = plan->table->width; i--;) {
    if (plan->columns[i].place == IN_ROW && plan->columns[i].heading->role == ROLE_EXTRA) {
      plan->columns[i].place = plan->for_details;
      return true;
    }
  }
  return false;
}

static void fit(const table_plan *plan) {
  while (row_width(plan) > LINE_WIDTH) {
    if (move_extra(plan)) {
      continue;
    }
    const bool is_crowded = figures_width(plan) > GAP + LINE_WIDTH;
    if (is_crowded ? !move_under_rows(plan, LINE_WIDTH / 2) : !move_to_sections(plan)) {
      move_under_rows(plan, 0);
    }
  }
}

static void print_row(FILE *stream, const table_plan *plan, const cell *row) {
  size_t spaces = 0; // owed to the next cell that has text
  for (size_t i = 0; i < plan->table->width; i++) {
    if (plan->columns[i].place != IN_ROW) {
      continue;
    }
    const size_t padding = plan->columns[i].width - text_width(row[i].text);
    spaces += row[i].numeric ? padding : 0;
    if (*row[i].text) {
      fprintf(stream, "%*s", (int)spaces, "");
      colour_begin(stream, row[i].style);
      fputs(row[i].text, stream);
      colour_end(stream, row[i].style);
      spaces = 0;
    }
    spaces += GAP + (row[i].numeric ? 0 : padding);
  }
  fputs(row_width(plan) ? "\n" : "", stream);
}

static void print_section(FILE *stream, const table_plan *plan, const GPtrArray *rows) {
  g_autofree char *subject = phrase_of(plan, rows->pdata[0], IN_SECTION);
  if (*subject) {
    g_autofree char *line = g_strconcat(subject, ":", NULL);
    print_wrapped(stream, 0, INDENT, line);
  }
  EACH_POINTER(const cell, row, rows) {
    print_row(stream, plan, row);
    g_autofree char *rest = phrase_of(plan, row, UNDER_ROW);
    if (*rest) {
      fprintf(stream, "%*s", INDENT, "");
      print_wrapped(stream, INDENT, INDENT, rest);
    }
  }
}

void print_table(FILE *stream, const struct table *table, bool verbose) {
  if (!table_rows(table)) {
    return;
  }
  g_autofree placed_column *columns = g_new(placed_column, table->width);
  const table_plan plan = {table, columns, verbose ? UNDER_ROW : NOWHERE};
  for (size_t i = 0; i < table->width; i++) {
    columns[i] = measure_column(table, i, plan.for_details);
  }
  fit(&plan);
  g_autofree char *shared = phrase_of(&plan, table_row(table, 1), IN_TITLE);
  g_autofree char *title = g_strconcat(table->title, *shared ? ": " : "", shared, NULL);
  print_wrapped(stream, 0, INDENT, title);
  print_row(stream, &plan, table_row(table, 0));
  g_autoptr(grouping) sections = sections_of(&plan);
  const GPtrArray *unheaded = g_hash_table_lookup(sections->by_key, "");
  const bool are_spaced = table_rows(table) > 2 * (size_t)sections->all->len;
  if (unheaded) { // first, where they cannot be taken for part of a section
    print_section(stream, &plan, unheaded);
  }
  EACH_GROUP(rows, sections) {
    if (rows != unheaded) {
      fputs(are_spaced && (rows_index || unheaded) ? "\n" : "", stream);
      print_section(stream, &plan, rows);
    }
  }
  fputc('\n', stream);
}
