#include "reports/tables/tables.h"

#include <math.h>

#include "reports/tables/columns.h"

static char *kernel_text(const struct result *result) {
  g_autofree char *backend = backend_text(result);
  return g_strjoin(" ", backend, result->variant, NULL);
}

static char *time_text(const struct result *result) {
  return number_text("%.3f", is_timed(result) ? cost_of(result) : NAN);
}

// Without the vector length, in which rivals may differ.
static char *place_text(const struct result *result) {
  struct result anywhere = *result;
  anywhere.vector_bits = 0;
  anywhere.agnostic_lanes = "";
  return unusual_execution(&anywhere);
}

static const column SUBJECT_COLUMNS[] = {
    TASK_NAME_COLUMNS, PROBLEM_COLUMNS, {"runs", .role = ROLE_SETTING, .text = place_text}, {0}};

// clang-format off
#define WINNER_COLUMNS(heading) \
    {{(heading), .text = kernel_text}, {"ns/element", .numeric = true, .text = time_text}, \
     {"error", .numeric = true, .text = max_error_text}, {0}}
// clang-format on

static const column FASTEST_COLUMNS[] = WINNER_COLUMNS("fastest");
static const column MOST_ACCURATE_COLUMNS[] = WINNER_COLUMNS("most accurate");

static GPtrArray *candidates_of(const GPtrArray *results) {
  g_autoptr(grouping) failed = failed_kernels(results);
  GPtrArray *candidates = g_ptr_array_new();
  EACH_RESULT(result, results) {
    const bool measured = is_timed(result) || (is_verified(result) && isfinite(result->max_ulp));
    if (measured && is_pass(result) && result->execution == EXECUTION_NATIVE &&
        !group_of(failed, result)) {
      g_ptr_array_add(candidates, result);
    }
  }
  return candidates;
}

// A row for each problem on which these kernels compete.
static void add_advice(struct table *table, const GPtrArray *family) {
  g_autoptr(grouping) problems = group_by(family, BY_PROBLEM | BY_SAMPLE | BY_TARGET | BY_CPU);
  EACH_GROUP(rivals, problems) {
    const struct result *fastest = lowest(rivals, cost_of, NULL);
    const struct result *closest = lowest(rivals, error_of, cost_of);
    table_add_cells(table, SUBJECT_COLUMNS, fastest);
    table_add_cells(table, FASTEST_COLUMNS, is_timed(fastest) ? fastest : NULL);
    table_add_cells(table, MOST_ACCURATE_COLUMNS, isfinite(closest->max_ulp) ? closest : NULL);
  }
}

struct table *advice_of(const GPtrArray *results) {
  struct table *table = table_new("Which variant to use");
  table_add_headings(table, SUBJECT_COLUMNS);
  table_add_headings(table, FASTEST_COLUMNS);
  table_add_headings(table, MOST_ACCURATE_COLUMNS);
  g_autoptr(GPtrArray) candidates = candidates_of(results);
  g_autoptr(grouping) families = group_by(candidates, BY_OP | BY_TYPES);
  EACH_GROUP(family, families) {
    g_autoptr(GPtrArray) timed = results_where(family, is_timed);
    add_advice(table, timed);
  }
  EACH_GROUP(family, families) { // those with no times say less, so they come last
    if (!first_where(family, is_timed)) {
      add_advice(table, family);
    }
  }
  return table_trim(table);
}
