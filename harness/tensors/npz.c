#include "harness/tensors/npz.h"

#include <zip.h>

#include "harness/errors.h"
#include "harness/tensors/npy.h"

#define MOST_UNPACKED_GIB 4

// Noon of 1 January 1980, in DOS's form. With one time for all, equal tensors give equal files.
enum { DOS_TIME = 12 << 11, DOS_DATE = 1 << 5 | 1 };

static const char EXTENSION[] = ".npy";

struct npz {
  zip_t *zip;
  zip_source_t *buffer; // that the archive is read from, and written to
  GPtrArray *lent;      // the GBytes that libzip points into
  GPtrArray *names;
  GHashTable *members; // each one's index plus 1, by its tensor's name
  char *defect;        // of the first change that failed
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

// A member's header starts an archive, or the directory's end if it is empty.
gboolean is_zip(GBytes *contents) {
  size_t size = 0;
  const char *bytes = g_bytes_get_data(contents, &size);
  return size >= 4 && (memcmp(bytes, "PK\3\4", 4) == 0 || memcmp(bytes, "PK\5\6", 4) == 0);
}

void npz_free(npz *file) {
  g_clear_pointer(&file->zip, zip_discard);
  zip_source_free(file->buffer);
  g_ptr_array_unref(file->lent);
  g_hash_table_unref(file->members);
  g_ptr_array_unref(file->names);
  g_free(file->defect);
  g_free(file);
}

// When it appends to an archive, libzip 1.7 frees the buffer even if that is only lent. So an
// archive that will change gets a copy of its own.
static zip_source_t *buffer_of(GBytes *contents, bool will_change, zip_error_t *cause) {
  size_t size = 0;
  const void *bytes = g_bytes_get_data(contents, &size);
  return zip_source_buffer_create(will_change ? g_memdup2(bytes, size) : bytes, size, will_change,
                                  cause);
}

static npz *open_buffer(GBytes *contents, int flags, GError **error) {
  g_autoptr(npz) file = g_new0(npz, 1);
  file->lent = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  file->names = g_ptr_array_new_with_free_func(g_free);
  file->members = g_hash_table_new(g_str_hash, g_str_equal);
  g_ptr_array_add(file->lent, g_bytes_ref(contents));
  zip_error_t cause;
  zip_error_init(&cause);
  file->buffer = buffer_of(contents, flags != ZIP_RDONLY, &cause);
  file->zip = file->buffer ? zip_open_from_source(file->buffer, flags, &cause) : NULL;
  if (file->zip) {
    zip_source_keep(file->buffer); // the archive has taken the first reference
  } else {
    fail(error, ERROR_BAD_INPUT, "it starts as an .npz file, but is cut short or damaged (%s)",
         zip_error_code_zip(&cause) == ZIP_ER_NOZIP ? "its directory is missing"
                                                    : zip_error_strerror(&cause));
  }
  zip_error_fini(&cause);
  return file->zip ? g_steal_pointer(&file) : NULL;
}

npz *npz_new(void) {
  g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
  return open_buffer(nothing, ZIP_TRUNCATE, NULL);
}

// Folders, and the attributes that macOS adds when it packs one.
static bool is_clutter(const char *member) {
  return g_str_has_suffix(member, "/") || g_str_has_prefix(member, "__MACOSX/");
}

static gboolean add_name(npz *file, const char *member, zip_uint64_t index, GError **error) {
  if (g_str_has_suffix(member, ".pkl")) {
    return fail(error, ERROR_BAD_INPUT,
                "it holds pickled objects, as torch.save writes them; use numpy.savez or "
                "safetensors");
  }
  char *name = g_strndup(member, strlen(member) -
                                     (g_str_has_suffix(member, EXTENSION) ? strlen(EXTENSION) : 0));
  g_ptr_array_add(file->names, name);
  return g_hash_table_insert(file->members, name, GSIZE_TO_POINTER(index + 1)) ||
         fail(error, ERROR_BAD_INPUT, "it holds two tensors called '%s'", name);
}

static gboolean read_directory(npz *file, GError **error) {
  zip_uint64_t room = (zip_uint64_t)MOST_UNPACKED_GIB << 30;
  for (zip_int64_t i = 0; i < zip_get_num_entries(file->zip, 0); i++) {
    zip_stat_t member;
    if (zip_stat_index(file->zip, i, 0, &member) != 0 || !member.name) {
      return fail(error, ERROR_BAD_INPUT, "its directory is damaged");
    }
    if (member.size > room) {
      return fail(error, ERROR_BAD_INPUT, "it unpacks to more than the limit of %d GiB",
                  MOST_UNPACKED_GIB);
    }
    room -= member.size;
    if (!is_clutter(member.name) && !add_name(file, member.name, i, error)) {
      return FALSE;
    }
  }
  return TRUE;
}

npz *npz_parse(GBytes *contents, bool will_change, GError **error) {
  if (!is_zip(contents)) {
    fail(error, ERROR_BAD_INPUT, "it is not an .npz file");
    return NULL;
  }
  g_autoptr(npz) file = open_buffer(contents, will_change ? 0 : ZIP_RDONLY, error);
  return file && read_directory(file, error) ? g_steal_pointer(&file) : NULL;
}

GStrv npz_names(const npz *file) {
  GStrv names = g_new0(char *, file->names->len + 1);
  for (guint i = 0; i < file->names->len; i++) {
    names[i] = g_strdup(file->names->pdata[i]);
  }
  return names;
}

// Expects exactly `count` bytes, where there is room for `most`.
static gboolean unpack(zip_file_t *stream, void *bytes, size_t count, size_t most, GError **error) {
  const zip_int64_t got = zip_fread(stream, bytes, most);
  const int code = zip_error_code_zip(zip_file_get_error(stream));
  if (code != ZIP_ER_OK) {
    return fail(error, ERROR_BAD_INPUT, "it is damaged (%s)", zip_file_strerror(stream));
  }
  return (size_t)got == count ||
         fail(error, ERROR_BAD_INPUT, "it is damaged (its size is not as the directory says)");
}

// A bad header is refused before the rest is unpacked. An unsupported dtype is not, since the
// caller may skip that, and only the CRC can tell it from damage. libzip checks it on a read at the
// end.
static tensor_file *read_member(zip_file_t *stream, size_t size, bool any_integers,
                                GError **error) {
  const size_t head = MIN(size, NPY_MOST_HEADER_BYTES);
  g_autofree char *start = g_malloc(head + 1);
  if (!unpack(stream, start, head, head, error)) {
    return NULL;
  }
  g_autoptr(GError) cause = NULL;
  if (head < size && !npy_check_start(start, head, size, any_integers, &cause) &&
      cause->code != ERROR_REFUSED) {
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
  }
  char *whole = g_try_realloc(start, size + 1);
  if (!whole) {
    fail(error, ERROR_BAD_INPUT, "there is no memory for its %zu bytes", size);
    return NULL;
  }
  start = NULL;
  g_autoptr(GBytes) contents = g_bytes_new_take(whole, size);
  return unpack(stream, whole + head, size - head, size - head, error) &&
                 unpack(stream, whole + size, 0, 1, error)
             ? npy_parse(contents, any_integers, error)
             : NULL;
}

tensor_file *npz_tensor(const npz *file, const char *name, bool any_integers, GError **error) {
  const size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(file->members, name));
  zip_stat_t member;
  if (!number || zip_stat_index(file->zip, number - 1, 0, &member) != 0) {
    fail(error, ERROR_BAD_INPUT, "it holds no tensor of that name");
    return NULL;
  }
  if (!g_str_has_suffix(member.name, EXTENSION)) {
    fail(error, ERROR_REFUSED, "the member '%s' is no .npy file", name);
    return NULL;
  }
  g_autoptr(zip_file_t) stream = zip_fopen_index(file->zip, number - 1, 0);
  tensor_file *tensor = stream ? read_member(stream, member.size, any_integers, error) : NULL;
  if (!stream) {
    fail(error, ERROR_BAD_INPUT, "it cannot be unpacked (%s)", zip_strerror(file->zip));
  }
  if (!tensor) {
    g_prefix_error(error, "the tensor '%s' is refused: ", name);
    return NULL;
  }
  tensor->name = g_strdup(name);
  return tensor;
}

char *npz_comment(const npz *file) {
  int length = 0;
  const char *text = zip_get_archive_comment(file->zip, &length, 0);
  return text && length ? g_strndup(text, length) : NULL;
}

static void check_change(npz *file, bool is_done) {
  if (!is_done && !file->defect) {
    file->defect = g_strdup(zip_strerror(file->zip));
  }
}

void npz_set_comment(npz *file, const char *text) {
  check_change(file, zip_set_archive_comment(file->zip, text, (zip_uint16_t)strlen(text)) == 0);
}

// Takes the bytes.
static zip_buffer_fragment_t lend(npz *file, GBytes *bytes) {
  g_ptr_array_add(file->lent, bytes);
  return (zip_buffer_fragment_t){(zip_uint8_t *)g_bytes_get_data(bytes, NULL),
                                 g_bytes_get_size(bytes)};
}

void npz_set(npz *file, const char *name, const element_type *type, const shape *extents,
             GBytes *elements) {
  const zip_buffer_fragment_t parts[] = {
      lend(file, g_string_free_to_bytes(npy_header(type, extents))),
      lend(file, g_bytes_ref(elements))};
  zip_source_t *source = zip_source_buffer_fragment(file->zip, parts, parts[1].length ? 2 : 1, 0);
  g_autofree char *member = g_strconcat(name, EXTENSION, NULL);
  const zip_int64_t index =
      source ? zip_file_add(file->zip, member, source, ZIP_FL_OVERWRITE | ZIP_FL_ENC_UTF_8) : -1;
  if (index < 0) {
    zip_source_free(source);
  }
  check_change(file, index >= 0 &&
                         zip_set_file_compression(file->zip, index, ZIP_CM_STORE, 0) == 0 &&
                         zip_file_set_dostime(file->zip, index, DOS_TIME, DOS_DATE, 0) == 0);
}

GPtrArray *npz_pieces(npz *file, GError **error) {
  zip_stat_t written;
  if (file->defect || zip_close(file->zip) != 0) {
    fail(error, ERROR_BAD_INPUT, "%s", file->defect ? file->defect : zip_strerror(file->zip));
    return NULL;
  }
  file->zip = NULL;
  if (zip_source_stat(file->buffer, &written) != 0 || zip_source_open(file->buffer) != 0) {
    fail(error, ERROR_BAD_INPUT, "%s", zip_error_strerror(zip_source_error(file->buffer)));
    return NULL;
  }
  void *contents = g_malloc(written.size);
  const zip_int64_t size = zip_source_read(file->buffer, contents, written.size);
  zip_source_close(file->buffer);
  g_assert(size == (zip_int64_t)written.size); // from memory
  GPtrArray *pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  g_ptr_array_add(pieces, g_bytes_new_take(contents, written.size));
  return pieces;
}
