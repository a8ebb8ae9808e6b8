// Shortens a long list of results for reading.
#pragma once

#include "reports/columns.h"

// The results that a table takes, as a new array.
json_t *rows_of(const table_kind *kind, const json_t *results);

// Keeps `default`, `accurate` and failures. Of the other variants in each backend, operation and
// problem it keeps the fastest, or the least accurate where there is no speed, and says so.
json_t *fold_variants(const json_t *rows);

// One line for each backend and reason, as in "hvx, 6 results: built, never run".
char **skip_lines(const json_t *results);
