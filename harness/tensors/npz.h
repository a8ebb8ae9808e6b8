// NumPy's .npz files: zip archives of .npy files, each called as its tensor.
#pragma once

#include "harness/tensors/tensor_file.h"

typedef struct npz npz;

gboolean is_zip(GBytes *contents);

// Checks the directory, and unpacks nothing.
npz *npz_parse(GBytes *contents, bool will_change, GError **error);
npz *npz_new(void);
void npz_free(npz *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(npz, npz_free)

// The rest are as in tensor_archive.h. The metadata is the archive's comment, which NumPy does not
// list among the tensors.
GStrv npz_names(const npz *file);
tensor_file *npz_tensor(const npz *file, const char *name, bool any_integers, GError **error);
char *npz_comment(const npz *file);
void npz_set_comment(npz *file, const char *text);
void npz_set(npz *file, const char *name, const element_type *type, const shape *extents,
             GBytes *elements);
GPtrArray *npz_pieces(npz *file, GError **error);
