// FILE or FILE:TENSOR. Either part may have colons of its own.
#pragma once

#include <glib.h>

#include "harness/tensors/dtype.h"

typedef struct {
  char *file;
  const char *tensor; // within `file`'s memory; NULL if none is named
} tensor_path;

tensor_path tensor_path_to_read(const char *argument);

// FILE need not exist.
tensor_path tensor_path_to_write(const char *argument);

void tensor_path_clear(tensor_path *path);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tensor_path, tensor_path_clear)

// By its extension, in any letter case; FORMAT_NPY unless that is .npz or .safetensors.
tensor_format format_of_name(const char *file);

static inline bool names_archive(const char *file) { return format_of_name(file) != FORMAT_NPY; }
