#include "harness/catalog/catalog.h"

#include "harness/catalog/backend_files.h"
#include "harness/catalog/bare_functions.h"
#include "harness/catalog/selection.h"
#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/targets/machine.h"
#include "reports/results.h"

typedef struct {
  char *name, *argument;
  library code;
  bool is_peer;
  wire_row bare_row; // stands in for the table, if it is a bare function
  const architecture *arch;
  site *first;           // whose table is the backend's
  GHashTable *emulators; // by vector length
} backend;

typedef struct {
  const options *given;
  catalog_flags flags;
  catalog *result;
} builder;

static void backend_free(void *pointer) {
  backend *entry = pointer;
  if (!entry->first->where->packages) {
    site_free(entry->first);
  }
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

static site *emulator_for(const builder *b, backend *entry, unsigned vector_bits) {
  void *key = GUINT_TO_POINTER(MAX(vector_bits, 128));
  if (!g_hash_table_contains(entry->emulators, key)) {
    target *where = target_emulator(entry->arch, vector_bits, b->flags & COUNT_INSTRUCTIONS);
    g_hash_table_insert(entry->emulators, key, site_open(&entry->code, where));
  }
  return g_hash_table_lookup(entry->emulators, key);
}

static site *open_first_site(const builder *b, backend *entry) {
  if (b->given->launcher) {
    g_autoptr(GError) error = NULL;
    target *where =
        target_behind_launcher(entry->arch, b->given->launcher, b->given->emulate, &error);
    if (!where) {
      die("--launcher: %s", error->message);
    }
    return site_open(&entry->code, where);
  }
  if (architecture_is_host(entry->arch) && !b->given->emulate) {
    return site_open(&entry->code, target_native(entry->arch));
  }
  return emulator_for(b, entry, 0);
}

static backend *backend_open(const builder *b, GStrv paths, size_t index) {
  backend *entry = g_new0(backend, 1);
  entry->name = backend_name(paths, index);
  entry->argument = backend_argument(paths[index]);
  entry->is_peer = backend_is_peer(paths[index]);
  entry->emulators = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)site_free);
  library *code = &entry->code;
  *code = (library){g_strdup(paths[index]), .function.symbol = "ulpbench_backend"};
  char *colon = g_file_test(code->path, G_FILE_TEST_EXISTS) ? NULL : strrchr(code->path, ':');
  if (colon) {
    *colon = '\0';
    describe_bare_function(b->given, colon + 1, &code->function, &entry->bare_row);
  }
  GError *error = NULL;
  if (strchr(code->path, '/')) {
    code->image = read_file(code->path, &error);
    entry->arch = code->image ? architecture_of(code->image, &error) : NULL;
  } else {
    entry->arch = architecture_of_host();
  }
  if (entry->arch) {
    entry->first = open_first_site(b, entry);
    error = entry->first->unavailable;
  }
  if (error && !g_error_matches(error, HARNESS_ERROR, ERROR_UNAVAILABLE)) {
    die(colon ? "cannot use %s: %s" : "%s is no backend: %s", code->path, error->message);
  }
  return entry;
}

static wire_row *row_of(backend *entry, uint32_t index) {
  return entry->bare_row.op[0] ? &entry->bare_row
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

static void add_kernel(const builder *b, kernel k, site *place, bool scalable) {
  k.place = place;
  k.vector_bits = scalable ? place->hello.vector_bits : 0;
  k.skip = reason_to_skip(&k);
  g_ptr_array_add(b->result->kernels, g_memdup2(&k, sizeof k));
}

// On this CPU if cpuinfo finds the features there, else on the emulator.
static void add_row(const builder *b, backend *entry, uint32_t index) {
  const wire_row *row = row_of(entry, index);
  kernel k = {.backend = entry->name,
              .argument = entry->argument,
              .is_peer = entry->is_peer,
              .row = row,
              .index = index,
              .op = operation_named(row->op)};
  type_pair_parse(row->types, &k.types);
  const bool unknown_needs =
      row == &entry->bare_row && !row->features[0] && entry->first->where->emulated;
  const unsigned *lengths =
      architecture_vector_lengths(entry->arch, unknown_needs ? NULL : row->features);
  const bool elsewhere = b->given->launcher || entry->first->where->emulated;
  site *place = elsewhere || machine_has(row->features) ? entry->first : emulator_for(b, entry, 0);
  add_kernel(b, k, place, *lengths);
  for (; *lengths && (b->flags & EACH_VECTOR_LENGTH) && !b->given->launcher; lengths++) {
    if (*lengths != place->hello.vector_bits && !place->unavailable) {
      add_kernel(b, k, emulator_for(b, entry, *lengths), true);
    }
  }
}

static gboolean is_bare(const void *entry, const void *unused) {
  (void)unused;
  return ((const backend *)entry)->bare_row.op[0];
}

catalog *catalog_open(const options *given, catalog_flags flags) {
  selection_check(given);
  catalog *selected = g_new0(catalog, 1);
  selected->kernels = g_ptr_array_new_with_free_func(kernel_free);
  selected->backends = g_ptr_array_new_with_free_func(backend_free);
  const builder b = {given, flags, selected};
  g_auto(GStrv) paths = backend_files(given->backends, (flags & WITH_PEERS) != 0);
  g_autoptr(GPtrArray) all_rows = g_ptr_array_new();
  for (size_t i = 0; paths[i]; i++) {
    backend *entry = backend_open(&b, paths, i);
    g_ptr_array_add(selected->backends, entry);
    if (entry->first->unavailable) {
      add_kernel(&b, (kernel){.backend = entry->name}, entry->first, false);
      continue;
    }
    for (guint index = 0; index < entry->first->rows->len; index++) {
      wire_row *row = row_of(entry, index);
      g_ptr_array_add(all_rows, row);
      if (selection_takes(given, row)) {
        add_row(&b, entry, index);
      }
    }
  }
  if (flags & ONE_OF_TWO) {
    return selected;
  }
  if (all_rows->len) {
    selection_check_variants(given, all_rows);
  }
  if (given->signature &&
      !g_ptr_array_find_with_equal_func(selected->backends, NULL, is_bare, NULL)) {
    die("--signature is for a bare function, as in --backend libmine.so:my_exp");
  }
  if (!selected->kernels->len) {
    die("no kernel matches this selection; see ulpbench list");
  }
  return selected;
}

void catalog_free(catalog *selected) {
  g_ptr_array_unref(selected->kernels);
  g_ptr_array_unref(selected->backends);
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
