// A table of finished text, which a format has only to escape and lay out.
#pragma once

#include "reports/results.h"

typedef struct {
  const char *heading;
  const char *key;
  const char *format;                  // of a number; NULL for text
  char *(*text)(const json_t *result); // replaces the key; `format` then only marks a number
} column;

typedef struct {
  char *text;
  bool numeric;
  const char *verdict; // that colours it, or ""; borrowed from a result
} cell;

typedef struct {
  const char *title;
  size_t width;
  GArray *cells; // row by row; row 0 holds the headings
} sheet;

sheet *sheet_new(const char *title);
void sheet_free(sheet *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sheet, sheet_free)

// Takes the cell's text.
void sheet_add(sheet *table, cell next);

// `columns` ends with one that has no heading. Those that are empty in all rows are left out.
sheet *sheet_of(const char *title, const column *columns, const json_t *rows);

// Not counting the headings.
static inline size_t sheet_rows(const sheet *table) {
  return table->width ? table->cells->len / table->width - 1 : 0;
}

static inline const cell *sheet_row(const sheet *table, size_t row) {
  return &g_array_index(table->cells, cell, row * table->width);
}
