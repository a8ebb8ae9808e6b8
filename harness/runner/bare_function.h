// Presents a function with a common signature as a backend of one row.
#pragma once

#include <stdbool.h>

#include "harness/runner/protocol.h"

// NULL, with a reason, if this target has no such calling convention.
const ulpb_backend *bare_function_table(const wire_function *function, const void *address,
                                        const char **reason);

// Whether calls go through cpu_watch.
void bare_function_watch(bool watched);
