#include "reports/tables/tables.h"

#include <inttypes.h>

#include "reports/tables/columns.h"

// One for parts with no length, and one for each power of two.
enum { LENGTH_COLUMNS = 66 };

static char *unusual_input(const struct result *result) {
  return g_strdup(strcmp(result->input, "generated") == 0 ? "" : result->input);
}

static const column SUBJECT_COLUMNS[] = {
    KERNEL_COLUMNS,
    {"runs", .role = ROLE_SETTING, .text = unusual_execution},
    {"params", .role = ROLE_SETTING, TEXT_AT(params)},
    {"shape", .role = ROLE_SETTING, .text = shape_text_of},
    {"input", .role = ROLE_SETTING, .text = unusual_input},
    {"threads", .role = ROLE_SETTING, .numeric = true, .text = unusual_threads},
    {"sample", .role = ROLE_SETTING, TEXT_AT(sample_label)},
    {0},
};

static size_t column_of(const struct part *part) {
  return part->length <= 1 ? part->length : g_bit_storage(part->length - 1) + 1;
}

static bool has_parts(const struct result *result) {
  return is_verified(result) && result->parts->len;
}

static char *errors_text(const struct part *part) {
  return part ? g_strdup_printf("%.3g (%.3g)", part->max_ulp, part->mean_ulp) : g_strdup("");
}

static bool share_a_row(const struct part *a, const struct part *b) {
  return strcmp(a->output, b->output) == 0 && strcmp(a->inputs, b->inputs) == 0;
}

static void add_rows(struct table *table, const struct result *result, const bool *used) {
  g_autoptr(GArray) parts = g_array_copy(result->parts);
  g_array_sort(parts, compare_parts);
  const struct part *row[LENGTH_COLUMNS] = {0};
  EACH_STRUCT(struct part, part, parts) {
    const struct part **place = &row[column_of(part)];
    *place = *place && (*place)->max_ulp > part->max_ulp ? *place : part;
    if (part_index + 1 < parts->len && share_a_row(part, part + 1)) {
      continue;
    }
    table_add_cells(table, SUBJECT_COLUMNS, result);
    table_add(table, g_strdup(part->output), "");
    table_add(table, g_strdup(part->inputs), "");
    table_add(table, g_strdup(result->unit == UNIT_ULP ? "" : unit_of(result)), "");
    for (size_t i = 0; i < LENGTH_COLUMNS; i++) {
      if (used[i]) {
        table_add(table, errors_text(g_steal_pointer(&row[i])), "");
      }
    }
  }
}

struct table *parts_of(const GPtrArray *results) {
  g_autoptr(GPtrArray) shown = results_where(results, has_parts);
  bool used[LENGTH_COLUMNS] = {0};
  uint64_t longest[LENGTH_COLUMNS] = {0};
  EACH_RESULT(result, shown) {
    EACH_STRUCT(struct part, part, result->parts) {
      used[column_of(part)] = true;
      longest[column_of(part)] = MAX(longest[column_of(part)], part->length);
    }
  }
  struct table *table = table_new("Largest (and mean) ULP by kind of input and row length");
  table_add_headings(table, SUBJECT_COLUMNS);
  table_add_headings(table,
                     (const column[]){{"output", .role = ROLE_SETTING}, {"inputs"}, {"unit"}, {0}});
  for (size_t i = 0; i < LENGTH_COLUMNS; i++) {
    if (used[i]) {
      table_add_heading(
          table, i ? g_strdup_printf("to %" PRIu64, longest[i]) : g_strdup("any length"), true);
    }
  }
  EACH_RESULT(result, shown) { add_rows(table, result, used); }
  return table_trim(table);
}
