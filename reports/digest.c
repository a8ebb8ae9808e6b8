#include "reports/digest.h"

#include <math.h>

#include "reports/results.h"

json_t *rows_of(const table_kind *kind, const json_t *results) {
  json_t *rows = json_array();
  for (size_t i = 0; i < json_array_size(results); i++) {
    if (kind->takes(json_array_get(results, i))) {
      json_array_append(rows, json_array_get(results, i));
    }
  }
  return rows;
}

// Appends to the array under `key`. JSON objects keep their order, so groups do too.
static void add_to_group(json_t *groups, const char *key, json_t *result) {
  if (!json_object_get(groups, key)) {
    json_object_set_new(groups, key, json_array());
  }
  json_array_append(json_object_get(groups, key), result);
}

static char *group_key(const json_t *row, size_t index) {
  if (has_text(row, "variant", "default") || has_text(row, "variant", "accurate") ||
      has_text(row, "verdict", "fail")) {
    return g_strdup_printf("%zu", index);
  }
  g_autofree char *execution = execution_text(row);
  return g_strdup_printf("%s\n%s\n%s\n%s\n%s\n%s\n%g", text_at(row, "backend"), text_at(row, "op"),
                         text_at(row, "types"), execution, text_at(row, "input"),
                         text_at(row, "shape"), number_at(row, "axis"));
}

static double cost_of(const json_t *row) {
  return fmin(number_at(row, "ns_per_element"), number_at(row, "count_per_element"));
}

static json_t *representative(const json_t *group) {
  json_t *kept = json_array_get(group, 0);
  for (size_t i = 1; i < json_array_size(group); i++) {
    json_t *row = json_array_get(group, i);
    const bool better = isnan(cost_of(row)) ? number_at(row, "max_ulp") > number_at(kept, "max_ulp")
                                            : cost_of(row) < cost_of(kept);
    kept = better ? row : kept;
  }
  json_t *shown = json_copy(kept);
  const char *rank = isnan(number_at(kept, "max_ulp")) ? "first" : "worst";
  if (json_array_size(group) > 1) {
    put_format(shown, "variant", "%s (%s of %zu)", text_at(kept, "variant"),
               isnan(cost_of(kept)) ? rank : "best", json_array_size(group));
  }
  return shown;
}

json_t *fold_variants(const json_t *rows) {
  json_t *groups = json_object();
  for (size_t i = 0; i < json_array_size(rows); i++) {
    g_autofree char *key = group_key(json_array_get(rows, i), i);
    add_to_group(groups, key, json_array_get(rows, i));
  }
  json_t *folded = json_array();
  const char *key = NULL;
  const json_t *group = NULL;
  json_object_foreach(groups, key, group) { json_array_append_new(folded, representative(group)); }
  json_decref(groups);
  return folded;
}

char **skip_lines(const json_t *results) {
  json_t *groups = json_object();
  for (size_t i = 0; i < json_array_size(results); i++) {
    json_t *result = json_array_get(results, i);
    if (has_text(result, "verdict", "skip")) {
      g_autofree char *key =
          g_strjoin("\n", text_at(result, "backend"), text_at(result, "reason"), NULL);
      add_to_group(groups, key, result);
    }
  }
  char **lines = g_new0(char *, json_object_size(groups) + 1);
  size_t count = 0;
  const char *key = NULL;
  const json_t *group = NULL;
  json_object_foreach(groups, key, group) {
    const json_t *first = json_array_get(group, 0);
    g_autofree char *subject = subject_text(first);
    g_autofree char *others = g_strdup_printf(" and %zu more", json_array_size(group) - 1);
    lines[count++] = g_strconcat(subject, json_array_size(group) > 1 ? others : "", ": ",
                                 text_at(first, "reason"), NULL);
  }
  json_decref(groups);
  return lines;
}
