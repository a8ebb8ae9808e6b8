// Shortens a long list of results for reading.
#pragma once

#include "reports/columns.h"

enum { MOST_UNFOLDED_ROWS = 40 };

// One kind's table. If `fold` is set and the table is long, it keeps one passing result of each
// group, and adds the number of rows that it left out to `hidden`.
sheet *table_of(const table_kind *kind, const json_t *results, bool fold, size_t *hidden);

// Operations down, backends across.
sheet *matrix_of(const json_t *results);

sheet *runs_of(const json_t *document);
sheet *compilers_of(const json_t *results);

// The failed results, the inconclusive ones, and then peers' failures, as a new array.
json_t *complaints_of(const json_t *results);

// New arrays of strings: one for each backend and reason, and one for each distinct note.
json_t *skip_lines(const json_t *results);
json_t *note_lines(const json_t *document);
