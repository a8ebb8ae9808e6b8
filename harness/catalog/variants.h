// Names the functions that a pattern matches.
#pragma once

#include "harness/catalog/bare_functions.h"

// Sets the variant of each bare_function's row, and its `own_argument` if it needs one.
gboolean name_variants(const char *file, const char *function, GArray *functions, GError **error);
