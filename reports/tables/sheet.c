#include "reports/tables/sheet.h"

#include <math.h>

static void cell_clear(void *pointer) { g_free(((cell *)pointer)->text); }

sheet *sheet_new(const char *title) {
  sheet *table = g_new0(sheet, 1);
  table->title = title;
  table->cells = g_array_new(FALSE, FALSE, sizeof(cell));
  g_array_set_clear_func(table->cells, cell_clear);
  return table;
}

void sheet_free(sheet *table) {
  g_array_unref(table->cells);
  g_free(table);
}

void sheet_add(sheet *table, cell next) { g_array_append_val(table->cells, next); }

static char *cell_text(const column *which, const json_t *row) {
  if (which->text) {
    return which->text(row);
  }
  if (!which->format) {
    return g_strdup(text_at(row, which->key));
  }
  const double number = number_at(row, which->key);
  return isnan(number) ? g_strdup("")
                       : g_strdup_printf(fabs(number) < 1e15 ? which->format : "%.3g", number);
}

static bool is_used(const column *which, const json_t *rows) {
  FOR_EACH(row, rows) {
    g_autofree char *text = cell_text(which, row);
    if (*text) {
      return true;
    }
  }
  return false;
}

sheet *sheet_of(const char *title, const column *columns, const json_t *rows) {
  sheet *table = sheet_new(title);
  g_autoptr(GPtrArray) used = g_ptr_array_new();
  for (const column *each = columns; each->heading; each++) {
    if (is_used(each, rows)) {
      g_ptr_array_add(used, (void *)each);
      sheet_add(table, (cell){g_strdup(each->heading), each->format != NULL, ""});
    }
  }
  table->width = used->len;
  FOR_EACH(row, rows) {
    for (guint i = 0; i < used->len; i++) {
      const column *each = used->pdata[i];
      const bool is_verdict = g_strcmp0(each->key, "verdict") == 0;
      sheet_add(table, (cell){cell_text(each, row), each->format != NULL,
                              is_verdict ? text_at(row, "verdict") : ""});
    }
  }
  return table;
}
