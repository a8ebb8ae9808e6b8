#include "reports/tables/importance.h"

#include <math.h>

#include "reports/predicates.h"

enum { USUAL_ROWS = 64, USUAL_LENGTH = 1024 };

// Softmax and its kin. Other operations follow, by the number of their results.
static const char *const LEADING_OPERATIONS[] = {
    "softmax",           "log_softmax",          "exp", "attention_softmax", "logsumexp",
    "quantized_softmax", "raddstoreexpminusmax",
};

double urgency_of(const struct result *result) {
  if (is_counted_failure(result)) {
    return 0;
  }
  if (is_inconclusive(result)) {
    return 1;
  }
  return is_accepted(result) ? 2 : 3;
}

double distance_from_usual(const struct result *result) {
  const struct extents *shape = &result->shape;
  double elements = 1;
  for (size_t i = 0; i < shape->rank; i++) {
    elements *= (double)MAX(shape->extent[i], 1);
  }
  const double length = shape->rank ? (double)MAX(shape->extent[shape->rank - 1], 1) : 1;
  const int oddities = (strcmp(result->input, "normal") != 0) + (result->axis >= 0) +
                       (*result->layout != '\0') + (result->offset > 0) + (result->threads > 1);
  return 1000.0 * oddities + fabs(log2(elements / (USUAL_ROWS * USUAL_LENGTH))) +
         fabs(log2(length / USUAL_LENGTH));
}

// The results of one operation and types. Keys compare in this order, and the lower leads.
enum { URGENCY, ONLY_SKIPS, MINOR_TYPES, OPERATION, FEWNESS, KEYS };
struct family {
  GPtrArray *results;
  double keys[KEYS];
};

static double place_of_operation(const char *op) {
  size_t i = 0;
  while (i < G_N_ELEMENTS(LEADING_OPERATIONS) && strcmp(op, LEADING_OPERATIONS[i]) != 0) {
    i++;
  }
  return (double)i;
}

// f32, or else the types with the most results.
static const GPtrArray *main_types_of(const grouping *types) {
  const GPtrArray *largest = types->all->pdata[0];
  EACH_GROUP(group, types) {
    if (strcmp(first_of(group)->types, "f32") == 0) {
      return group;
    }
    largest = group->len > largest->len ? group : largest;
  }
  return largest;
}

static void add_families(GArray *families, const GPtrArray *of_operation) {
  g_autoptr(grouping) types = group_by(of_operation, BY_TYPES);
  const GPtrArray *main_types = main_types_of(types);
  EACH_GROUP(group, types) {
    const struct family family = {.results = g_ptr_array_ref(group),
                                  .keys = {[URGENCY] = urgency_of(lowest(group, urgency_of, NULL)),
                                           [ONLY_SKIPS] = !first_where(group, is_unskipped),
                                           [MINOR_TYPES] = group != main_types,
                                           [OPERATION] = place_of_operation(first_of(group)->op),
                                           [FEWNESS] = -(double)group->len}};
    g_array_append_val(families, family);
  }
}

static int compare_families(const void *first, const void *second) {
  const struct family *a = first;
  const struct family *b = second;
  return compare_keys(a->keys, b->keys, KEYS);
}

static int compare_urgency(const void *first, const void *second) {
  return compare_numbers(urgency_of(*(struct result *const *)first),
                         urgency_of(*(struct result *const *)second));
}

// GLib's sorts are stable, so ties keep the order of the run.
GPtrArray *by_importance(const GPtrArray *results) {
  g_autoptr(grouping) operations = group_by(results, BY_OP);
  g_autoptr(GArray) families = g_array_new(FALSE, FALSE, sizeof(struct family));
  EACH_GROUP(operation, operations) { add_families(families, operation); }
  g_array_sort(families, compare_families);
  GPtrArray *ordered = g_ptr_array_sized_new(results->len);
  EACH_STRUCT(struct family, family, families) {
    g_ptr_array_sort(family->results, compare_urgency);
    g_ptr_array_extend(ordered, family->results, NULL, NULL);
    g_ptr_array_unref(family->results);
  }
  return ordered;
}
