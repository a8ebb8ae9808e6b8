#include "harness/tensors/tensor_path.h"

static gboolean has_extension(const char *file, const char *extension) {
  const char *dot = strrchr(file, '.');
  return dot && g_ascii_strcasecmp(dot, extension) == 0;
}

tensor_format format_of_name(const char *file) {
  if (has_extension(file, ".npz")) {
    return FORMAT_NPZ;
  }
  return has_extension(file, ".safetensors") ? FORMAT_SAFETENSORS : FORMAT_NPY;
}

static gboolean names_tensors(const char *file) {
  return names_archive(file) || has_extension(file, ".npy");
}

static gboolean is_file(const char *path) {
  return g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR);
}

static gboolean is_in_folder_name(const char *argument, size_t position) {
  const char *slash = strchr(argument + position, '/');
  g_autofree char *folder = slash ? g_strndup(argument, slash - argument) : NULL;
  return folder && g_file_test(folder, G_FILE_TEST_IS_DIR);
}

typedef gboolean cut_rule(const char *file, const char *argument);

// Splits at the first colon that is in no folder's name, and before which `ends_file` holds.
static tensor_path cut(const char *argument, cut_rule *ends_file) {
  char *file = g_strdup(argument);
  for (char *colon = strchr(file, ':'); colon; colon = strchr(colon + 1, ':')) {
    *colon = '\0';
    if (!is_in_folder_name(argument, colon - file) && ends_file(file, argument)) {
      return (tensor_path){.file = file, .tensor = colon + 1};
    }
    *colon = ':';
  }
  return (tensor_path){.file = file};
}

// x.npz:y is a tensor even if a file has that whole name. With an extension of no archive, the file
// wins.
static gboolean ends_input(const char *file, const char *argument) {
  return is_file(file) && (names_archive(file) || !is_file(argument));
}

static gboolean ends_output(const char *file, const char *argument) {
  return names_tensors(file) || (is_file(file) && !names_tensors(argument));
}

tensor_path tensor_path_to_read(const char *argument) { return cut(argument, ends_input); }

tensor_path tensor_path_to_write(const char *argument) { return cut(argument, ends_output); }

void tensor_path_clear(tensor_path *path) { g_clear_pointer(&path->file, g_free); }
