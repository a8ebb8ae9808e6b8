#include "harness/catalog/opened_backend.h"

#include "harness/catalog/backend_files.h"
#include "harness/client/connection.h"
#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/sources/build.h"
#include "harness/targets/scalable_code.h"

void backend_free(opened_backend *backend) {
  g_clear_pointer(&backend->direct, site_free);
  g_hash_table_unref(backend->emulators);
  g_bytes_unref(backend->code.image);
  g_free(backend->name);
  g_free(backend->argument);
  g_free(backend->code.path);
  g_array_unref(backend->code.functions);
  g_clear_pointer(&backend->functions, g_array_unref);
  g_clear_pointer(&backend->client_functions, g_array_unref);
  g_array_unref(backend->rows);
  g_free(backend);
}

struct site *backend_emulator(opened_backend *backend, wire_vectors vectors) {
  void *key = GUINT_TO_POINTER(vectors.bits * WIRE_LANES_COUNT + vectors.agnostic_lanes);
  if (!g_hash_table_contains(backend->emulators, key)) {
    struct target *emulator = target_emulator(backend->arch, vectors);
    g_hash_table_insert(backend->emulators, key, site_open(&backend->code, emulator));
  }
  return g_hash_table_lookup(backend->emulators, key);
}

static gboolean refuse_library(const opened_backend *backend, const GError *cause, GError **error) {
  const bool is_missing =
      backend->functions && g_str_has_prefix(cause->message, "it does not export");
  return fail(error, is_missing ? ERROR_NOT_FOUND : ERROR_BAD_INPUT,
              backend->functions ? "cannot use %s: %s" : "%s is no backend: %s",
              backend->isa ? backend->request.backend : backend->code.path, cause->message);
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
  backend->first =
      backend->direct ? backend->direct : backend_emulator(backend, backend->arch->verified[0]);
  const GError *cause = backend->first->unavailable;
  return !cause || g_error_matches(cause, HARNESS_ERROR, ERROR_UNAVAILABLE) ||
         refuse_library(backend, cause, error);
}

// Sets the library, and what the runner is to find in it.
static gboolean find_code(opened_backend *backend, GError **error) {
  backend_request *request = &backend->request;
  const catalog_settings *settings = backend->settings;
  request->wanted.params =
      request->wanted.params ? request->wanted.params : settings->wanted.params;
  const char *function = backend_function(request->backend);
  g_autofree char *file = backend_file(request->backend);
  function_family found = {0};
  gboolean is_found = TRUE;
  if (function || is_source(file)) {
    const family_query query = {.request = request,
                                .file = file,
                                .function = function,
                                .is_always_emulated = settings->emulate,
                                .has_launcher = settings->launcher};
    is_found = family_find(&query, &found, error);
    g_prefix_error(error, "%s: ", request->name);
  }
  backend->code.path = found.library ? found.library : g_strdup(file);
  backend->functions = found.functions;
  backend->isa = found.isa;
  for (guint i = 0; found.functions && i < found.functions->len; i++) {
    g_array_append_val(backend->code.functions,
                       g_array_index(found.functions, bare_function, i).call);
  }
  if (!function) {
    g_array_append_vals(backend->code.functions, &(wire_function){.symbol = "ulpbench_backend"}, 1);
  }
  return is_found;
}

static void read_rows(opened_backend *backend) {
  for (guint i = 0; backend->first->rows && i < backend->first->rows->len; i++) {
    wire_row row = backend->functions ? g_array_index(backend->functions, bare_function, i).row
                                      : g_array_index(backend->first->rows, wire_row, i);
    if (backend->isa && !*row.features) {
      g_strlcpy(row.features, backend->isa->features, sizeof row.features);
    }
    g_array_append_val(backend->rows, row);
  }
}

// A table that names no scalable vectors, though its library uses them, does not tell which rows
// do.
static bool hides_scalable_rows(const opened_backend *backend) {
  if (backend->functions || !backend->arch->scalable || !backend->code.image || backend->is_peer) {
    return false;
  }
  EACH_STRUCT(const wire_row, row, backend->rows) {
    if (architecture_is_scalable_with(backend->arch, row->features)) {
      return false;
    }
  }
  g_autoptr(scalable_code) code = scalable_code_open(backend->arch, backend->code.image);
  return scalable_code_is_within(code);
}

static gboolean open_library(opened_backend *backend, GError **error) {
  if (!find_code(backend, error) || !read_library(backend, error) ||
      !open_first_site(backend, error)) {
    return FALSE;
  }
  read_rows(backend);
  backend->hides_scalable_rows = hides_scalable_rows(backend);
  return TRUE;
}

static gboolean open_client(opened_backend *backend, GError **error) {
  g_autofree char *greeting = client_greeting(error);
  backend->client_functions =
      greeting ? client_functions(greeting, &backend->request.wanted, error) : NULL;
  if (!backend->client_functions) {
    return FALSE;
  }
  EACH_STRUCT(const client_function, function, backend->client_functions) {
    g_array_append_val(backend->rows, function->row);
  }
  backend->arch = architecture_of_host();
  struct target *target = target_native(backend->arch);
  target->has_no_runner = true;
  backend->first = backend->direct = site_open(&backend->code, target);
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
      .code = {.functions = g_array_new(FALSE, FALSE, sizeof(wire_function))},
      .is_peer = backend_is_peer(request->backend),
      .rows = g_array_new(FALSE, FALSE, sizeof(wire_row)),
      .emulators = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)site_free)};
  const bool is_client = g_str_has_prefix(request->backend, CLIENT_PREFIX);
  if (!(is_client ? open_client : open_library)(backend, error)) {
    backend_free(backend);
    return NULL;
  }
  return backend;
}
