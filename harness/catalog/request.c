#include "harness/catalog/request.h"

#include "harness/catalog/backend_files.h"

static GArray *requests_new(void) { return g_array_new(FALSE, FALSE, sizeof(backend_request)); }

GArray *requests_like(const backend_request *like, GStrv backends) {
  GArray *requests = requests_new();
  for (GStrv backend = backends; backend && *backend; backend++) {
    backend_request next = *like;
    next.backend = g_intern_string(*backend);
    g_array_append_val(requests, next);
  }
  return requests;
}

static bool repeats(const GArray *resolved, const backend_request *next) {
  for (guint i = 0; i < resolved->len; i++) {
    const backend_request *each = &g_array_index(resolved, backend_request, i);
    if (each->backend == next->backend && each->isa == next->isa &&
        g_strcmp0(each->name, next->name) == 0) {
      return true;
    }
  }
  return false;
}

static gboolean add_backends(GArray *resolved, const backend_request *request, GError **error) {
  g_auto(GStrv) paths = backend_paths_from(request->folder, request->backend, error);
  for (size_t i = 0; paths && paths[i]; i++) {
    backend_request next = *request;
    next.backend = g_intern_string(paths[i]);
    if (request->name && paths[1]) {
      g_autofree char *own = backend_name(paths, i);
      g_autofree char *name = g_strconcat(request->name, "@", own, NULL);
      next.name = g_intern_string(name);
    }
    if (!repeats(resolved, &next)) {
      g_array_append_val(resolved, next);
    }
  }
  return paths != NULL;
}

static void name_by_files(GArray *resolved) {
  g_autofree char **paths = g_new0(char *, resolved->len + 1);
  for (guint i = 0; i < resolved->len; i++) {
    paths[i] = (char *)g_array_index(resolved, backend_request, i).backend;
  }
  for (guint i = 0; i < resolved->len; i++) {
    backend_request *each = &g_array_index(resolved, backend_request, i);
    g_autofree char *name = each->name ? NULL : backend_name(paths, i);
    each->name = name ? g_intern_string(name) : each->name;
  }
}

GArray *requests_resolve(const GArray *requests, GError **error) {
  g_autoptr(GArray) resolved = requests_new();
  for (guint i = 0; i < requests->len; i++) {
    if (!add_backends(resolved, &g_array_index(requests, backend_request, i), error)) {
      return NULL;
    }
  }
  name_by_files(resolved);
  return g_steal_pointer(&resolved);
}
