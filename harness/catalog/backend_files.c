#include "harness/catalog/backend_files.h"

#include <stdbool.h>

#include "harness/client/connection.h"
#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/io/paths.h"
#include "harness/sources/build.h"

// Takes the path.
static void add_once(GPtrArray *paths, char *path) {
  if (g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL)) {
    g_free(path);
  } else {
    g_ptr_array_add(paths, path);
  }
}

static int by_name(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static GPtrArray *libraries_in(const char *folder) {
  GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
    if (g_str_has_suffix(name, ".so")) {
      g_ptr_array_add(found, g_build_filename(folder, name, NULL));
    }
  }
  g_ptr_array_sort(found, by_name);
  return found;
}

static gboolean add_folder(GPtrArray *paths, const char *folder, GError **error) {
  g_autoptr(GPtrArray) found = libraries_in(folder);
  if (!found->len) {
    return fail(error, ERROR_BAD_INPUT, "%s holds no backend (*.so)", folder);
  }
  for (guint i = 0; i < found->len; i++) {
    add_once(paths, g_canonicalize_filename(found->pdata[i], NULL));
  }
  return TRUE;
}

// The last colon that is not half of C++'s ::, or NULL.
static const char *dividing_colon(const char *text) {
  const char *found = NULL;
  for (const char *at = text; (at = strchr(at, ':')); at += strspn(at, ":")) {
    found = strspn(at, ":") % 2 ? at : found;
  }
  return found;
}

const char *backend_function(const char *path) {
  const char *colon = g_file_test(path, G_FILE_TEST_EXISTS) ? NULL : dividing_colon(path);
  return colon ? colon + 1 : NULL;
}

char *backend_file(const char *path) {
  const char *function = backend_function(path);
  return g_strndup(path, function ? (size_t)(function - 1 - path) : strlen(path));
}

// A library that is no file here, and has no slash, is left to the loader to find.
static void add_function(GPtrArray *paths, const char *folder, const char *named) {
  const char *colon = dividing_colon(named);
  g_autofree char *file = g_strndup(named, colon - named);
  g_autofree char *path = g_canonicalize_filename(file, folder);
  const bool is_path =
      strchr(file, '/') || is_source(file) || (*file && g_file_test(path, G_FILE_TEST_EXISTS));
  add_once(paths, g_strconcat(is_path ? path : file, colon, NULL));
}

static char *own_backend(const char *name) {
  static const char *const FOLDERS[] = {"backends", "backends/peers", "backends/faulty"};
  g_autofree char *lower = g_ascii_strdown(name, -1);
  g_autofree char *file = g_strconcat(lower, ".so", NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(FOLDERS) && !strchr(name, '/'); i++) {
    g_autofree char *path = own_file(FOLDERS[i], file);
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
      return g_steal_pointer(&path);
    }
  }
  return NULL;
}

static gboolean refuse_unknown(const char *name, GError **error) {
  if (strpbrk(name, "/.")) {
    return fail(error, ERROR_NOT_FOUND, "%s: No such file or directory", name);
  }
  g_autofree char *folder = own_file("backends", NULL);
  g_autoptr(GPtrArray) own = libraries_in(folder);
  g_ptr_array_add(own, NULL);
  g_autoptr(GString) names = g_string_new(NULL);
  for (size_t i = 0; own->pdata[i]; i++) {
    g_autofree char *each = backend_name((GStrv)own->pdata, i);
    g_string_append_printf(names, "%s%s", i ? ", " : "", each);
  }
  return fail(error, ERROR_BAD_INPUT, "unknown backend '%s'; there are %s", name, names->str);
}

static gboolean add_named(GPtrArray *paths, const char *folder, const char *named, GError **error) {
  if (g_str_has_prefix(named, CLIENT_PREFIX)) {
    add_once(paths, g_strdup(named));
    return TRUE;
  }
  g_autofree char *own = own_backend(named);
  g_autofree char *start = g_canonicalize_filename(folder ? folder : ".", NULL);
  g_autofree char *path = g_canonicalize_filename(own ? own : named, start);
  if (*named && g_file_test(path, G_FILE_TEST_IS_DIR)) {
    return add_folder(paths, folder ? path : named, error);
  }
  if (*named && g_file_test(path, G_FILE_TEST_EXISTS)) {
    add_once(paths, g_steal_pointer(&path));
  } else if (dividing_colon(named)) {
    add_function(paths, start, named);
  } else {
    return refuse_unknown(named, error);
  }
  return TRUE;
}

GStrv backend_paths_from(const char *folder, const char *named, GError **error) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  return add_named(paths, folder, named, error)
             ? (GStrv)g_ptr_array_free(g_steal_pointer(&paths), FALSE)
             : NULL;
}

GStrv backend_paths(GStrv named, gboolean with_peers, GError **error) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  if (!named) {
    g_autofree char *folder = own_file("backends", NULL);
    if (!add_folder(paths, folder, error)) {
      return NULL;
    }
    if (with_peers) {
      g_autofree char *peers = own_file("backends", "peers");
      g_ptr_array_extend_and_steal(paths, libraries_in(peers));
    }
  }
  for (; named && *named; named++) {
    if (!add_named(paths, NULL, *named, error)) {
      return NULL;
    }
  }
  g_ptr_array_add(paths, NULL);
  return (GStrv)g_ptr_array_free(g_steal_pointer(&paths), FALSE);
}

char *backend_name(GStrv paths, size_t index) {
  g_auto(GStrv) endings = distinct_endings(paths);
  char *name = g_strdup(endings[index]);
  if (g_str_has_suffix(name, ".so")) {
    name[strlen(name) - strlen(".so")] = '\0';
  }
  return name;
}

gboolean backend_is_peer(const char *path) {
  g_autofree char *peers = own_file("backends", "peers/");
  return g_str_has_prefix(path, peers);
}

char *backend_argument(const char *path) {
  g_autofree char *name = backend_name((char *[]){(char *)path, NULL}, 0);
  g_autofree char *own = own_backend(name);
  return g_strdup(g_strcmp0(own, path) == 0 ? name : path);
}
