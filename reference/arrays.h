// Arrays that may be large. A fresh page costs more than the work that is done on it, so large
// arrays lie on huge pages, and a few are kept when they are freed.
#pragma once

#include <stddef.h>

// Its contents are undefined. NULL if it is empty.
void *array_new(size_t count, size_t element_bytes);

// Also takes NULL, and anything from g_malloc.
void array_free(void *array);

// As g_autofree.
#define AUTO_ARRAY __attribute__((cleanup(array_cleanup)))
static inline void array_cleanup(void *variable) { array_free(*(void **)variable); }
