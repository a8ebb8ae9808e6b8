// Writes tensors to .npy, .npz and .safetensors files, as their extensions ask.
#pragma once

#include "harness/tensors/tensor_archive.h"

typedef struct tensor_writer tensor_writer;

typedef struct {
  const char *name; // unless its argument gives one
  const element_type *type;
} output_tensor;

// Each argument is FILE or FILE:TENSOR, for one of the tensors. Several may share an archive,
// which keeps the other tensors that it has. This checks the arguments, appends sentences to
// `notes`, and writes nothing.
tensor_writer *tensor_writer_new(GStrv arguments, const output_tensor tensors[], GPtrArray *notes,
                                 GError **error);
void tensor_writer_free(tensor_writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tensor_writer, tensor_writer_free)

// Gives argument number `index` its elements, which are line by line and must last until the end.
void tensor_writer_set(tensor_writer *writer, size_t index, const shape *extents, size_t axis,
                       const void *lines);

// Once each has been set.
gboolean tensor_writer_finish(const tensor_writer *writer, GError **error);

// The parts of the above, for a caller that writes many tensors to one archive.

// What the archive at `path` holds now, so that tensors can be added. A file of another format
// counts as empty if `may_replace`.
tensor_archive *archive_at(const char *path, bool may_replace, GError **error);

// The type in which a format holds values of this one.
const element_type *stored_type(tensor_format format, const element_type *type);

// Elements that are line by line, in C order and the stored type. They are borrowed if they are so
// already.
GBytes *stored_elements(tensor_format format, const element_type *type, const shape *extents,
                        size_t axis, GBytes *lines);

gboolean archive_write(tensor_archive *archive, const char *path, GError **error);
