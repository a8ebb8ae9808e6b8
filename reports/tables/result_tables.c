#include "reports/tables/result_tables.h"

#include <math.h>

#include "reports/groups.h"
#include "reports/kinds.h"
#include "reports/tables/columns.h"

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

static double default_first(const json_t *result) {
  return !has_text(result, "variant", "default");
}
static double largest_error_first(const json_t *result) { return -max_error(result); }

static double largest_change_first(const json_t *result) {
  return -fmax(number_at(result, "ratio"), max_error(result) / number_at(result, "base_max_ulp"));
}

static const table_kind TABLE_KINDS[] = {
    [TABLE_KERNELS] = {"Kernels",
                       is_listed,
                       LIST_COLUMNS,
                       default_first,
                       "one",
                       {FIELDS("backend", "op", "types"), FIELDS("backend", "op")}},
    [TABLE_ACCURACY] = {"Accuracy",
                        is_verified,
                        ACCURACY_COLUMNS,
                        largest_error_first,
                        "worst",
                        {FIELDS("backend", "op", "types", "unit"),
                         FIELDS("backend", "op", "unit")}},
    [TABLE_SPEED] = {"Speed",
                     is_timed,
                     SPEED_COLUMNS,
                     cost_of,
                     "best",
                     {FIELDS("backend", "op", "types", "cpu", PROBLEM_FIELDS),
                      FIELDS("backend", "op", "cpu")}},
    [TABLE_COUNTS] = {"Instruction counts under emulation (not time)",
                      is_counted,
                      COUNT_COLUMNS,
                      cost_of,
                      "best",
                      {FIELDS("backend", "op", "types", PROBLEM_FIELDS), FIELDS("backend", "op")}},
    [TABLE_PICKS] = {"Fastest within the error budget", is_pick, PICK_COLUMNS, NULL, NULL, {NULL}},
    [TABLE_GATE] = {"Candidate against base",
                    is_gated,
                    GATE_COLUMNS,
                    largest_change_first,
                    "worst",
                    {FIELDS("backend", "op", "check", "accepted"),
                     FIELDS("backend", "check", "accepted")}},
};

static bool is_unremarkable(const json_t *result) {
  return has_text(result, "verdict", "pass") || is_listed(result);
}

static json_t *folded_rows(const table_kind *kind, const json_t *rows) {
  g_autoptr(json_t) foldable = results_where(rows, is_unremarkable);
  g_autoptr(json_t) fine = group_by(foldable, kind->fold_by[0]);
  g_autoptr(json_t) coarse = group_by(foldable, kind->fold_by[1]);
  const json_t *groups = json_array_size(fine) <= MOST_UNFOLDED_ROWS ? fine : coarse;
  json_t *folded = json_array();
  FOR_EACH(group, groups) {
    json_t *shown = json_copy(lowest(group, kind->rank));
    if (json_array_size(group) > 1) {
      put_format(shown, "folded", "%s of %zu", kind->rank_name, json_array_size(group));
    }
    json_array_append_new(folded, shown);
  }
  return folded;
}

sheet *table_of(table_id id, const json_t *results, bool fold, size_t *hidden) {
  const table_kind *kind = &TABLE_KINDS[id];
  g_autoptr(json_t) all = results_where(results, kind->takes);
  if (!fold || !kind->rank || json_array_size(all) <= MOST_UNFOLDED_ROWS) {
    return sheet_of(kind->title, kind->columns, all);
  }
  g_autoptr(json_t) rows = folded_rows(kind, all);
  *hidden += json_array_size(all) - json_array_size(rows);
  return sheet_of(kind->title, kind->columns, rows);
}
