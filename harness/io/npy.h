// NumPy's .npy files.
#pragma once

#include <glib.h>

#include "harness/layout.h"
#include "reference/types.h"

typedef struct {
  char *name;
  const element_type *type;
  view elements; // C or Fortran order
  GBytes *data;  // in this machine's byte order
} tensor_file;

// Reads every version of the format, in either byte order and either element order.
tensor_file *npy_parse(GBytes *contents, GError **error);
tensor_file *npy_read(const char *path, GError **error);

void tensor_file_free(tensor_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tensor_file, tensor_file_free)

// The start of a file whose elements follow in C order.
GString *npy_header(const element_type *type, const shape *extents);
