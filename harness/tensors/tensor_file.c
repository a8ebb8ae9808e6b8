#include "harness/tensors/tensor_file.h"

#include <math.h>

#include "harness/errors.h"

void tensor_file_free(tensor_file *file) {
  g_free(file->name);
  g_free(file->argument);
  g_free(file->member);
  g_bytes_unref(file->data);
  g_free(file);
}

// A copy is also made where a writer left the elements unaligned.
void tensor_file_take_data(tensor_file *file, GBytes *contents, size_t start, gboolean big_endian) {
  const size_t width = file->type->bytes;
  const size_t bytes = shape_elements(&file->extents) * width;
  if (!big_endian && ((uintptr_t)g_bytes_get_data(contents, NULL) + start) % width == 0) {
    file->data = g_bytes_new_from_bytes(contents, start, bytes);
    return;
  }
  const guint8 *stored = (const guint8 *)g_bytes_get_data(contents, NULL) + start;
  guint8 *native = g_memdup2(stored, bytes);
  for (size_t i = 0; big_endian && i < bytes; i++) {
    native[i] = stored[i ^ (width - 1)];
  }
  file->data = g_bytes_new_take(native, bytes);
}

gboolean tensor_file_fits(const tensor_file *file, const element_type *type, GError **error) {
  enum { RUN = 1024 };
  const char *elements = g_bytes_get_data(file->data, NULL);
  const size_t count = file->type == type ? 0 : shape_elements(&file->extents);
  for (size_t start = 0; start < count; start += RUN) {
    const size_t length = MIN(RUN, count - start);
    double stored[RUN];
    double encoded[RUN];
    double rounded[RUN];
    file->type->decode(elements + start * file->type->bytes, stored, length);
    type->encode(stored, encoded, length);
    type->decode(encoded, rounded, length);
    for (size_t i = 0; i < length; i++) {
      if (stored[i] != rounded[i] && !isnan(rounded[i])) {
        return fail(error, ERROR_BAD_INPUT, "%s holds %.17g, which is no %s", file->name, stored[i],
                    type->name);
      }
    }
  }
  return TRUE;
}

void tensor_file_convert(tensor_file *file, const element_type *type) {
  const size_t count = shape_elements(&file->extents);
  void *converted = g_malloc_n(count, type->bytes);
  type_convert(file->type, g_bytes_get_data(file->data, NULL), type, converted, count);
  g_bytes_unref(file->data);
  file->data = g_bytes_new_take(converted, count * type->bytes);
  file->type = type;
}

void tensor_file_read_window(const tensor_file *file, const size_t origin[], const shape *extents,
                             size_t axis, const element_type *type, void *elements) {
  const shape raised = shape_at_rank(&file->extents, extents->rank);
  const view whole = view_of(&raised, file->order);
  const view part = view_window(&whole, origin, extents);
  const size_t count = shape_elements(extents);
  const char *stored = g_bytes_get_data(file->data, NULL);
  if (file->type == type || !count) {
    view_read(&part, axis, type->bytes, stored, elements);
  } else if (view_is_in_line_order(&part, axis)) {
    type_convert(file->type, stored + part.origin * file->type->bytes, type, elements, count);
  } else {
    g_autofree void *gathered = g_malloc_n(count, file->type->bytes);
    view_read(&part, axis, file->type->bytes, stored, gathered);
    type_convert(file->type, gathered, type, elements, count);
  }
}
