#include "reports/tables/table.h"

#include <math.h>

static void cell_clear(void *pointer) { g_free(((cell *)pointer)->text); }

struct table *table_new(const char *title) {
  struct table *table = g_new0(struct table, 1);
  table->title = title;
  table->cells = g_array_new(FALSE, FALSE, sizeof(cell));
  g_array_set_clear_func(table->cells, cell_clear);
  return table;
}

void table_free(struct table *table) {
  g_array_unref(table->cells);
  g_free(table);
}

// NOLINTNEXTLINE(readability-non-const-parameter)
void table_add_heading(struct table *table, char *text, bool numeric) {
  g_array_append_vals(table->cells, &(cell){.text = text, .numeric = numeric, .style = ""}, 1);
  table->width++;
}

// NOLINTNEXTLINE(readability-non-const-parameter)
void table_add(struct table *table, char *text, const char *style) {
  const bool numeric = table_row(table, 0)[table->cells->len % table->width].numeric;
  g_array_append_vals(table->cells, &(cell){.text = text, .numeric = numeric, .style = style}, 1);
}

char *number_text(const char *format, double number) {
  return isnan(number) ? g_strdup("") : g_strdup_printf(format, number);
}

static char *cell_text(const column *which, const struct result *result) {
  if (which->text) {
    return which->text(result);
  }
  if (which->text_at) {
    return g_strdup(G_STRUCT_MEMBER(const char *, result, which->text_at));
  }
  const double number = G_STRUCT_MEMBER(double, result, which->number_at);
  return number_text(fabs(number) < 1e15 ? which->format : "%.3g", number);
}

void table_add_headings(struct table *table, const column *columns) {
  for (; columns->heading; columns++) {
    table_add_heading(table, g_strdup(columns->heading), columns->numeric);
    g_array_index(table->cells, cell, table->width - 1).role = columns->role;
  }
}

void table_add_cells(struct table *table, const column *columns, const struct result *result) {
  for (; columns->heading; columns++) {
    table_add(table, result ? cell_text(columns, result) : g_strdup(""),
              result && columns->is_verdict ? VERDICT_NAMES[result->verdict] : "");
  }
}

// Frees the table.
static struct table *with_columns(struct table *table, const bool *kept) {
  struct table *narrower = table_new(table->title);
  EACH_STRUCT(cell, each, table->cells) {
    if (kept[each_index % table->width]) {
      g_array_append_vals(narrower->cells, each, 1);
      each->text = NULL;
      narrower->width += each_index < table->width;
    }
  }
  table_free(table);
  return narrower;
}

struct table *table_trim(struct table *table) {
  g_assert(table->width);
  g_autofree bool *used = g_new0(bool, table->width);
  EACH_STRUCT(cell, each, table->cells) {
    used[each_index % table->width] |= each_index >= table->width && *each->text;
  }
  return with_columns(table, used);
}

struct table *table_without_details(struct table *table) {
  if (!table->width) {
    return table;
  }
  g_autofree bool *kept = g_new(bool, table->width);
  for (size_t i = 0; i < table->width; i++) {
    kept[i] = table_row(table, 0)[i].role != ROLE_DETAIL;
  }
  return with_columns(table, kept);
}
