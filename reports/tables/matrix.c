#include "reports/tables/matrix.h"

#include "reports/groups.h"

enum { MOST_MATRIX_CELLS = 10000 };

// The gravest thing that can be said of these results.
static cell matrix_cell(const json_t *results) {
  const verdict_counts counts = count_verdicts(results);
  const size_t excused = json_array_size(results) - counts.failed - counts.inconclusive -
                         counts.passed - counts.listed - counts.skipped;
  const struct {
    size_t count;
    const char *words, *verdict;
  } STATES[] = {{counts.failed + excused, " failed", "fail"},
                {counts.inconclusive, " inconclusive", "inconclusive"},
                {counts.passed, " passed", "pass"},
                {counts.listed, "", ""},
                {counts.skipped, " skipped", "skip"}};
  for (size_t i = 0; i < G_N_ELEMENTS(STATES); i++) {
    if (STATES[i].count) {
      return (cell){g_strdup_printf("%zu%s", STATES[i].count, STATES[i].words), true,
                    STATES[i].verdict};
    }
  }
  return (cell){g_strdup("-"), true, ""};
}

sheet *matrix_of(const json_t *results) {
  sheet *table = sheet_new("Backends and operations");
  g_autoptr(json_t) backends = group_by(results, FIELDS("backend"));
  g_autoptr(json_t) ops = group_by(results, FIELDS("op"));
  const size_t cells = json_array_size(backends) * json_array_size(ops);
  if (cells < 2 || cells > MOST_MATRIX_CELLS) {
    return table;
  }
  table->width = json_array_size(backends) + 1;
  sheet_add(table, (cell){g_strdup("op"), false, ""});
  FOR_EACH(backend, backends) {
    sheet_add(table, (cell){g_strdup(group_text(backend, "backend")), true, ""});
  }
  FOR_EACH(op, ops) {
    sheet_add(table,
              (cell){g_strdup(*group_text(op, "op") ? group_text(op, "op") : "(any)"), false, ""});
    FOR_EACH(backend, backends) {
      g_autoptr(json_t) own = results_with(op, "backend", group_text(backend, "backend"));
      sheet_add(table, matrix_cell(own));
    }
  }
  return table;
}
