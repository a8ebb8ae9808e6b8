// Links a build's objects into a shared object that exports nothing of the user's. What the exports
// do not reach is dropped, and so may refer to symbols that nothing defines.
#pragma once

#include "harness/sources/compiler.h"

// Compiles what stands in for the C library, if the build needs that. Adds the steps to `objects`.
void link_add_runtime(compiler *cc, GPtrArray *objects);

// `objects` holds steps, and `libraries` further words. Returns the step, or NULL if any failed.
const step *link_objects(compiler *cc, const GPtrArray *objects, const GPtrArray *libraries,
                         GError **error);
