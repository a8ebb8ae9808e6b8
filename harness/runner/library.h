// Loads a shared object: with dlopen, or with our own loader where there is no C library.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

extern const bool LIBRARY_OPENS_FILES;

// Each returns NULL, or why it cannot.
const char *library_from_path(const char *path);
const char *library_from_image(const void *image, size_t bytes);

// The rest is about the library that was loaded.

// An exported symbol, or NULL. An image must still be there.
const void *library_symbol(const char *symbol);

// A digest of its code and data, and of the libraries that came in with it.
uint64_t library_build(void);

bool library_holds_code(uintptr_t address);

// Whether the function's symbol is marked for a variant calling convention.
bool library_marks_variant_convention(const void *function);
