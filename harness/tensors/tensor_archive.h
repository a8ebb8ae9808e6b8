// A file of named tensors: .npz or .safetensors.
#pragma once

#include "harness/tensors/dtype.h"
#include "harness/tensors/tensor_file.h"

typedef struct tensor_archive tensor_archive;

// The format that a file's first bytes show; FORMAT_NPY if they show neither of these.
tensor_format format_of_contents(GBytes *contents);

// In each, the format is not FORMAT_NPY.
tensor_archive *archive_parse(tensor_format format, GBytes *contents, GError **error);
tensor_archive *archive_parse_read_only(tensor_format format, GBytes *contents, GError **error);
tensor_archive *archive_new(tensor_format format);
void archive_free(tensor_archive *archive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tensor_archive, archive_free)

// Of the tensors that were parsed, in the file's order.
GStrv archive_names(const tensor_archive *archive);

// An unsupported dtype gives ERROR_REFUSED. For `any_integers`, see is_kernel_type.
tensor_file *archive_tensor(const tensor_archive *archive, const char *name, bool any_integers,
                            GError **error);

// New text, or NULL. What we write is a JSON object of strings; other programs may write anything.
char *archive_metadata(const tensor_archive *archive);
void archive_set_metadata(tensor_archive *archive, const char *object);

// Adds or replaces a tensor, whose elements are in C order and of a type that the format has.
void archive_set(tensor_archive *archive, const char *name, const element_type *type,
                 const shape *extents, GBytes *elements);

// The file's contents, as an array of GBytes. After this, the archive may only be freed.
GPtrArray *archive_pieces(tensor_archive *archive, GError **error);
