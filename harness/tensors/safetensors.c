#include "harness/tensors/safetensors.h"

#include <jansson.h>

#include "harness/errors.h"
#include "harness/tensors/dtype.h"

enum { LENGTH_BYTES = 8, MAX_HEADER_BYTES = 100000000 }; // the format's own limit

static const char METADATA[] = "__metadata__";

struct safetensors {
  json_t *header;
  GHashTable *data; // each tensor's GBytes, by its name
};

gboolean is_safetensors(GBytes *contents) {
  size_t size = 0;
  const char *bytes = g_bytes_get_data(contents, &size);
  return size > LENGTH_BYTES && bytes[LENGTH_BYTES] == '{' && bytes[LENGTH_BYTES - 1] == 0 &&
         memcmp(bytes, "\x93NUMPY", 6) != 0;
}

safetensors *safetensors_new(void) {
  safetensors *file = g_new(safetensors, 1);
  file->header = json_object();
  file->data =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
  return file;
}

void safetensors_free(safetensors *file) {
  json_decref(file->header);
  g_hash_table_unref(file->data);
  g_free(file);
}

GStrv safetensors_names(const safetensors *file) {
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  for (void *each = json_object_iter(file->header); each;
       each = json_object_iter_next(file->header, each)) {
    if (strcmp(json_object_iter_key(each), METADATA) != 0) {
      g_strv_builder_add(names, json_object_iter_key(each));
    }
  }
  return g_strv_builder_end(names);
}

static gboolean locate(const safetensors *file, const char *name, GBytes *contents, size_t start,
                       GError **error) {
  const char *dtype = NULL;
  json_t *extents = NULL;
  json_int_t begin = 0;
  json_int_t end = 0;
  if (json_unpack(json_object_get(file->header, name), "{s:s, s:o, s:[II!]}", "dtype", &dtype,
                  "shape", &extents, "data_offsets", &begin, &end) != 0 ||
      !json_is_array(extents)) {
    return fail(error, ERROR_BAD_INPUT, "the tensor '%s' lacks its dtype, shape or data_offsets",
                name);
  }
  if (begin < 0 || end < begin || (size_t)end > g_bytes_get_size(contents) - start) {
    return fail(error, ERROR_BAD_INPUT,
                "the offsets of the tensor '%s' are out of order, or lie past the end of the file",
                name);
  }
  g_hash_table_insert(file->data, g_strdup(name),
                      g_bytes_new_from_bytes(contents, start + begin, end - begin));
  return TRUE;
}

static json_t *parse_header(GBytes *contents, size_t *data_start, GError **error) {
  if (!is_safetensors(contents)) {
    fail(error, ERROR_BAD_INPUT, "it is not a .safetensors file");
    return NULL;
  }
  size_t size = 0;
  const char *bytes = g_bytes_get_data(contents, &size);
  guint64 length = 0;
  memcpy(&length, bytes, LENGTH_BYTES);
  if (length > MAX_HEADER_BYTES || length > size - LENGTH_BYTES) {
    fail(error, ERROR_BAD_INPUT, "its header is cut short or has a wrong length");
    return NULL;
  }
  json_error_t cause;
  json_t *header = json_loadb(bytes + LENGTH_BYTES, length, JSON_REJECT_DUPLICATES, &cause);
  if (!header) {
    fail(error, ERROR_BAD_INPUT, "its header is not JSON: %s", cause.text);
  }
  *data_start = LENGTH_BYTES + length;
  return header;
}

safetensors *safetensors_parse(GBytes *contents, GError **error) {
  size_t data_start = 0;
  json_t *header = parse_header(contents, &data_start, error);
  if (!header) {
    return NULL;
  }
  g_autoptr(safetensors) file = safetensors_new();
  json_decref(file->header);
  file->header = header;
  g_auto(GStrv) names = safetensors_names(file);
  for (GStrv name = names; *name; name++) {
    if (!locate(file, *name, contents, data_start, error)) {
      return NULL;
    }
  }
  return g_steal_pointer(&file);
}

static const char *read_extents(const json_t *list, shape *extents) {
  extents->rank = json_array_size(list);
  if (extents->rank > ULPB_MAX_RANK) {
    return "it has more than the limit of 6 dimensions";
  }
  for (size_t i = 0; i < extents->rank; i++) {
    const json_t *extent = json_array_get(list, i);
    if (!json_is_integer(extent) || json_integer_value(extent) < 0) {
      return "its shape is not a list of sizes";
    }
    extents->extent[i] = (size_t)json_integer_value(extent);
  }
  return shape_excess(extents);
}

tensor_file *safetensors_tensor(const safetensors *file, const char *name, bool any_integers,
                                GError **error) {
  GBytes *data = g_hash_table_lookup(file->data, name);
  if (!data) {
    fail(error, ERROR_BAD_INPUT, "it holds no tensor of that name");
    return NULL;
  }
  const json_t *entry = json_object_get(file->header, name);
  const char *dtype = json_string_value(json_object_get(entry, "dtype"));
  g_autoptr(tensor_file) tensor = g_new0(tensor_file, 1);
  tensor->type = dtype_type(FORMAT_SAFETENSORS, dtype);
  if (!tensor->type || !(any_integers || is_kernel_type(tensor->type))) {
    fail(error, ERROR_REFUSED, "the tensor '%s' has the unsupported dtype %s", name, dtype);
    return NULL;
  }
  const char *defect = read_extents(json_object_get(entry, "shape"), &tensor->extents);
  if (!defect && g_bytes_get_size(data) != shape_elements(&tensor->extents) * tensor->type->bytes) {
    defect = "its offsets do not match its shape";
  }
  if (defect) {
    fail(error, ERROR_BAD_INPUT, "the tensor '%s' is refused: %s", name, defect);
    return NULL;
  }
  tensor->name = g_strdup(name);
  tensor_file_take_data(tensor, data, 0, FALSE);
  return g_steal_pointer(&tensor);
}

char *safetensors_metadata(const safetensors *file) {
  return json_dumps(json_object_get(file->header, METADATA), 0);
}

void safetensors_set_metadata(safetensors *file, const char *object) {
  json_object_set_new(file->header, METADATA, json_loads(object, 0, NULL));
}

bool is_tensor_name(const char *name) {
  return *name && strcmp(name, METADATA) != 0 && g_utf8_validate(name, -1, NULL);
}

void safetensors_set(safetensors *file, const char *name, const element_type *type,
                     const shape *extents, GBytes *elements) {
  json_t *list = json_array();
  for (size_t i = 0; i < extents->rank; i++) {
    json_array_append_new(list, json_integer((json_int_t)extents->extent[i]));
  }
  json_object_set_new(
      file->header, name,
      json_pack("{s:s, s:o}", "dtype", dtype_name(FORMAT_SAFETENSORS, type), "shape", list));
  g_hash_table_insert(file->data, g_strdup(name), g_bytes_ref(elements));
}

static GBytes *header_bytes(const json_t *header) {
  g_autofree char *text = json_dumps(header, JSON_COMPACT);
  const guint64 length = (strlen(text) + 7) / 8 * 8;
  GString *start = g_string_new_len((const char *)&length, LENGTH_BYTES);
  g_string_append_printf(start, "%-*s", (int)length, text);
  return g_string_free_to_bytes(start);
}

// The format allows no gaps. Tensors whose sizes are multiples of 8 go first, then those of 4, of 2
// and the rest, which leaves each aligned.
GPtrArray *safetensors_pieces(safetensors *file) {
  GPtrArray *pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  g_auto(GStrv) names = safetensors_names(file);
  json_int_t offset = 0;
  for (int log2_alignment = 3; log2_alignment >= 0; log2_alignment--) {
    for (GStrv name = names; *name; name++) {
      GBytes *data = g_hash_table_lookup(file->data, *name);
      const size_t bytes = g_bytes_get_size(data);
      if (g_bit_nth_lsf(bytes | 8, -1) == log2_alignment) {
        json_object_set_new(json_object_get(file->header, *name), "data_offsets",
                            json_pack("[II]", offset, offset + (json_int_t)bytes));
        offset += (json_int_t)bytes;
        g_ptr_array_add(pieces, g_bytes_ref(data));
      }
    }
  }
  g_ptr_array_insert(pieces, 0, header_bytes(file->header));
  return pieces;
}
