// The kernels that the command line selects, each with the place where it will run.
#pragma once

#include <jansson.h>

#include "harness/catalog/kernel.h"
#include "harness/problems/assignments.h"

typedef struct {
  GPtrArray *kernels;
  GPtrArray *backends;
} catalog;

typedef enum {
  EACH_VECTOR_LENGTH = 1 << 0, // a scalable kernel appears once per length
  COUNT_INSTRUCTIONS = 1 << 1,
  WITH_PEERS = 1 << 2,
  ONE_OF_TWO = 1 << 3, // what the selection asks for may be in another catalog instead
} catalog_flags;

// Dies on an unknown name, a library that is no backend, and an empty selection.
catalog *catalog_open(const options *given, catalog_flags flags);
void catalog_free(catalog *selected);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(catalog, catalog_free)

// Offers the kernels that can run, grouped by operation and types, and checks the outcome.
void catalog_assign(const catalog *selected, assignments *list);

// Appends a skip for each kernel that cannot run.
void catalog_add_skips(const catalog *selected, const char *kind, json_t *results);
