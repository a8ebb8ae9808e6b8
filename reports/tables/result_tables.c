#include "reports/tables/tables.h"

#include <math.h>

#include "reports/tables/columns.h"

typedef struct {
  const char *title;
  result_test *takes;
  const column *columns;
  // A folded row shows the result of lowest rank among those that agree in some fields: `fine`
  // if that makes the table short, else `coarse`. No rank, no folding.
  result_score *rank;
  const char *rank_name;
  unsigned fine, coarse;
} table_rules;

static double default_first(const struct result *result) { return !is_default_variant(result); }

static double largest_change_first(const struct result *result) {
  return -fmax(result->gate.ratio, result->max_ulp / result->gate.base_max_ulp);
}

static const table_rules RULES[] = {
    [TABLE_KERNELS] = {"Kernels", is_listed, LIST_COLUMNS, .rank = default_first,
                       .rank_name = "one", .fine = BY_OP | BY_TYPES, .coarse = BY_OP},
    [TABLE_ACCURACY] = {"Accuracy", is_verified, ACCURACY_COLUMNS, .rank = largest_error_first,
                        .rank_name = "worst", .fine = BY_OP | BY_TYPES | BY_UNIT,
                        .coarse = BY_OP | BY_UNIT},
    [TABLE_SPEED] = {"Speed", is_timed, SPEED_COLUMNS, .rank = cost_of, .rank_name = "best",
                     .fine = BY_OP | BY_TYPES | BY_CPU | BY_PROBLEM, .coarse = BY_OP | BY_CPU},
    [TABLE_COUNTS] = {"Instruction counts under emulation (not time)", is_counted, COUNT_COLUMNS,
                      .rank = cost_of, .rank_name = "best", .fine = BY_OP | BY_TYPES | BY_PROBLEM,
                      .coarse = BY_OP},
    [TABLE_PICKS] = {"Fastest within the error budget", is_pick, PICK_COLUMNS},
    [TABLE_GATE] = {"Candidate against base", is_gated, GATE_COLUMNS, .rank = largest_change_first,
                    .rank_name = "worst", .fine = BY_OP | BY_CHECK, .coarse = BY_CHECK},
};

static bool is_unremarkable(const struct result *result) {
  return is_pass(result) || is_listed(result);
}

// `shown` says what a folded row stands for, as in "worst of 12".
static void add_row(struct table *table, const table_rules *rules, const struct result *result,
                    const char *shown) {
  table_add_cells(table, rules->columns, result);
  table_add(table, g_strdup(shown), "");
}

static void add_folded_rows(struct table *table, const table_rules *rules,
                            const GPtrArray *results) {
  g_autoptr(GPtrArray) foldable = results_where(results, is_unremarkable);
  g_autoptr(grouping) fine = group_by(foldable, BY_BACKEND | rules->fine);
  g_autoptr(grouping) coarse = group_by(foldable, BY_BACKEND | rules->coarse);
  EACH_GROUP(group, fine->all->len <= MOST_UNFOLDED_ROWS ? fine : coarse) {
    g_autofree char *shown = g_strdup_printf("%s of %u", rules->rank_name, group->len);
    add_row(table, rules, lowest(group, rules->rank, NULL), group->len > 1 ? shown : "");
  }
}

struct table *table_of(table_id id, const GPtrArray *results, bool fold, size_t *hidden) {
  const table_rules *rules = &RULES[id];
  g_autoptr(GPtrArray) all = results_where(results, rules->takes);
  struct table *table = table_new(rules->title);
  table_add_headings(table, rules->columns);
  table_add_heading(table, g_strdup("shown"), false);
  if (fold && rules->rank && all->len > MOST_UNFOLDED_ROWS) {
    add_folded_rows(table, rules, all);
    *hidden += all->len - table_rows(table);
  } else {
    EACH_RESULT(result, all) { add_row(table, rules, result, ""); }
  }
  return table_trim(table);
}
