// Presents functions with common signatures as a backend, with a row for each.
#pragma once

#include <stdbool.h>

#include "harness/runner/protocol.h"

const ulpb_backend *bare_functions_begin(uint32_t count);

// `address` is its symbol's. Keeps `function`. Returns NULL, or why this target cannot call it.
const char *bare_function_set(uint32_t index, const wire_function *function, const void *address);

// Which one the rows' `run` calls, and whether through cpu_watch. Does nothing for a backend.
void bare_function_select(uint32_t index, bool watched);
