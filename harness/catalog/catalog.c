#include "harness/catalog/catalog.h"

#include "harness/catalog/backend_files.h"
#include "harness/catalog/bare_functions.h"
#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/targets/machine.h"
#include "reports/results.h"

typedef struct {
  char *name, *argument;
  library code;
  bool is_peer, is_bare_function;
  wire_row bare_row; // stands in for a bare function's table
  const architecture *arch;
  site *first;           // whose table is the backend's
  site *direct;          // this CPU or the user's launcher; or NULL
  GHashTable *emulators; // by vector length
} backend;

static void backend_free(void *pointer) {
  backend *entry = pointer;
  g_clear_pointer(&entry->direct, site_free);
  g_hash_table_unref(entry->emulators);
  g_bytes_unref(entry->code.image);
  g_free(entry->name);
  g_free(entry->argument);
  g_free(entry->code.path);
  g_free(entry);
}

static void kernel_free(void *pointer) {
  g_free(((kernel *)pointer)->skip);
  g_free(pointer);
}

static site *emulator_for(const catalog *selected, backend *entry, unsigned vector_bits) {
  void *key = GUINT_TO_POINTER(MAX(vector_bits, 128));
  if (!g_hash_table_contains(entry->emulators, key)) {
    target *where = target_emulator(entry->arch, vector_bits, selected->flags & COUNT_INSTRUCTIONS);
    g_hash_table_insert(entry->emulators, key, site_open(&entry->code, where));
  }
  return g_hash_table_lookup(entry->emulators, key);
}

// NULL if the backend needs one of our emulators.
static target *direct_target(const options *given, const architecture *arch) {
  if (!given->launcher) {
    return architecture_is_host(arch) && !given->emulate ? target_native(arch) : NULL;
  }
  g_autoptr(GError) error = NULL;
  target *where = target_behind_launcher(arch, given->launcher, given->emulate, &error);
  if (!where) {
    die("--launcher: %s", error->message);
  }
  return where;
}

static backend *backend_open(const catalog *selected, GStrv paths, size_t index,
                             const char *prefix) {
  backend *entry = g_new0(backend, 1);
  g_autofree char *name = backend_name(paths, index);
  entry->name = g_strconcat(prefix, name, NULL);
  entry->argument = backend_argument(paths[index]);
  entry->is_peer = backend_is_peer(paths[index]);
  entry->emulators = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)site_free);
  library *code = &entry->code;
  *code = (library){g_strdup(paths[index]), .function.symbol = "ulpbench_backend"};
  char *colon = g_file_test(code->path, G_FILE_TEST_EXISTS) ? NULL : strrchr(code->path, ':');
  if (colon) {
    *colon = '\0';
    entry->is_bare_function = true;
    describe_bare_function(selected->given, colon + 1, &code->function, &entry->bare_row);
  }
  GError *error = NULL;
  if (strchr(code->path, '/')) {
    code->image = read_file(code->path, &error);
    entry->arch = code->image ? architecture_of(code->image, &error) : NULL;
  } else {
    entry->arch = architecture_of_host();
  }
  if (entry->arch) {
    target *where = direct_target(selected->given, entry->arch);
    entry->direct = where ? site_open(code, where) : NULL;
    entry->first = where ? entry->direct : emulator_for(selected, entry, 0);
    error = entry->first->unavailable;
  }
  if (error && !g_error_matches(error, HARNESS_ERROR, ERROR_UNAVAILABLE)) {
    die(colon ? "cannot use %s: %s" : "%s is no backend: %s", code->path, error->message);
  }
  return entry;
}

static wire_row *row_of(backend *entry, uint32_t index) {
  return entry->is_bare_function ? &entry->bare_row
                                 : &g_array_index(entry->first->rows, wire_row, index);
}

static char *reason_to_skip(const kernel *k) {
  if (k->place->unavailable) {
    return g_strdup(k->place->unavailable->message);
  }
  if (!k->op) {
    return g_strdup_printf("there is no operation '%s'", k->row->op);
  }
  if (!k->types.input || !k->types.output || !k->op->takes(k->types)) {
    return g_strdup_printf("%s has no reference for the types '%s'", k->op->name, k->row->types);
  }
  g_autofree char *missing = first_missing_feature(k->row->features, k->place->hello.features);
  return missing ? g_strdup_printf("built, never run: %s lacks %s", k->place->where->name, missing)
                 : NULL;
}

static void add_kernel(const catalog *selected, kernel k, site *place, bool scalable) {
  k.place = place;
  k.vector_bits = scalable ? place->hello.vector_bits : 0;
  k.skip = reason_to_skip(&k);
  g_ptr_array_add(selected->kernels, g_memdup2(&k, sizeof k));
}

// On this CPU if cpuinfo finds the features there, else on the emulator.
static void add_row(const catalog *selected, backend *entry, uint32_t index) {
  const wire_row *row = row_of(entry, index);
  kernel k = {.backend = entry->name,
              .argument = entry->argument,
              .is_peer = entry->is_peer,
              .is_bare_function = entry->is_bare_function,
              .row = row,
              .index = index,
              .op = operation_named(row->op)};
  type_pair_parse(row->types, &k.types);
  const bool unknown_needs =
      entry->is_bare_function && !row->features[0] && entry->first->where->emulated;
  const unsigned *lengths =
      architecture_vector_lengths(entry->arch, unknown_needs ? NULL : row->features);
  const bool elsewhere = selected->given->launcher || entry->first->where->emulated;
  site *place =
      elsewhere || machine_has(row->features) ? entry->first : emulator_for(selected, entry, 0);
  add_kernel(selected, k, place, *lengths);
  for (; *lengths && (selected->flags & EACH_VECTOR_LENGTH) && !selected->given->launcher;
       lengths++) {
    if (*lengths != place->hello.vector_bits && !place->unavailable) {
      add_kernel(selected, k, emulator_for(selected, entry, *lengths), true);
    }
  }
}

catalog *catalog_new(const options *given, catalog_flags flags) {
  selection_check(given);
  catalog *selected = g_new(catalog, 1);
  *selected = (catalog){given,
                        flags,
                        g_ptr_array_new_with_free_func(kernel_free),
                        g_ptr_array_new_with_free_func(backend_free),
                        {.rows = g_array_new(FALSE, FALSE, sizeof(wire_row))}};
  return selected;
}

void catalog_add(catalog *selected, GStrv paths, const char *prefix) {
  for (size_t i = 0; paths[i]; i++) {
    backend *entry = backend_open(selected, paths, i, prefix);
    g_ptr_array_add(selected->backends, entry);
    selected->offered.has_bare_function |= entry->is_bare_function;
    if (entry->first->unavailable) {
      selected->offered.has_unread_table = true;
      add_kernel(selected, (kernel){.backend = entry->name}, entry->first, false);
      continue;
    }
    for (guint index = 0; index < entry->first->rows->len; index++) {
      const wire_row *row = row_of(entry, index);
      g_array_append_vals(selected->offered.rows, row, 1);
      if (selection_takes(selected->given, row)) {
        add_row(selected, entry, index);
      }
    }
  }
}

void catalog_check(const catalog *selected) {
  selection_check_known(selected->given, &selected->offered);
  if (!(selected->flags & ONLY_LISTED)) {
    selection_check_each_value(selected->given, &selected->offered);
  }
}

catalog *catalog_open(const options *given, catalog_flags flags) {
  catalog *selected = catalog_new(given, flags);
  g_auto(GStrv) paths = backend_files(given->backends, (flags & WITH_PEERS) != 0);
  catalog_add(selected, paths, "");
  catalog_check(selected);
  return selected;
}

void catalog_free(catalog *selected) {
  g_ptr_array_unref(selected->kernels);
  g_ptr_array_unref(selected->backends);
  g_array_unref(selected->offered.rows);
  g_free(selected);
}

static gboolean in_family(const void *family, const void *member) {
  const kernel *first = ((const GPtrArray *)family)->pdata[0];
  const kernel *k = member;
  return first->op == k->op && type_pair_equal(first->types, k->types);
}

void catalog_assign(const catalog *selected, assignments *list) {
  g_autoptr(GPtrArray) families = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < selected->kernels->len; i++) {
    kernel *k = selected->kernels->pdata[i];
    guint family = families->len;
    if (k->skip) {
      continue;
    }
    if (!g_ptr_array_find_with_equal_func(families, k, in_family, &family)) {
      g_ptr_array_add(families, g_ptr_array_new());
    }
    g_ptr_array_add(families->pdata[family], k);
  }
  for (guint i = 0; i < families->len; i++) {
    const kernel *first = ((GPtrArray *)families->pdata[i])->pdata[0];
    assignments_offer(list, first->op, first->types, families->pdata[i]);
  }
  if (families->len) {
    assignments_check(list);
  }
}

void catalog_add_skips(const catalog *selected, const char *kind, json_t *results) {
  for (guint i = 0; i < selected->kernels->len; i++) {
    const kernel *k = selected->kernels->pdata[i];
    if (k->skip) {
      json_array_append_new(results, with_verdict(kernel_result(k, kind), "skip", k->skip));
    }
  }
}
