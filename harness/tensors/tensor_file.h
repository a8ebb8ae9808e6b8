// A tensor that the user brings.
#pragma once

#include <glib.h>

#include "harness/tensors/layout.h"
#include "reference/types.h"

typedef struct {
  char *name;           // for results
  char *argument;       // the --input that reads it from any folder; NULL if it was typed out
  char *member;         // its name in an archive that was read whole; else NULL
  const char *metadata; // of that archive, interned; or NULL
  const element_type *type;
  shape extents;
  layout order;
  GBytes *data; // in this machine's byte order

  // Typed-out values are held as f64. This is the dtype that came with them, or NULL.
  const element_type *declared_type;
  // If a whole archive with floats in it was read, its tensors share a number from 1, and
  // may be skipped as long as one is used. Else 0.
  size_t bundle;
} tensor_file;

void tensor_file_free(tensor_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tensor_file, tensor_file_free)

// For the parsers, once type and extents are known and `contents` is known to hold them.
void tensor_file_take_data(tensor_file *file, GBytes *contents, size_t start, gboolean big_endian);

// The type that it has unless the user asks for another; NULL for typed-out values with no dtype.
static inline const element_type *tensor_file_own_type(const tensor_file *file) {
  return file->argument ? file->type : file->declared_type;
}

// Such as token ids beside logits.
static inline bool is_integer_among_floats(const tensor_file *file) {
  return file->bundle && !file->type->digits;
}

// Whether `type` holds every value exactly.
gboolean tensor_file_fits(const tensor_file *file, const element_type *type, GError **error);

// Rounds the elements to another type.
void tensor_file_convert(tensor_file *file, const element_type *type);

// Copies out a part of the tensor, line by line and in the given type. Its rank may be higher.
void tensor_file_read_window(const tensor_file *file, const size_t origin[], const shape *extents,
                             size_t axis, const element_type *type, void *elements);
