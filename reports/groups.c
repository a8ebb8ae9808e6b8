#include "reports/groups.h"

#include <math.h>

char *key_of(const struct result *result, unsigned fields) {
  g_autofree char *shape = fields & BY_SHAPE ? extents_text(&result->shape) : NULL;
  const struct {
    unsigned field;
    const char *text;
    uint64_t number;
  } pieces[] = {{BY_KIND, "", result->kind},
                {BY_BACKEND, result->backend},
                {BY_OP, result->op},
                {BY_TYPES, result->types},
                {BY_VARIANT, result->variant},
                {BY_EXECUTION, "", result->execution},
                {BY_TARGET, result->target},
                {BY_VECTOR_BITS, result->agnostic_lanes, result->vector_bits},
                {BY_CPU, result->cpu},
                {BY_INPUT, result->input},
                {BY_SHAPE, shape, (uint64_t)result->axis},
                {BY_SETTINGS, result->layout, result->offset},
                {BY_SETTINGS, result->params, result->threads},
                {BY_SAMPLE, result->sample_label},
                {BY_UNIT, "", result->unit},
                {BY_CHECK, CHECK_NAMES[result->gate.check], result->gate.accepted},
                {BY_REASON, result->reason},
                {BY_COMPILER, result->compiler}};
  GString *key = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++) {
    if (fields & pieces[i].field) {
      g_string_append(key, pieces[i].text);
      if (pieces[i].number) {
        g_string_append_printf(key, "\xfe%" G_GINT64_MODIFIER "x", pieces[i].number);
      }
      g_string_append_c(key, '\xff'); // UTF-8 has neither byte
    }
  }
  return g_string_free(key, FALSE);
}

grouping *grouping_new(unsigned fields) {
  grouping *groups = g_new(grouping, 1);
  *groups = (grouping){.fields = fields,
                       .all = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                       .by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  return groups;
}

void grouping_free(grouping *groups) {
  g_ptr_array_unref(groups->all);
  g_hash_table_unref(groups->by_key);
  g_free(groups);
}

void grouping_add(grouping *groups, const char *key, const void *member) {
  GPtrArray *group = g_hash_table_lookup(groups->by_key, key);
  if (!group) {
    group = g_ptr_array_new();
    g_ptr_array_add(groups->all, group);
    g_hash_table_insert(groups->by_key, g_strdup(key), group);
  }
  g_ptr_array_add(group, (void *)member);
}

grouping *group_by(const GPtrArray *results, unsigned fields) {
  grouping *groups = grouping_new(fields);
  EACH_RESULT(result, results) {
    g_autofree char *key = key_of(result, fields);
    grouping_add(groups, key, result);
  }
  return groups;
}

GPtrArray *group_of(const grouping *groups, const struct result *like) {
  g_autofree char *key = key_of(like, groups->fields);
  return g_hash_table_lookup(groups->by_key, key);
}

GPtrArray *results_where(const GPtrArray *results, result_test *takes) {
  GPtrArray *taken = g_ptr_array_new();
  EACH_RESULT(result, results) {
    if (takes(result)) {
      g_ptr_array_add(taken, result);
    }
  }
  return taken;
}

struct result *first_where(const GPtrArray *results, result_test *takes) {
  for (guint i = 0; results && i < results->len; i++) {
    if (takes(results->pdata[i])) {
      return results->pdata[i];
    }
  }
  return NULL;
}

int compare_numbers(double first, double second) {
  return isnan(first) || isnan(second) ? !isnan(second) - !isnan(first)
                                       : (first > second) - (first < second);
}

int compare_keys(const double *first, const double *second, size_t count) {
  int order = 0;
  for (size_t i = 0; i < count && !order; i++) {
    order = compare_numbers(first[i], second[i]);
  }
  return order;
}

struct result *lowest(const GPtrArray *results, result_score *score, result_score *tie) {
  struct result *found = first_of(results);
  EACH_RESULT(result, results) {
    const int order = compare_numbers(score(result), score(found));
    if (order < 0 || (order == 0 && tie && compare_numbers(tie(result), tie(found)) < 0)) {
      found = result;
    }
  }
  return found;
}
