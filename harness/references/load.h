// Makes an operation of the user's FILE:FUNCTION, a function with MPFR's signature.
#pragma once

#include "reference/operation.h"

// FILE is a library or a source; a relative one starts at `folder`, which may be NULL. The
// operation is called `name`, or after the function if that is NULL, with "user_" in front if one
// of ours has that name. The same arguments give the same operation again. Not for several threads
// at once.
const operation *reference_load(const char *reference, const char *folder, const char *name,
                                GError **error);
