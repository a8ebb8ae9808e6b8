#include "harness/tensors/tensor_reader.h"

#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/io/paths.h"
#include "harness/tensors/npy.h"
#include "harness/tensors/tensor_archive.h"
#include "harness/tensors/tensor_path.h"

typedef struct {
  read_settings settings;
  GPtrArray *files;
  GHashTable *opened; // archives by path, so that naming n tensors parses one header, not n
  size_t bundles;
} reader;

static void mark_members(reader *r, const tensor_archive *source, guint first) {
  g_autofree char *text = archive_metadata(source);
  const char *metadata = g_intern_string(text);
  bool has_floats = false;
  for (guint i = first; i < r->files->len; i++) {
    tensor_file *file = r->files->pdata[i];
    file->member = g_strdup(file->name);
    file->metadata = metadata;
    has_floats |= file->type->digits > 0;
  }
  r->bundles++;
  for (guint i = first; has_floats && i < r->files->len; i++) {
    ((tensor_file *)r->files->pdata[i])->bundle = r->bundles;
  }
}

static gboolean add(const reader *r, tensor_file *file) {
  if (file) {
    g_ptr_array_add(r->files, file);
  }
  return file != NULL;
}

// Skips those of an unsupported dtype, unless there are no others.
static gboolean read_all_tensors(reader *r, const tensor_archive *source, const char *path,
                                 GError **error) {
  const guint first = r->files->len;
  g_autoptr(GError) refusal = NULL;
  g_auto(GStrv) names = archive_names(source);
  for (GStrv name = names; *name; name++) {
    g_autoptr(GError) cause = NULL;
    if (add(r, archive_tensor(source, *name, r->settings.any_integers, &cause))) {
      continue;
    }
    if (cause->code != ERROR_REFUSED) {
      return fail(error, ERROR_BAD_INPUT, "%s", cause->message);
    }
    if (r->settings.notes) {
      g_ptr_array_add(r->settings.notes,
                      g_strdup_printf("%s: %s, so it is skipped", path, cause->message));
    }
    refusal = refusal ? refusal : g_steal_pointer(&cause);
  }
  mark_members(r, source, first);
  return r->files->len > first ||
         fail(error, ERROR_BAD_INPUT, "%s", refusal ? refusal->message : "it holds no tensor");
}

static gboolean read_path(reader *r, const tensor_path *path, GError **error) {
  tensor_archive *source = g_hash_table_lookup(r->opened, path->file);
  if (!source) {
    g_autoptr(GBytes) contents = read_file(path->file, error);
    const tensor_format format = contents ? format_of_contents(contents) : FORMAT_NPY;
    if (contents && format == FORMAT_NPY) {
      return path->tensor ? fail(error, ERROR_BAD_INPUT,
                                 "only .npz and .safetensors files have named tensors")
                          : add(r, npy_parse(contents, r->settings.any_integers, error));
    }
    source = contents ? archive_parse_read_only(format, contents, error) : NULL;
    if (!source) {
      return FALSE;
    }
    g_hash_table_insert(r->opened, g_strdup(path->file), source);
  }
  return path->tensor
             ? add(r, archive_tensor(source, path->tensor, r->settings.any_integers, error))
             : read_all_tensors(r, source, path->file, error);
}

gboolean tensors_read(GStrv arguments, read_settings settings, GPtrArray *files, GError **error) {
  if (!arguments) {
    return TRUE;
  }
  g_autoptr(GHashTable) opened =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)archive_free);
  reader r = {.settings = settings, .files = files, .opened = opened};
  g_auto(GStrv) endings = distinct_endings(arguments);
  for (size_t i = 0; arguments[i]; i++) {
    g_auto(tensor_path) path = tensor_path_to_read(arguments[i]);
    const guint first = files->len;
    if (!read_path(&r, &path, error)) {
      g_prefix_error(error, "%s: ", arguments[i]);
      return FALSE;
    }
    g_autofree char *absolute = g_canonicalize_filename(path.file, NULL);
    for (guint k = first; k < files->len; k++) {
      tensor_file *file = files->pdata[k];
      g_autofree char *tensor = file->name;
      file->name = g_strjoin(":", endings[i], path.tensor ? NULL : tensor, NULL);
      file->argument = g_strjoin(":", absolute, tensor, NULL);
    }
  }
  return TRUE;
}
