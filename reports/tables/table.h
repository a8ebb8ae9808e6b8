// A table of finished text, which a format has only to escape and lay out.
#pragma once

#include "reports/document.h"

// What a column is for, which decides where a terminal puts it.
typedef enum {
  ROLE_FIGURE,
  ROLE_NAME,    // says what a row is about, and reads well alone: "softmax"
  ROLE_SETTING, // says so too, but after its heading: "shape 4x5"
  ROLE_EXTRA,   // a figure that is a detail where there is no room for it
  ROLE_DETAIL,  // a figure that short reports leave out
} column_role;

// Shows a text or a number of a result, by its offset, or what `text` makes of the result.
typedef struct {
  const char *heading;
  size_t text_at, number_at;
  const char *format; // of that number
  char *(*text)(const struct result *result);
  bool numeric; // aligned to the right, and sorted by value
  bool is_verdict;
  column_role role;
} column;

#define TEXT_AT(member) .text_at = offsetof(struct result, member)
#define NUMBER_AT(member, how)                                                                     \
  .number_at = offsetof(struct result, member), .format = (how), .numeric = true

// A new string, which is empty for NaN.
char *number_text(const char *format, double number);

typedef struct {
  char *text;
  bool numeric;
  const char *style; // the name of the verdict that colours it, or ""
  column_role role;  // of a heading
} cell;

struct table {
  const char *title;
  size_t width;
  GArray *cells; // row by row; row 0 holds the headings
};

struct table *table_new(const char *title);
void table_free(struct table *table);
typedef struct table owned_table;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_table, table_free)

// These take the text. All headings come first.
void table_add_heading(struct table *table, char *text, bool numeric);
void table_add(struct table *table, char *text, const char *style);

// `columns` ends with one that has no heading. With no result, the cells are empty.
void table_add_headings(struct table *table, const column *columns);
void table_add_cells(struct table *table, const column *columns, const struct result *result);

// Frees the table, and returns one without the columns that are empty in all rows.
struct table *table_trim(struct table *table);

// The same, but without the details.
struct table *table_without_details(struct table *table);

// Not counting the headings.
static inline size_t table_rows(const struct table *table) {
  return table->width ? table->cells->len / table->width - 1 : 0;
}

static inline const cell *table_row(const struct table *table, size_t row) {
  return &g_array_index(table->cells, cell, row * table->width);
}
