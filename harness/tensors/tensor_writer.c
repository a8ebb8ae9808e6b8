#include "harness/tensors/tensor_writer.h"

#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/io/paths.h"
#include "harness/tensors/dtype.h"
#include "harness/tensors/npy.h"
#include "harness/tensors/safetensors.h"
#include "harness/tensors/tensor_path.h"
#include "reports/lists.h"

typedef struct destination {
  char *path, *tensor;
  const element_type *type;
  struct destination *first; // of those in the same archive; NULL for .npy
  tensor_archive *contents;  // if this is the first
  GPtrArray *npy_pieces;
} destination;

struct tensor_writer {
  size_t count;
  destination destinations[];
};

tensor_archive *archive_at(const char *path, bool may_replace, GError **error) {
  const tensor_format format = format_of_name(path);
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
    return archive_new(format);
  }
  g_autoptr(GBytes) contents = read_file(path, error);
  if (contents && format_of_contents(contents) != format &&
      (may_replace || !g_bytes_get_size(contents))) {
    return archive_new(format);
  }
  return contents ? archive_parse(format, contents, error) : NULL;
}

gboolean archive_write(tensor_archive *archive, const char *path, GError **error) {
  g_autoptr(GPtrArray) pieces = archive_pieces(archive, error);
  if (!pieces) {
    g_prefix_error(error, "cannot write %s: ", path);
  }
  return pieces && write_pieces(path, pieces, error);
}

const element_type *stored_type(tensor_format format, const element_type *type) {
  return dtype_name(format, type) ? type : type_named("f32");
}

static gboolean add_destination(tensor_writer *writer, const char *argument, output_tensor tensor,
                                GError **error) {
  g_auto(tensor_path) path = tensor_path_to_write(argument);
  destination *next = &writer->destinations[writer->count++];
  next->path = g_strdup(path.file);
  next->tensor = g_strdup(path.tensor ? path.tensor : tensor.name);
  next->type = tensor.type;
  if (!names_archive(path.file)) {
    return !path.tensor ||
           fail(error, ERROR_BAD_INPUT, "only .npz and .safetensors files have named tensors");
  }
  if (!is_tensor_name(next->tensor)) {
    return fail(error, ERROR_BAD_INPUT, "'%s' is no name for a tensor", next->tensor);
  }
  g_autofree char *resolved = path_resolved(path.file);
  for (destination *other = writer->destinations; other < next; other++) {
    g_autofree char *other_resolved = path_resolved(other->path);
    if (other->first && strcmp(resolved, other_resolved) == 0) {
      next->first = other->first;
      if (strcmp(other->tensor, next->tensor) == 0) {
        return fail(error, ERROR_BAD_INPUT, "the tensor '%s' would be written twice", next->tensor);
      }
    }
  }
  if (!next->first) {
    next->first = next;
    next->contents = archive_at(path.file, !path.tensor, error);
  }
  return next->first->contents != NULL;
}

static size_t count_kept(const tensor_writer *writer, const destination *first) {
  g_auto(GStrv) names = archive_names(first->contents);
  size_t kept = g_strv_length(names);
  for (const destination *each = first; each < writer->destinations + writer->count; each++) {
    kept -= each->first == first && g_strv_contains((const char *const *)names, each->tensor);
  }
  return kept;
}

static void add_note(const tensor_writer *writer, const destination *output, GPtrArray *notes) {
  const size_t kept = output->contents ? count_kept(writer, output) : 0;
  if (kept) {
    g_ptr_array_add(
        notes, g_strdup_printf("%s keeps its %s", output->path, count_text(kept, "other tensor")));
  }
  if (!dtype_name(format_of_name(output->path), output->type)) {
    g_ptr_array_add(notes, g_strdup_printf("%s holds the %s values as f32, since .npy lacks %s; a "
                                           ".safetensors file keeps it",
                                           output->path, output->type->name, output->type->name));
  }
}

tensor_writer *tensor_writer_new(GStrv arguments, const output_tensor tensors[], GPtrArray *notes,
                                 GError **error) {
  const size_t count = arguments ? g_strv_length(arguments) : 0;
  g_autoptr(tensor_writer) writer = g_malloc0(sizeof(tensor_writer) + count * sizeof(destination));
  for (size_t i = 0; i < count; i++) {
    if (!add_destination(writer, arguments[i], tensors[i], error)) {
      g_prefix_error(error, "cannot write %s: ", arguments[i]);
      return NULL;
    }
  }
  for (size_t i = 0; i < count; i++) {
    add_note(writer, &writer->destinations[i], notes);
  }
  return g_steal_pointer(&writer);
}

void tensor_writer_free(tensor_writer *writer) {
  for (destination *each = writer->destinations; each < writer->destinations + writer->count;
       each++) {
    g_free(each->path);
    g_free(each->tensor);
    g_clear_pointer(&each->contents, archive_free);
    g_clear_pointer(&each->npy_pieces, g_ptr_array_unref);
  }
  g_free(writer);
}

static GBytes *in_c_order(const shape *extents, size_t axis, size_t width, GBytes *lines) {
  const view dense = view_of(extents, LAYOUT_DENSE);
  if (dense.span && view_is_in_line_order(&dense, axis)) {
    return g_bytes_ref(lines);
  }
  void *elements = g_malloc_n(dense.span, width);
  view_write(&dense, axis, width, elements, g_bytes_get_data(lines, NULL));
  return g_bytes_new_take(elements, dense.span * width);
}

GBytes *stored_elements(tensor_format format, const element_type *type, const shape *extents,
                        size_t axis, GBytes *lines) {
  tensor_file tensor = {
      .type = type, .extents = *extents, .data = in_c_order(extents, axis, type->bytes, lines)};
  if (stored_type(format, type) != type) {
    tensor_file_convert(&tensor, stored_type(format, type));
  }
  return tensor.data;
}

void tensor_writer_set(tensor_writer *writer, size_t index, const shape *extents, size_t axis,
                       const void *lines) {
  destination *output = &writer->destinations[index];
  const tensor_format format = format_of_name(output->path);
  const element_type *type = stored_type(format, output->type);
  g_autoptr(GBytes) lent = g_bytes_new_static(lines, shape_elements(extents) * output->type->bytes);
  g_autoptr(GBytes) elements = stored_elements(format, output->type, extents, axis, lent);
  if (output->first) {
    archive_set(output->first->contents, output->tensor, type, extents, elements);
    return;
  }
  output->npy_pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  g_ptr_array_add(output->npy_pieces, g_string_free_to_bytes(npy_header(type, extents)));
  g_ptr_array_add(output->npy_pieces, g_steal_pointer(&elements));
}

gboolean tensor_writer_finish(const tensor_writer *writer, GError **error) {
  for (size_t i = 0; i < writer->count; i++) {
    const destination *output = &writer->destinations[i];
    if ((output->contents && !archive_write(output->contents, output->path, error)) ||
        (output->npy_pieces && !write_pieces(output->path, output->npy_pieces, error))) {
      return FALSE;
    }
  }
  return TRUE;
}
