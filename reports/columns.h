// The tables that every format shows: which results each takes, its columns, and how it folds.
#pragma once

#include "reports/sheet.h"

typedef struct {
  const char *title;
  bool (*takes)(const json_t *result);
  const column *columns;
  // A folded line shows the result of lowest rank among those that agree in a list of fields:
  // the first list if that makes the table short, else the second. No rank, no folding.
  double (*rank)(const json_t *result);
  const char *rank_name;
  const char *const *fold_by[2];
} table_kind;

enum {
  TABLE_KERNELS,
  TABLE_ACCURACY,
  TABLE_SPEED,
  TABLE_COUNTS,
  TABLE_PICKS,
  TABLE_GATE,
  TABLE_KIND_COUNT
};
extern const table_kind TABLE_KINDS[TABLE_KIND_COUNT];

extern const column ADVICE_COLUMNS[], RUN_COLUMNS[], COMPILER_COLUMNS[];

// Nanoseconds or instructions per element, or NaN.
double cost_of(const json_t *result);
