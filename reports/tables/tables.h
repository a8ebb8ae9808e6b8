// The tables of a report. Each is new, and has no rows if there is nothing to show.
#pragma once

#include "reports/tables/table.h"

typedef enum {
  TABLE_KERNELS,
  TABLE_ACCURACY,
  TABLE_SPEED,
  TABLE_COUNTS,
  TABLE_PICKS,
  TABLE_GATE,
  TABLE_ID_COUNT
} table_id;

enum { MOST_UNFOLDED_ROWS = 40 };

// If `fold` is set and the table is long, it keeps one passing result of each group, and adds the
// number of rows that it left out to `hidden`.
struct table *table_of(table_id id, const GPtrArray *results, bool fold, size_t *hidden);

// That table at a glance, with operations down and backends across; for kernels, just the backends.
// NULL if it has no such form, or one backend, or very many.
struct table *grid_of(table_id id, const GPtrArray *results);

// For each operation, types and problem, the fastest and the most accurate native kernel.
struct table *advice_of(const GPtrArray *results);

// Verdicts at a glance: operations down, backends across.
struct table *matrix_of(const GPtrArray *results);

// The error in parts: a row for each output and kind of input, and a column for each row length.
struct table *parts_of(const GPtrArray *results);

// Where the results come from.
struct table *runs_of(const struct document *document);
struct table *compilers_of(const GPtrArray *results);
