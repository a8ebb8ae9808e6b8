#include "harness/references/load.h"

#include <dlfcn.h>

#include "harness/errors.h"
#include "harness/references/signature.h"
#include "harness/runner/protocol.h"
#include "harness/sources/build.h"
#include "reference/operations/user_function.h"

// A library that is no file here, and has no slash, is left to the loader to find.
static char *locate(const char *file, const char *folder) {
  g_autofree char *start = g_canonicalize_filename(folder ? folder : ".", NULL);
  g_autofree char *path = g_canonicalize_filename(file, start);
  return g_strdup(strchr(file, '/') || g_file_test(path, G_FILE_TEST_EXISTS) ? path : file);
}

static void *find_symbol(const char *library, const char *symbol, GError **error) {
  void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  void *address = handle ? dlsym(handle, symbol) : NULL;
  if (!address) {
    fail(error, ERROR_BAD_INPUT, "the reference cannot be loaded: %s", dlerror());
  }
  return address;
}

static void *find_function(const char *file, const char *function, const char *folder,
                           GError **error) {
  if (!is_source(file)) {
    return find_symbol(file, function, error);
  }
  const source_job job = {.file = file,
                          .function = function,
                          .folder = folder,
                          .libraries = (char *[]){"-lmpfr", "-lgmp", NULL}};
  g_autofree char *library = source_export(&job, error);
  if (!library) {
    g_prefix_error(error, "the reference cannot be built: ");
    return NULL;
  }
  void *const *pointer = find_symbol(library, SOURCE_EXPORTED, error);
  return pointer ? *pointer : NULL;
}

// Results and cases carry it, and a runner's table must have room for it.
static gboolean check_name(const char *name, GError **error) {
  const size_t most = sizeof(wire_row){0}.op - 1;
  return (*name && strlen(name) <= most &&
          !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")]) ||
         fail(error, ERROR_BAD_INPUT,
              "'%s' cannot name an operation; give --op with at most %zu letters, digits and _",
              name, most);
}

static const operation *add_operation(const char *name, void *address, const char *reference,
                                      GError **error) {
  const operation *twin = operation_of_function(address); // whose filter may be far quicker
  mpfr_function function;
  const char *defect = twin ? NULL : find_signature(address, &function);
  if (defect) {
    fail(error, ERROR_BAD_INPUT,
         "%s is no reference: %s; it must be int f(mpfr_t y, const mpfr_t x, mpfr_rnd_t), or "
         "the same with two inputs",
         reference, defect);
    return NULL;
  }
  operation op = twin ? *twin : user_operation(name, function);
  op.name = g_intern_string(name);
  op.reference = g_intern_string(reference);
  defect = operation_defect(&op);
  if (defect) {
    fail(error, ERROR_BAD_INPUT, "%s cannot be the operation %s: %s", reference, name, defect);
    return NULL;
  }
  operation_register(&op);
  return operation_named(name);
}

static const operation *operation_called(const char *wanted, void *address, const char *reference,
                                         GError **error) {
  const operation *known = operation_named(wanted);
  const bool is_ours = known && !known->reference && !operation_has_function(known, address);
  g_autofree char *name = g_strconcat(is_ours ? "user_" : "", wanted, NULL);
  known = operation_named(name);
  if (known && !operation_has_function(known, address)) {
    fail(error, ERROR_BAD_INPUT, "%s and %s are both the operation %s; give one another --op",
         known->reference, reference, name);
    return NULL;
  }
  return known || !check_name(name, error) ? known : add_operation(name, address, reference, error);
}

const operation *reference_load(const char *reference, const char *folder, const char *name,
                                GError **error) {
  const char *colon = strrchr(reference, ':');
  while (colon && colon - reference > 1 && colon[-1] == ':') { // within a C++ name
    colon = memrchr(reference, ':', (size_t)(colon - 1 - reference));
  }
  if (!colon || colon == reference || !colon[1]) {
    fail(error, ERROR_BAD_INPUT,
         "a reference is FILE:FUNCTION, such as libmpfr.so.6:mpfr_asinh, not '%s'", reference);
    return NULL;
  }
  g_autofree char *given = g_strndup(reference, (size_t)(colon - reference));
  g_autofree char *file = locate(given, folder);
  g_autofree char *whole = g_strconcat(file, colon, NULL);
  void *address = find_function(file, colon + 1, folder, error);
  const char *own = strrchr(colon, ':') + 1;
  own += g_str_has_prefix(own, "mpfr_") ? strlen("mpfr_") : 0;
  return address ? operation_called(name ? name : own, address, whole, error) : NULL;
}
