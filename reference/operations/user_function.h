// An elementwise operation that is known only by a function with MPFR's signature.
#pragma once

#include "reference/operations/mpfr_function.h"

// Not yet registered. It keeps `name`, and what it allocates is never freed.
operation user_operation(const char *name, mpfr_function function);

// Whether this function is the operation's authority.
bool operation_has_function(const operation *op, const void *function);

// The first such operation, or NULL.
const operation *operation_of_function(const void *function);
