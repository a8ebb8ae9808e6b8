// Sorts results into groups by their fields. Groups keep the order of their first members.
#pragma once

#include "reports/results.h"

// Lists of fields, for FIELDS.
#define KERNEL_FIELDS "backend", "op", "types", "variant"
#define SITE_FIELDS "execution", "target", "vector_bits"
#define PROBLEM_FIELDS "input", "shape", "axis", "layout", "offset", "params", "threads"
#define FIELDS(...) ((const char *const[]){__VA_ARGS__, NULL})

// The same text for any two results that agree in these fields.
char *key_of(const json_t *result, const char *const *fields);

// Appends to the array under `key` in the object `groups`.
void add_to_group(json_t *groups, const char *key, json_t *member);

// The values of an object, as a new array.
json_t *values_of(json_t *object);

// A new array of arrays.
json_t *group_by(const json_t *results, const char *const *fields);

// A field of the group's first member.
static inline const char *group_text(const json_t *group, const char *key) {
  return text_at(json_array_get(group, 0), key);
}

// These two return new arrays.
json_t *results_where(const json_t *results, bool (*takes)(const json_t *result));
json_t *results_with(const json_t *results, const char *key, const char *text);

// The first member with the lowest score. NaN is the highest.
json_t *lowest(const json_t *group, double (*score)(const json_t *member));

// A new array in ascending order of the members' field `key`; equals keep their order.
json_t *sorted_by(const json_t *members, const char *key);

// Counts `key` in the object `seen`, and returns how often it has come, this time included.
size_t occurrence(json_t *seen, const char *key);

// A new array with each of the strings once.
json_t *distinct_texts(const json_t *texts);
