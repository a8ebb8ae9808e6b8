// The kernels that a selection takes, each with the site where it will run.
#pragma once

#include "harness/catalog/kernel.h"
#include "harness/catalog/opened_backend.h"
#include "harness/problems/assignments.h"

struct catalog {
  catalog_settings settings;
  GPtrArray *kernels;
  GPtrArray *backends;
  GPtrArray *param_choices; // that its problems borrow
  inventory offered;
  bool has_function, has_built;
};

// An empty one. Fails on a selection that names what does not exist.
struct catalog *catalog_create(catalog_settings settings, GError **error);

// Adds the backend of a resolved request; `prefix` starts its name. Fails on a library that is no
// backend, and on a function whose signature is unknown. The code is ERROR_NOT_FOUND if its file or
// function is not there, and the catalog can then be used further.
gboolean catalog_open(struct catalog *catalog, const backend_request *request, const char *prefix,
                      GError **error);
gboolean catalog_open_all(struct catalog *catalog, const GArray *requests, const char *prefix,
                          GError **error);

// After the last load: fails on a selector that matches nothing.
gboolean catalog_validate(const struct catalog *catalog, GError **error);

// Tells the user what was assumed of bare functions.
void catalog_tell_assumptions(const struct catalog *catalog);

void catalog_free(struct catalog *catalog);
typedef struct catalog owned_catalog;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_catalog, catalog_free)

// Offers the kernels that can run to the assignments, and finishes those.
gboolean catalog_assign(const struct catalog *catalog, struct assignments *assignments,
                        GError **error);

// Appends a skip for each kernel that cannot run.
void catalog_append_skips(const struct catalog *catalog, enum kind kind, GPtrArray *results);
