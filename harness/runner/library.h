// Loads a shared object: with dlopen, or with our own loader where there is no C library.
#pragma once

#include <stdbool.h>
#include <stddef.h>

extern const bool LIBRARY_OPENS_FILES;

// Each returns the address of the exported `symbol`, or NULL: with a reason, unless the
// symbol is all that is missing.
const void *library_from_path(const char *path, const char *symbol, const char **reason);
const void *library_from_image(const void *image, size_t bytes, const char *symbol,
                               const char **reason);
