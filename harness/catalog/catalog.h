// The kernels that the command line selects, each with the place where it will run.
#pragma once

#include <jansson.h>

#include "harness/catalog/kernel.h"
#include "harness/catalog/selection.h"
#include "harness/problems/assignments.h"

typedef enum {
  EACH_VECTOR_LENGTH = 1 << 0, // a scalable kernel appears once per length
  COUNT_INSTRUCTIONS = 1 << 1,
  WITH_PEERS = 1 << 2,
  ONLY_LISTED = 1 << 3, // nothing will pass, so one value of an option may select nothing
} catalog_flags;

typedef struct {
  const options *given;
  catalog_flags flags;
  GPtrArray *kernels;
  GPtrArray *backends;
  inventory offered;
} catalog;

// Of the backends that --backend names. Dies on an unknown name, a library that is no backend, and
// a selector that matches nothing.
catalog *catalog_open(const options *given, catalog_flags flags);

// The same in steps. `paths` are as backend_files gives them, and `prefix` starts their names.
catalog *catalog_new(const options *given, catalog_flags flags);
void catalog_add(catalog *selected, GStrv paths, const char *prefix);
void catalog_check(const catalog *selected);

void catalog_free(catalog *selected);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(catalog, catalog_free)

// Offers the kernels that can run, grouped by operation and types, and checks the outcome.
void catalog_assign(const catalog *selected, assignments *list);

// Appends a skip for each kernel that cannot run.
void catalog_add_skips(const catalog *selected, const char *kind, json_t *results);
