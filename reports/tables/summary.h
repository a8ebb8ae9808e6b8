// What a report leads with: the main figures of each operation.
#pragma once

#include "reports/tables/table.h"

enum aspect {
  ASPECT_VERDICT,
  ASPECT_ERROR,
  ASPECT_TIME,
  ASPECT_PEERS,
  ASPECT_COUNT,
  ASPECT_CHANGE,
  ASPECTS
};
extern const char *const ASPECT_HEADINGS[ASPECTS];

// Texts are interned. Where there is nothing to say, `figure` is NULL.
struct summary_cell {
  const char *figure;    // "4.161 ULP"
  const char *qualifier; // "of 6"
  const char *source;    // "avx2 default"
  const char *style;     // the name of the verdict that colours it, or ""
  double share;          // of its bound that an error takes; above 0 only if that is known
};

struct summary_row {
  const char *op, *types;
  bool omits_variants; // which passed, and whose backend has a default
  struct summary_cell cells[ASPECTS];
};

// A row for each operation and types, and each machine that timed them, by importance.
GArray *summary_rows(const GPtrArray *results);

// How those figures are chosen, for the reader.
char *summary_rules_text(const GArray *rows);

// The first `most` rows, with a cell for each aspect.
struct table *summary_table(const GArray *rows, size_t most);
