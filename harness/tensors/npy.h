// NumPy's .npy files.
#pragma once

#include "harness/tensors/tensor_file.h"

enum { NPY_MOST_HEADER_BYTES = 12 + 65536 }; // with all that comes before it

// Reads every version of the format, in either byte order and either element order. For
// `any_integers`, see is_kernel_type. An unsupported dtype gives ERROR_REFUSED.
tensor_file *npy_parse(GBytes *contents, bool any_integers, GError **error);

// Whether npy_parse would take a file of `size` bytes, of which the first `count` are given.
gboolean npy_check_start(const void *start, size_t count, size_t size, bool any_integers,
                         GError **error);

// The start of a file whose elements follow in C order. The type is any but bf16.
GString *npy_header(const element_type *type, const shape *extents);
