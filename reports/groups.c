#include "reports/groups.h"

#include <math.h>

char *key_of(const json_t *result, const char *const *fields) {
  GString *key = g_string_new(NULL);
  for (; *fields; fields++) {
    const json_t *value = json_object_get(result, *fields);
    if (json_is_number(value)) {
      g_string_append_printf(key, "%.17g", json_number_value(value));
    } else if (json_is_string(value)) {
      g_string_append_printf(key, "%zu:%s", json_string_length(value), json_string_value(value));
    }
    g_string_append_c(key, json_is_true(value) ? '!' : ',');
  }
  return g_string_free(key, FALSE);
}

void add_to_group(json_t *groups, const char *key, json_t *member) {
  if (!json_object_get(groups, key)) {
    json_object_set_new(groups, key, json_array());
  }
  json_array_append(json_object_get(groups, key), member);
}

json_t *values_of(json_t *object) {
  json_t *values = json_array();
  const char *key = NULL;
  json_t *value = NULL;
  json_object_foreach(object, key, value) { json_array_append(values, value); }
  return values;
}

json_t *group_by(const json_t *results, const char *const *fields) {
  g_autoptr(json_t) groups = json_object();
  FOR_EACH(result, results) {
    g_autofree char *key = key_of(result, fields);
    add_to_group(groups, key, result);
  }
  return values_of(groups);
}

json_t *results_where(const json_t *results, bool (*takes)(const json_t *result)) {
  json_t *taken = json_array();
  FOR_EACH(result, results) {
    if (takes(result)) {
      json_array_append(taken, result);
    }
  }
  return taken;
}

json_t *results_with(const json_t *results, const char *key, const char *text) {
  json_t *taken = json_array();
  FOR_EACH(result, results) {
    if (has_text(result, key, text)) {
      json_array_append(taken, result);
    }
  }
  return taken;
}

static int compare(double first, double second) {
  return isnan(first) || isnan(second) ? !isnan(second) - !isnan(first)
                                       : (first > second) - (first < second);
}

json_t *lowest(const json_t *group, double (*score)(const json_t *member)) {
  json_t *found = json_array_get(group, 0);
  FOR_EACH(member, group) { found = compare(score(member), score(found)) < 0 ? member : found; }
  return found;
}

static int compare_field(const void *first, const void *second, void *key) {
  return compare(number_at(*(json_t *const *)first, key), number_at(*(json_t *const *)second, key));
}

json_t *sorted_by(const json_t *members, const char *key) {
  g_autoptr(GPtrArray) order = g_ptr_array_new();
  FOR_EACH(member, members) { g_ptr_array_add(order, member); }
  g_ptr_array_sort_with_data(order, compare_field, (void *)key);
  json_t *sorted = json_array();
  for (guint i = 0; i < order->len; i++) {
    json_array_append(sorted, order->pdata[i]);
  }
  return sorted;
}

size_t occurrence(json_t *seen, const char *key) {
  const size_t count = (size_t)json_integer_value(json_object_get(seen, key)) + 1;
  put_count(seen, key, count);
  return count;
}

json_t *distinct_texts(const json_t *texts) {
  g_autoptr(json_t) seen = json_object();
  FOR_EACH(text, texts) {
    if (json_is_string(text)) {
      json_object_set(seen, json_string_value(text), text);
    }
  }
  return values_of(seen);
}
