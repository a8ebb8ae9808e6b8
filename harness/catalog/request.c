#include "harness/catalog/request.h"

#include "harness/catalog/backend_files.h"
#include "harness/sources/build.h"
#include "reports/lists.h"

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

bool request_is_built(const backend_request *request) {
  g_autofree char *file = backend_file(request->backend);
  return is_source(file) || (request->call && backend_function(request->backend));
}

static gboolean add_for_each_isa(GArray *resolved, backend_request next, GError **error) {
  const guint count = request_is_built(&next) ? count_of(next.isas) : 0;
  for (guint i = 0; i < MAX(count, 1); i++) {
    const instruction_set *isa = count ? instruction_set_named(next.isas[i], error) : NULL;
    if (count && !isa) {
      return FALSE;
    }
    next.isa = isa ? isa->name : NULL;
    if (!repeats(resolved, &next)) {
      g_array_append_val(resolved, next);
    }
  }
  return TRUE;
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
    if (!add_for_each_isa(resolved, next, error)) {
      return FALSE;
    }
  }
  return paths != NULL;
}

static void name_by_files(GArray *resolved) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  EACH_STRUCT(const backend_request, each, resolved) {
    if (!g_ptr_array_find(paths, each->backend, NULL)) {
      g_ptr_array_add(paths, (char *)each->backend);
    }
  }
  EACH_STRUCT(backend_request, each, resolved) {
    guint index = 0;
    g_ptr_array_find(paths, each->backend, &index);
    g_autofree char *own =
        each->name ? g_strdup(each->name) : backend_name((GStrv)paths->pdata, index);
    g_autofree char *name =
        g_strconcat(own, each->isa && count_of(each->isas) > 1 ? "@" : NULL, each->isa, NULL);
    each->name = g_intern_string(name);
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
