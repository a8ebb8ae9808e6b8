#include "harness/commands/selecting.h"

#include "harness/catalog/backend_files.h"
#include "harness/commands/settings.h"
#include "harness/errors.h"
#include "harness/project/requests.h"
#include "harness/sources/instruction_sets.h"

struct assignments *read_inputs(const struct options *options, bool one_call) {
  problem_settings settings = problem_settings_of(options);
  settings.one_call = one_call;
  GError *error = NULL;
  struct assignments *assignments = assignments_read(&settings, &error);
  if (!assignments) {
    die("%s", error->message);
  }
  tell_notes(assignments->notes);
  return assignments;
}

// Our backends are named after their instruction sets.
static bool needs_emulator(const backend_request *own) {
  const instruction_set *isa = instruction_set_named(own->name, NULL);
  return isa && !instruction_set_is_native(isa);
}

struct catalog *select_kernels(const struct options *options, catalog_flags flags) {
  GError *error = NULL;
  const catalog_settings settings = catalog_settings_of(options, flags);
  g_auto(GStrv) own =
      options->backends ? NULL : backend_paths(NULL, (flags & WITH_PEERS) != 0, &error);
  die_on(error);
  g_autoptr(GArray) requests = requests_for(own ? own : options->backends, &settings.given, &error);
  die_on(error);
  struct catalog *catalog = catalog_create(settings, &error);
  die_on(error);
  EACH_STRUCT(const backend_request, request, requests) {
    if (!(own && (flags & ONLY_NATIVE) && needs_emulator(request))) {
      open_request(catalog, request, "", &error);
      die_on(error);
    }
  }
  catalog_validate(catalog, &error);
  die_on(error);
  catalog_tell_assumptions(catalog);
  return catalog;
}

// Those that will have a result, if only a skip.
static GPtrArray *kernels_with_results(const struct options *options, const struct catalog *catalog,
                                       const struct assignments *assignments) {
  GPtrArray *kernels = g_ptr_array_new();
  EACH_POINTER(struct kernel, k, catalog->kernels) {
    if (k->skip) {
      g_ptr_array_add(kernels, k);
    }
  }
  EACH_POINTER(const struct assignment, each, assignments->all) {
    if (!options->exhaustive || operation_can_sweep(each->base.op, each->base.types)) {
      g_ptr_array_extend(kernels, each->kernels, NULL, NULL);
    }
  }
  return kernels;
}

static bool has_kernel_of(const GPtrArray *kernels, char *backend, const backend_request *given) {
  g_autoptr(GArray) requests = requests_for((char *[]){backend, NULL}, given, NULL);
  for (guint i = 0; requests && i < requests->len; i++) {
    g_autofree char *argument =
        backend_argument(g_array_index(requests, backend_request, i).backend);
    EACH_POINTER(const struct kernel, k, kernels) {
      if (strcmp(k->argument, argument) == 0) {
        return true;
      }
    }
  }
  return false;
}

// The other backends' passes would hide one that was never tried. A folder names no backend in
// particular, so it is only told of.
static void check_each_backend(GStrv backends, const backend_request *given,
                               const GPtrArray *kernels) {
  for (GStrv name = backends; name && *name; name++) {
    if (!has_kernel_of(kernels, *name, given)) {
      if (!g_file_test(*name, G_FILE_TEST_IS_DIR)) {
        die("no kernel matches --backend %s together with the other options; see ulpbench list",
            *name);
      }
      tell("no kernel in the folder %s is selected", *name);
    }
  }
}

// catalog_validate has checked this before the inputs' types ruled kernels out.
static void check_each_value(const struct catalog *catalog, const GPtrArray *kernels) {
  g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(wire_row));
  EACH_POINTER(const struct kernel, k, kernels) {
    if (k->row) {
      g_array_append_val(rows, *k->row);
    }
  }
  const inventory tried = {.rows = rows, .has_unread_table = catalog->offered.has_unread_table};
  GError *error = NULL;
  selection_check_each_value(&catalog->settings.wanted, &tried, &error);
  die_on(error);
}

void assign_kernels(const struct options *options, const struct catalog *catalog,
                    struct assignments *assignments) {
  GError *error = NULL;
  catalog_assign(catalog, assignments, &error);
  die_on(error);
  g_autoptr(GPtrArray) kernels = kernels_with_results(options, catalog, assignments);
  if (kernels->len) { // else --exhaustive has a message of its own
    check_each_backend(options->backends, &catalog->settings.given, kernels);
    check_each_value(catalog, kernels);
  }
}
