// .safetensors files: a 64-bit length, that much JSON, and the data.
#pragma once

#include "harness/tensors/tensor_file.h"

typedef struct safetensors safetensors;

gboolean is_safetensors(GBytes *contents);

// Checks that each tensor, of whatever dtype, lies within the file.
safetensors *safetensors_parse(GBytes *contents, GError **error);
safetensors *safetensors_new(void);
void safetensors_free(safetensors *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(safetensors, safetensors_free)

GStrv safetensors_names(const safetensors *file);

// An unsupported dtype gives ERROR_REFUSED. For `any_integers`, see is_kernel_type.
tensor_file *safetensors_tensor(const safetensors *file, const char *name, bool any_integers,
                                GError **error);

// As JSON; NULL if there is none.
char *safetensors_metadata(const safetensors *file);
void safetensors_set_metadata(safetensors *file, const char *object);

bool is_tensor_name(const char *name);

// Adds or replaces a tensor, whose elements are in C order.
void safetensors_set(safetensors *file, const char *name, const element_type *type,
                     const shape *extents, GBytes *elements);

// The file's contents, as an array of GBytes.
GPtrArray *safetensors_pieces(safetensors *file);
