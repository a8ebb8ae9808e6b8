// A symbol does not say what it takes, so the function is tried in a process of its own.
#pragma once

#include "reference/operations/mpfr_function.h"

// Finds whether it has one input or two. Returns NULL, or why it cannot be a reference.
const char *find_signature(void *address, mpfr_function *function);
