#include "harness/catalog/opened_backend.h"

#include "harness/catalog/backend_files.h"
#include "harness/errors.h"
#include "harness/io/files.h"

void backend_free(opened_backend *backend) {
  g_clear_pointer(&backend->direct, site_free);
  g_hash_table_unref(backend->emulators);
  g_bytes_unref(backend->code.image);
  g_free(backend->name);
  g_free(backend->argument);
  g_free(backend->code.path);
  g_free(backend->bare);
  g_array_unref(backend->rows);
  g_free(backend);
}

struct site *backend_emulator(opened_backend *backend, unsigned vector_bits) {
  void *key = GUINT_TO_POINTER(MAX(vector_bits, 128));
  if (!g_hash_table_contains(backend->emulators, key)) {
    const bool counting = backend->settings->flags & COUNT_INSTRUCTIONS;
    struct target *emulator = target_emulator(backend->arch, vector_bits, counting);
    g_hash_table_insert(backend->emulators, key, site_open(&backend->code, emulator));
  }
  return g_hash_table_lookup(backend->emulators, key);
}

static gboolean refuse_library(const opened_backend *backend, const GError *cause, GError **error) {
  return fail(error, ERROR_BAD_INPUT, backend->bare ? "cannot use %s: %s" : "%s is no backend: %s",
              backend->code.path, cause->message);
}

// A library without a slash is left to this machine's loader to find.
static gboolean read_library(opened_backend *backend, GError **error) {
  library *code = &backend->code;
  if (!strchr(code->path, '/')) {
    backend->arch = architecture_of_host();
    return TRUE;
  }
  g_autoptr(GError) cause = NULL;
  code->image = read_file(code->path, &cause);
  backend->arch = code->image ? architecture_of(code->image, &cause) : NULL;
  return backend->arch || refuse_library(backend, cause, error);
}

static gboolean open_first_site(opened_backend *backend, GError **error) {
  const catalog_settings *settings = backend->settings;
  if (settings->launcher) {
    struct target *behind =
        target_behind_launcher(backend->arch, settings->launcher, settings->emulate, error);
    if (!behind) {
      g_prefix_error(error, "--launcher: ");
      return FALSE;
    }
    backend->direct = site_open(&backend->code, behind);
  } else if (architecture_is_host(backend->arch) && !settings->emulate) {
    backend->direct = site_open(&backend->code, target_native(backend->arch));
  }
  backend->first = backend->direct ? backend->direct : backend_emulator(backend, 0);
  const GError *cause = backend->first->unavailable;
  return !cause || g_error_matches(cause, HARNESS_ERROR, ERROR_UNAVAILABLE) ||
         refuse_library(backend, cause, error);
}

static gboolean describe_function(opened_backend *backend, const char *symbol, GError **error) {
  if (!bare_function_describe(&backend->request, symbol, backend->arch, backend->bare, error)) {
    return FALSE;
  }
  backend->code.function = backend->bare->call;
  return TRUE;
}

static gboolean read_rows(opened_backend *backend) {
  const GArray *loaded = backend->first->rows;
  if (loaded) {
    g_array_append_vals(backend->rows, backend->bare ? &backend->bare->row : (void *)loaded->data,
                        loaded->len);
  }
  return TRUE;
}

opened_backend *backend_open(const catalog_settings *settings, const backend_request *request,
                             const char *prefix, GError **error) {
  opened_backend *backend = g_new(opened_backend, 1);
  *backend = (opened_backend){
      .settings = settings,
      .request = *request,
      .name = g_strconcat(prefix, request->name, NULL),
      .argument = backend_argument(request->backend),
      .code = {.path = g_strdup(request->backend), .function.symbol = "ulpbench_backend"},
      .is_peer = backend_is_peer(request->backend),
      .rows = g_array_new(FALSE, FALSE, sizeof(wire_row)),
      .emulators = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)site_free)};
  char *path = backend->code.path;
  char *colon = g_file_test(path, G_FILE_TEST_EXISTS) ? NULL : strrchr(path, ':');
  if (colon) {
    *colon = '\0';
    backend->bare = g_new0(bare_function, 1);
  }
  if (!read_library(backend, error) || (colon && !describe_function(backend, colon + 1, error)) ||
      !open_first_site(backend, error) || !read_rows(backend)) {
    g_clear_pointer(&backend, backend_free);
  }
  return backend;
}
