#include "reports/tables/tables.h"

#include <math.h>

#include "reports/tables/columns.h"

enum { MOST_GRID_COLUMNS = 16 };

typedef struct {
  const char *title;
  result_test *takes;
  unsigned across; // the fields that make a column
  // Ways to make rows, from fine to coarse. The first that gives few enough is taken.
  unsigned down[4];
  // Figures of different problems do not compare, so a row then shows only one.
  bool keeps_one_problem;
  char *(*figure)(const GPtrArray *passed);
} grid_rules;

static char *largest_error(const GPtrArray *passed) {
  return number_text("%.3g", lowest(passed, largest_error_first, NULL)->max_ulp);
}

static char *lowest_cost(const GPtrArray *passed) {
  const double cost = cost_of(lowest(passed, cost_of, NULL));
  return number_text(cost < 100 ? "%.3f" : "%.3g", cost);
}

static const column TASK_COLUMNS[] = {TASK_NAME_COLUMNS, PROBLEM_COLUMNS, {0}};

#define BY_COST                                                                                    \
  .across = BY_BACKEND | BY_SITE | BY_CPU, .keeps_one_problem = true,                              \
  .down = {BY_OP | BY_TYPES | BY_PROBLEM, BY_OP | BY_TYPES | BY_SHAPE, BY_OP | BY_TYPES, BY_OP},   \
  .figure = lowest_cost

static const grid_rules RULES[TABLE_ID_COUNT] = {
    [TABLE_ACCURACY] = {"Largest error of any variant, in ULP (for integers, LSB)", is_verified,
                        .across = BY_BACKEND,
                        .down = {BY_OP | BY_TYPES | BY_PROBLEM, BY_OP | BY_TYPES, BY_OP},
                        .figure = largest_error},
    [TABLE_SPEED] = {"Speed of the fastest variant, in ns/element", is_timed, BY_COST},
    [TABLE_COUNTS] = {"Fewest instructions per element, under emulation (not time)", is_counted,
                      BY_COST},
};

static grouping *rows_of(const grid_rules *rules, const GPtrArray *results) {
  for (size_t i = 0;; i++) {
    grouping *rows = group_by(results, rules->down[i]);
    if (rows->all->len <= MOST_UNFOLDED_ROWS || i + 1 == G_N_ELEMENTS(rules->down) ||
        !rules->down[i + 1]) {
      return rows;
    }
    grouping_free(rows);
  }
}

static double f32_first(const struct result *result) {
  return !g_str_has_prefix(result->types, "f32");
}

// In f32 if there is one; taken by the most kernels; and the largest with the first kind of input.
static GPtrArray *typical_problem(const GPtrArray *row) {
  g_autoptr(grouping) problems = group_by(row, BY_TYPES | BY_PROBLEM);
  GPtrArray *best = problems->all->pdata[0];
  EACH_GROUP(next, problems) {
    const struct result *own = first_of(next);
    const struct result *other = first_of(best);
    const int by_types = compare_numbers(f32_first(other), f32_first(own));
    const bool is_larger = strcmp(own->input, other->input) == 0 &&
                           strcmp(own->types, other->types) == 0 && own->elements > other->elements;
    if (by_types ? by_types > 0 : next->len > best->len || (next->len == best->len && is_larger)) {
      best = next;
    }
  }
  return g_ptr_array_ref(best);
}

// A result that has only the operation and these fields of the row. It borrows its arrays.
static struct result task_of(const GPtrArray *row, unsigned fields) {
  struct result task = *first_of(row);
  task.sample_label = "";
  task.types = fields & BY_TYPES ? task.types : "";
  if (!(fields & BY_PROBLEM)) {
    task.params = task.input = task.layout = "";
    task.shape.operands = task.offset = task.threads = 0;
    task.axis = NO_INTEGER;
  }
  return task;
}

static void add_figure(struct table *table, const grid_rules *rules, const GPtrArray *results) {
  g_autoptr(GPtrArray) failed = results_where(results, is_failure);
  g_autoptr(GPtrArray) passed = results_where(results, is_pass);
  if (failed->len) {
    table_add(table, g_strdup_printf("%u failed", failed->len), "fail");
  } else if (passed->len < results->len) {
    table_add(table, g_strdup("inconclusive"), "inconclusive");
  } else {
    table_add(table, rules->figure(passed), "");
  }
}

// The backend, and what tells this column from its others.
static char *heading_of(const grid_rules *rules, const struct result *result, bool is_ambiguous) {
  GString *text = g_string_new(result->backend);
  g_autofree char *execution = execution_text(result);
  append_piece(text, " ", is_ambiguous ? execution : "");
  if (rules->takes == is_counted && strcmp(result->counting.unit, "instructions") != 0) {
    append_piece(text, " ", result->counting.unit);
  }
  return g_string_free(text, FALSE);
}

static struct table *figures_grid(const grid_rules *rules, const GPtrArray *results) {
  g_autoptr(grouping) backends = group_by(results, BY_BACKEND);
  g_autoptr(grouping) columns = group_by(results, rules->across);
  if (columns->all->len < 2 || columns->all->len > MOST_GRID_COLUMNS) {
    return NULL;
  }
  struct table *table = table_new(rules->title);
  table_add_headings(table, TASK_COLUMNS);
  EACH_GROUP(own, columns) {
    const bool is_ambiguous = group_of(backends, first_of(own))->len > own->len;
    table_add_heading(table, heading_of(rules, first_of(own), is_ambiguous), true);
  }
  g_autoptr(grouping) rows = rows_of(rules, results);
  EACH_GROUP(row, rows) {
    g_autoptr(GPtrArray) shown =
        rules->keeps_one_problem ? typical_problem(row) : g_ptr_array_ref(row);
    g_autoptr(grouping) cells = group_by(shown, rules->across);
    const struct result task =
        task_of(shown, rules->keeps_one_problem ? BY_TYPES | BY_PROBLEM : rows->fields);
    table_add_cells(table, TASK_COLUMNS, &task);
    EACH_GROUP(own, columns) {
      const GPtrArray *in_cell = group_of(cells, first_of(own));
      if (in_cell) {
        add_figure(table, rules, in_cell);
      } else {
        table_add(table, g_strdup("-"), "");
      }
    }
  }
  return table_trim(table);
}

static struct table *backends_of(const GPtrArray *results) {
  static const column COLUMNS[] = {{"backend", .role = ROLE_NAME, .text = backend_text},
                                   {"runs", .role = ROLE_SETTING, .text = execution_text},
                                   {0}};
  g_autoptr(GPtrArray) listed = results_where(results, is_listed);
  g_autoptr(grouping) sites = group_by(listed, BY_BACKEND | BY_SITE);
  struct table *table = table_new("Backends");
  table_add_headings(table, COLUMNS);
  table_add_heading(table, g_strdup("kernels"), true);
  EACH_GROUP(site, sites) {
    table_add_cells(table, COLUMNS, first_of(site));
    table_add(table, g_strdup_printf("%u", site->len), "");
  }
  return table_trim(table);
}

struct table *grid_of(table_id id, const GPtrArray *results) {
  if (id == TABLE_KERNELS) {
    return backends_of(results);
  }
  if (!RULES[id].takes) {
    return NULL;
  }
  g_autoptr(GPtrArray) taken = results_where(results, RULES[id].takes);
  return figures_grid(&RULES[id], taken);
}
