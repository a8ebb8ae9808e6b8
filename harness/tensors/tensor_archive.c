#include "harness/tensors/tensor_archive.h"

#include "harness/tensors/npz.h"
#include "harness/tensors/safetensors.h"

// One of the two is set.
struct tensor_archive {
  npz *zip;
  safetensors *safe;
};

tensor_format format_of_contents(GBytes *contents) {
  if (is_safetensors(contents)) {
    return FORMAT_SAFETENSORS;
  }
  return is_zip(contents) ? FORMAT_NPZ : FORMAT_NPY;
}

static tensor_archive *archive_of(tensor_archive parts) {
  return parts.zip || parts.safe ? g_memdup2(&parts, sizeof parts) : NULL;
}

static tensor_archive *parse(tensor_format format, GBytes *contents, bool will_change,
                             GError **error) {
  return format == FORMAT_NPZ
             ? archive_of((tensor_archive){.zip = npz_parse(contents, will_change, error)})
             : archive_of((tensor_archive){.safe = safetensors_parse(contents, error)});
}

tensor_archive *archive_parse(tensor_format format, GBytes *contents, GError **error) {
  return parse(format, contents, true, error);
}

tensor_archive *archive_parse_read_only(tensor_format format, GBytes *contents, GError **error) {
  return parse(format, contents, false, error);
}

tensor_archive *archive_new(tensor_format format) {
  return format == FORMAT_NPZ ? archive_of((tensor_archive){.zip = npz_new()})
                              : archive_of((tensor_archive){.safe = safetensors_new()});
}

void archive_free(tensor_archive *archive) {
  g_clear_pointer(&archive->zip, npz_free);
  g_clear_pointer(&archive->safe, safetensors_free);
  g_free(archive);
}

GStrv archive_names(const tensor_archive *archive) {
  return archive->zip ? npz_names(archive->zip) : safetensors_names(archive->safe);
}

tensor_file *archive_tensor(const tensor_archive *archive, const char *name, bool any_integers,
                            GError **error) {
  return archive->zip ? npz_tensor(archive->zip, name, any_integers, error)
                      : safetensors_tensor(archive->safe, name, any_integers, error);
}

char *archive_metadata(const tensor_archive *archive) {
  return archive->zip ? npz_comment(archive->zip) : safetensors_metadata(archive->safe);
}

void archive_set_metadata(tensor_archive *archive, const char *object) {
  if (archive->zip) {
    npz_set_comment(archive->zip, object);
  } else {
    safetensors_set_metadata(archive->safe, object);
  }
}

void archive_set(tensor_archive *archive, const char *name, const element_type *type,
                 const shape *extents, GBytes *elements) {
  if (archive->zip) {
    npz_set(archive->zip, name, type, extents, elements);
  } else {
    safetensors_set(archive->safe, name, type, extents, elements);
  }
}

GPtrArray *archive_pieces(tensor_archive *archive, GError **error) {
  return archive->zip ? npz_pieces(archive->zip, error) : safetensors_pieces(archive->safe);
}
