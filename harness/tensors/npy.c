#include "harness/tensors/npy.h"

#include "harness/errors.h"
#include "harness/tensors/dtype.h"
#include "reports/lists.h"

static const char MAGIC[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof MAGIC - 1, HEADER_ALIGNMENT = 64 };

// Where and how the elements lie.
typedef struct {
  size_t start;
  gboolean big_endian;
} storage;

typedef enum { DESCR, FORTRAN_ORDER, SHAPE, KEY_COUNT } header_key;

// A key's value in the header's Python dictionary. An .npz file may have thousands of headers, so
// each expression is compiled once.
static char *field(const char *header, header_key key) {
  static const char *const EXPRESSIONS[] = {
      [DESCR] = "['\"]descr['\"]\\s*:\\s*['\"]?(\\[|[<>|=]?[\\w\\[\\]]+)",
      [FORTRAN_ORDER] = "['\"]fortran_order['\"]\\s*:\\s*(True|False)",
      [SHAPE] = "['\"]shape['\"]\\s*:\\s*\\(\\s*([\\d, L]*?)[, ]*\\)"};
  static GRegex *compiled[KEY_COUNT];
  if (g_once_init_enter(&compiled[key])) {
    g_once_init_leave(&compiled[key], g_regex_new(EXPRESSIONS[key], G_REGEX_RAW, 0, NULL));
  }
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(compiled[key], header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static gboolean parse_header(const char *header, bool any_integers, tensor_file *file,
                             gboolean *big_endian, GError **error) {
  g_autofree char *dtype = field(header, DESCR);
  g_autofree char *order = field(header, FORTRAN_ORDER);
  g_autofree char *tuple = field(header, SHAPE);
  if (strstr(header, "'|O'")) {
    return fail(error, ERROR_BAD_INPUT,
                "it holds pickled objects (dtype object); save arrays of numbers");
  }
  if (!dtype || !order || !tuple) {
    return fail(error, ERROR_BAD_INPUT,
                "its header lacks a readable descr, fortran_order or shape");
  }
  *big_endian = dtype[0] == '>';
  file->type = dtype_type(FORMAT_NPY, dtype + strspn(dtype, "<>|="));
  if (!file->type || !(any_integers || is_kernel_type(file->type))) {
    return fail(error, ERROR_REFUSED, "its dtype (%s) is not supported; save it as float32",
                dtype[0] == '[' ? "a structure" : dtype);
  }
  shape extents;
  const char *defect = shape_parse(*tuple ? g_strdelimit(tuple, "L", ' ') : "scalar", &extents);
  if (defect) {
    return fail(error, ERROR_BAD_INPUT, "its shape (%s) is refused: %s", tuple, defect);
  }
  file->extents = extents;
  file->order = order[0] == 'T' ? LAYOUT_TRANSPOSED : LAYOUT_DENSE;
  return TRUE;
}

// `bytes` holds the first `count` of the file's `size`.
static gboolean parse(const guint8 *bytes, size_t count, size_t size, bool any_integers,
                      tensor_file *file, storage *data, GError **error) {
  if (count < MAGIC_BYTES + 6 || memcmp(bytes, MAGIC, MAGIC_BYTES) != 0) {
    return fail(error, ERROR_BAD_INPUT,
                size ? "it is not a .npy file, nor an .npz or .safetensors one" : "it is empty");
  }
  const int version = bytes[MAGIC_BYTES];
  if (version < 1 || version > 3) {
    return fail(error, ERROR_BAD_INPUT, "its .npy version, %d, is unknown", version);
  }
  guint32 length = 0;
  const size_t length_bytes = version == 1 ? 2 : 4;
  memcpy(&length, bytes + MAGIC_BYTES + 2, length_bytes);
  const size_t header_start = MAGIC_BYTES + 2 + length_bytes;
  if (header_start + length > MIN(count, NPY_MOST_HEADER_BYTES)) {
    return fail(error, ERROR_BAD_INPUT, "its header is cut short or has a wrong length");
  }
  g_autofree char *header = g_strndup((const char *)bytes + header_start, length);
  if (!parse_header(header, any_integers, file, &data->big_endian, error)) {
    return FALSE;
  }
  data->start = header_start + length;
  const size_t promised = shape_elements(&file->extents) * file->type->bytes;
  return size - data->start == promised ||
         fail(error, ERROR_BAD_INPUT, "its header promises %s of data, but it holds %zu",
              count_text(promised, "byte"), size - data->start);
}

gboolean npy_check_start(const void *start, size_t count, size_t size, bool any_integers,
                         GError **error) {
  return parse(start, count, size, any_integers, &(tensor_file){0}, &(storage){0}, error);
}

tensor_file *npy_parse(GBytes *contents, bool any_integers, GError **error) {
  g_autoptr(tensor_file) file = g_new0(tensor_file, 1);
  size_t size = 0;
  const guint8 *bytes = g_bytes_get_data(contents, &size);
  storage data = {0};
  if (!parse(bytes, size, size, any_integers, file, &data, error)) {
    return NULL;
  }
  tensor_file_take_data(file, contents, data.start, data.big_endian);
  return g_steal_pointer(&file);
}

GString *npy_header(const element_type *type, const shape *extents) {
  GString *text = g_string_new(MAGIC);
  g_string_append_len(text, "\x01\0\0\0", 4);
  const size_t header_start = text->len;
  g_string_append_printf(text, "{'descr': '<%s', 'fortran_order': False, 'shape': (",
                         dtype_name(FORMAT_NPY, type));
  for (size_t i = 0; i < extents->rank; i++) {
    g_string_append_printf(text, "%zu, ", extents->extent[i]);
  }
  g_string_append(text, "), }");
  g_string_append_printf(text, "%*s", (int)(HEADER_ALIGNMENT - text->len % HEADER_ALIGNMENT), "\n");
  const guint16 length = (guint16)(text->len - header_start);
  memcpy(text->str + header_start - sizeof length, &length, sizeof length);
  return text;
}
