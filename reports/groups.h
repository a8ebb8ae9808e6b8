// Sorts results into groups by their fields. Groups keep the order of their first members, and
// the arrays here borrow their results.
#pragma once

#include "reports/result.h"

enum {
  BY_KIND = 1 << 0,
  BY_BACKEND = 1 << 1,
  BY_OP = 1 << 2,
  BY_TYPES = 1 << 3,
  BY_VARIANT = 1 << 4,
  BY_EXECUTION = 1 << 5,
  BY_TARGET = 1 << 6,
  BY_VECTOR_BITS = 1 << 7, // and agnostic lanes
  BY_CPU = 1 << 8,
  BY_INPUT = 1 << 9,
  BY_SHAPE = 1 << 10,    // and axis
  BY_SETTINGS = 1 << 11, // layout, offset, parameters and threads
  BY_SAMPLE = 1 << 12,   // its label
  BY_UNIT = 1 << 13,
  BY_CHECK = 1 << 14, // and whether it was accepted
  BY_REASON = 1 << 15,
  BY_COMPILER = 1 << 16,

  BY_KERNEL = BY_BACKEND | BY_OP | BY_TYPES | BY_VARIANT,
  BY_SITE = BY_EXECUTION | BY_TARGET | BY_VECTOR_BITS,
  BY_PROBLEM = BY_INPUT | BY_SHAPE | BY_SETTINGS,
};

// The same text for any two results that agree in these fields.
char *key_of(const struct result *result, unsigned fields);

typedef struct {
  unsigned fields;
  GPtrArray *all; // of arrays of members
  GHashTable *by_key;
} grouping;

grouping *grouping_new(unsigned fields);
void grouping_free(grouping *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(grouping, grouping_free)

void grouping_add(grouping *groups, const char *key, const void *member);
grouping *group_by(const GPtrArray *results, unsigned fields);

// The results that agree with this one, or NULL.
GPtrArray *group_of(const grouping *groups, const struct result *like);

#define EACH_GROUP(name, groups) EACH_POINTER(GPtrArray, name, (groups)->all)

// NULL for no group.
static inline struct result *first_of(const GPtrArray *group) {
  return group && group->len ? group->pdata[0] : NULL;
}

typedef bool result_test(const struct result *result);
typedef double result_score(const struct result *result);

GPtrArray *results_where(const GPtrArray *results, result_test *takes);

// NULL if there is none. `results` may be NULL.
struct result *first_where(const GPtrArray *results, result_test *takes);

// The first result with the lowest score, and then the lowest `tie`, which may be NULL.
struct result *lowest(const GPtrArray *results, result_score *score, result_score *tie);

// As strcmp does. NaN is the highest.
int compare_numbers(double first, double second);

// By the first pair of keys that differ.
int compare_keys(const double *first, const double *second, size_t count);
