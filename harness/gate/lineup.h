// The kernels of both sides in one list of assignments, so that they meet the same problems and
// share their truth.
#pragma once

#include "harness/catalog/catalog.h"
#include "harness/gate/side.h"

struct lineup {
  const sides *both;
  struct catalog *joint;
  struct assignments *assignments; // borrowed
};

// Puts its kernels in place of those in `assignments`. Fails on a selector that matches neither
// side.
struct lineup *lineup_open(catalog_settings settings, const sides *both,
                           struct assignments *assignments, GError **error);
void lineup_free(struct lineup *lineup);
typedef struct lineup owned_lineup;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_lineup, lineup_free)

// The backend's own name if it is the base's, or else NULL.
const char *base_name_in(const char *backend);

// Whether these are a base's kernel and its counterpart, given that they are of one family.
bool lineup_pairs(const struct lineup *lineup, const struct kernel *base,
                  const struct kernel *candidate);

// Hands a copy of each result to the side whose kernel it is about.
void lineup_add_to_sides(const struct lineup *lineup, const GPtrArray *results);
