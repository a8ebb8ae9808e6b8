#include "harness/project/requests.h"

#include <fnmatch.h>

#include "harness/errors.h"
#include "harness/references/load.h"

// Of a section's list, those that the command line's names too. A NULL list takes everything.
static GStrv common_members(GStrv own, GStrv given) {
  GStrv common = NULL;
  for (GStrv member = own; member && *member; member++) {
    for (GStrv other = given; other && *other; other++) {
      if (g_ascii_strcasecmp(*member, *other) == 0) {
        common = intern_lists(common, (char *[]){*member, NULL});
        break;
      }
    }
  }
  return own && given ? common : (own ? own : given);
}

// So that it need not be compiled.
static bool is_left_out(const backend_request *kernel, const backend_request *given) {
  return (kernel->wanted.ops && !kernel->reference &&
          !common_members(kernel->wanted.ops, given->wanted.ops)) ||
         (kernel->isas && !common_members(kernel->isas, given->isas));
}

static backend_request combined(backend_request kernel, const backend_request *given) {
  kernel.isas = common_members(kernel.isas, given->isas);
  kernel.cflags = intern_lists(kernel.cflags, given->cflags);
  kernel.claims = intern_lists(kernel.claims, given->claims);
  kernel.signature = kernel.signature ? kernel.signature : given->signature;
  kernel.call = kernel.call ? kernel.call : given->call;
  if (given->reference && !kernel.reference && !kernel.wanted.ops) { // which is loaded already
    kernel.wanted.ops = given->wanted.ops;
  }
  kernel.overread = kernel.overread >= 0 ? kernel.overread : given->overread;
  return kernel;
}

// The NAME of FILE.ini:NAME.
static const char *glob_of(const char *backend) {
  const char *rest = backend + strlen(project_path(backend));
  return *rest ? rest + 1 : "*";
}

static bool names_kernel(const char *backend, const backend_request *kernel) {
  const char *glob = glob_of(backend);
  return strcmp(glob, kernel->name) == 0 || fnmatch(glob, kernel->name, FNM_CASEFOLD) == 0;
}

gboolean requests_add(GArray *requests, const char *backend, const backend_request *given,
                      GError **error) {
  const char *path = project_path(backend);
  if (!path) {
    backend_request request = *given;
    request.backend = g_intern_string(backend);
    g_array_append_val(requests, request);
    return TRUE;
  }
  const struct project *project = project_open(path, error);
  if (!project) {
    return FALSE;
  }
  const guint earlier = requests->len;
  bool has_name = false;
  EACH_STRUCT(const backend_request, kernel, project->kernels) {
    const bool is_named = names_kernel(backend, kernel);
    const backend_request request = combined(*kernel, given);
    g_array_append_vals(requests, &request, is_named && !is_left_out(kernel, given));
    has_name |= is_named;
  }
  if (!has_name) {
    return fail(error, ERROR_NOT_FOUND, "%s has no [kernel %s]", path,
                project->kernels->len ? glob_of(backend) : "NAME");
  }
  return requests->len > earlier ||
         fail(error, ERROR_NOT_FOUND, "no kernel of %s has the --op and --isa given", path);
}

gboolean request_load_reference(backend_request *request, GError **error) {
  if (!request->is_section || !request->reference) {
    return TRUE;
  }
  GStrv names = request->wanted.ops;
  const operation *op = NULL;
  if (count_of(names) > 1) {
    fail(error, ERROR_BAD_INPUT, "a reference is one operation, so op can only be its name");
  } else {
    op = reference_load(request->reference, request->folder, names ? *names : NULL, error);
  }
  if (!op) {
    g_prefix_error(error, "[kernel %s]: ", request->name);
    return FALSE;
  }
  request->wanted.ops = intern_lists((char *[]){(char *)op->name, NULL}, NULL);
  return TRUE;
}

static gboolean check_names_differ(const GArray *resolved, GError **error) {
  g_autoptr(GHashTable) names = counter_new();
  EACH_STRUCT(const backend_request, request, resolved) {
    if (count_occurrence(names, request->name) > 1) {
      return fail(error, ERROR_BAD_INPUT, "two backends are called %s; rename a [kernel]",
                  request->name);
    }
  }
  return TRUE;
}

GArray *requests_for(GStrv backends, const backend_request *given, GError **error) {
  g_autoptr(GArray) requests = requests_like(given, NULL);
  for (; *backends; backends++) {
    if (!requests_add(requests, *backends, given, error)) {
      return NULL;
    }
  }
  EACH_STRUCT(backend_request, request, requests) {
    if (!request_load_reference(request, error)) {
      return NULL;
    }
  }
  g_autoptr(GArray) resolved = requests_resolve(requests, error);
  return resolved && check_names_differ(resolved, error) ? g_steal_pointer(&resolved) : NULL;
}

bool is_named_after(const char *resolved_name, const char *name) {
  const size_t length = strlen(name);
  return g_ascii_strncasecmp(resolved_name, name, length) == 0 &&
         (!resolved_name[length] || resolved_name[length] == '@');
}

// The other sections' passes would hide one that was never tried.
static gboolean check_selection(const opened_backend *backend, GError **error) {
  const inventory own = {.rows = backend->rows, .has_unread_table = backend->first->unavailable};
  return selection_check_known(&backend->request.wanted, &own, error) &&
         selection_check_each_value(&backend->request.wanted, &own, error);
}

gboolean open_request(struct catalog *catalog, const backend_request *request, const char *prefix,
                      GError **error) {
  if (!catalog_open(catalog, request, prefix, error)) {
    return FALSE;
  }
  if (request->is_section &&
      !check_selection(catalog->backends->pdata[catalog->backends->len - 1], error)) {
    g_prefix_error(error, "[kernel %s]: ", request->name);
    return FALSE;
  }
  return TRUE;
}

// A kernel that was not asked for may have the name of another project's.
static GPtrArray *results_of(const char *path, GStrv backends, const GPtrArray *results) {
  GPtrArray *own = g_ptr_array_new();
  EACH_STRUCT(const backend_request, kernel, project_open(path, NULL)->kernels) {
    bool is_asked_for = false;
    for (GStrv backend = backends; *backend; backend++) {
      is_asked_for |= project_path(*backend) == path && names_kernel(*backend, kernel);
    }
    EACH_RESULT(result, results) {
      if (is_asked_for && is_named_after(result->backend, kernel->name)) {
        g_ptr_array_add(own, result);
      }
    }
  }
  return own;
}

void accept_known_failures(GStrv backends, const GPtrArray *results, GPtrArray *notes) {
  g_autoptr(GHashTable) applied = counter_new();
  for (GStrv backend = backends; backend && *backend; backend++) {
    const char *path = project_path(*backend);
    if (!path || count_occurrence(applied, path) > 1) {
      continue;
    }
    const struct project *project = project_open(path, NULL);
    g_autoptr(GPtrArray) own = results_of(path, backends, results);
    EACH_RESULT(result, own) {
      if (result->verdict == VERDICT_FAIL) {
        accept_if_known(project->known_failures, result);
      }
    }
    if (notes) {
      note_idle_acceptances(project->known_failures, own, notes);
    }
  }
}
