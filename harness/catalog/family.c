#include "harness/catalog/family.h"

#include "harness/catalog/variants.h"
#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/sources/build.h"
#include "harness/sources/call_text.h"
#include "harness/sources/flags.h"
#include "harness/sources/function_pattern.h"
#include "harness/targets/elf_file.h"
#include "harness/targets/scalable_code.h"
#include "reports/lists.h"

static const architecture *architecture_of_library(const char *path, GError **error) {
  if (!strchr(path, '/')) {
    return architecture_of_host();
  }
  g_autoptr(GError) cause = NULL;
  g_autoptr(GBytes) image = read_file(path, &cause);
  if (!image) {
    fail(error, g_file_test(path, G_FILE_TEST_EXISTS) ? ERROR_BAD_INPUT : ERROR_NOT_FOUND, "%s",
         cause->message);
    return NULL;
  }
  return architecture_of(image, error);
}

// NULL if the loader knows no such name.
static char *path_of_library(const char *library, GError **error) {
  char *path = strchr(library, '/') ? g_strdup(library) : elf_find_library(library);
  if (!path) {
    fail(error, ERROR_NOT_FOUND, "there is no such file, and the loader finds no such library");
  }
  return path;
}

static gboolean add_exported(const family_query *query, const architecture *arch, const char *name,
                             function_family *found, GError **error) {
  bare_function function;
  if (!*name || strlen(name) >= sizeof function.call.symbol) {
    return fail(error, ERROR_BAD_INPUT,
                "a bare function is LIBRARY:NAME, with a name of 1 to %zu bytes",
                sizeof function.call.symbol - 1);
  }
  if (!bare_function_describe(query->request, name, NULL, arch, &function, error)) {
    return FALSE;
  }
  g_strlcpy(function.call.symbol, name, sizeof function.call.symbol);
  g_array_append_val(found->functions, function);
  return TRUE;
}

static gboolean find_exported(const family_query *query, function_family *found, GError **error) {
  found->library = g_strdup(query->file);
  const architecture *arch = architecture_of_library(query->file, error);
  if (!arch || !function_is_pattern(query->function)) {
    return arch && add_exported(query, arch, query->function, found, error);
  }
  g_autofree char *path = path_of_library(query->file, error);
  if (!path) {
    return FALSE;
  }
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  elf_add_functions(path, names);
  EACH_TEXT(name, names) {
    if (function_matches(query->function, name) && !add_exported(query, arch, name, found, error)) {
      return FALSE;
    }
  }
  return found->functions->len ||
         fail(error, ERROR_NOT_FOUND, "it exports no function that matches %s", query->function);
}

// A library is called from code of its own architecture.
static const instruction_set *choose_isa(const family_query *query, const char *path,
                                         GError **error) {
  const bool is_library = !is_source(path);
  const architecture *arch =
      is_library ? architecture_of_library(path, error) : architecture_of_host();
  if (!arch || !query->request->isa) {
    return arch ? instruction_set_usual(arch) : NULL;
  }
  const instruction_set *isa = instruction_set_named(query->request->isa, error);
  if (isa && is_library && instruction_set_architecture(isa) != arch) {
    fail(error, ERROR_BAD_INPUT, "it is built for %s, and --isa %s is not", arch->name, isa->name);
    return NULL;
  }
  return isa;
}

static bool will_lack_libc(const family_query *query, const instruction_set *isa) {
  const architecture *arch = instruction_set_architecture(isa);
  const bool is_native = instruction_set_is_native(isa) && !query->is_always_emulated;
  return !arch->c_packages ||
         (is_source(query->file) && !arch->emulator_has_libc && !query->has_launcher && !is_native);
}

// What a --call is, once for each pair of types.
static gboolean describe_calls(const family_query *query, const architecture *arch, GArray *calls,
                               GError **error) {
  g_autoptr(GRegex) not_name = g_regex_new("<.*>|\\[.[^]]*\\]|[*?]", G_REGEX_RAW, 0, NULL);
  g_autofree char *name = g_regex_replace_literal(not_name, query->function, -1, 0, "", 0, NULL);
  GStrv types = query->request->wanted.types;
  for (guint i = 0; i < MAX(count_of(types), 1); i++) {
    backend_request one = *query->request;
    char *one_pair[] = {types ? types[i] : NULL, NULL};
    one.wanted.types = types ? one_pair : NULL;
    bare_function call;
    if (!bare_function_describe(&one, name, NULL, arch, &call, error)) {
      return FALSE;
    }
    g_array_append_val(calls, call);
  }
  return TRUE;
}

static GStrv bodies_of(const char *statements, const GArray *calls) {
  GStrv bodies = g_new0(char *, calls->len + 1);
  EACH_STRUCT(const bare_function, call, calls) {
    type_pair types;
    type_pair_parse(call->row.types, &types);
    bodies[call_index] = call_body(statements, operation_named(call->row.op), types,
                                   call->terms.input_types, &call->terms.usual);
  }
  return bodies;
}

// Such a call compiles, but its verdict would not be about the function.
static gboolean check_complete(const family_query *query, const operation *op, GError **error) {
  const char *statements = query->request->call;
  g_autofree char *name = function_literal(query->function);
  if (!call_uses(statements, "f") &&
      (function_is_pattern(query->function) || !strstr(statements, name))) {
    return fail(error, ERROR_BAD_INPUT, "--call never uses f, which stands for the function");
  }
  for (size_t i = 0; i < op->input_count + op->output_count; i++) {
    const operand *role = i < op->input_count ? &op->inputs[i] : &op->outputs[i - op->input_count];
    if (!call_uses(statements, role->name)) {
      return fail(error, ERROR_BAD_INPUT, "--call never uses %s, an %s of %s", role->name,
                  i < op->input_count ? "input" : "output", op->name);
    }
  }
  return TRUE;
}

static void add_built(function_family *found, bare_function function, const declaration *declared) {
  g_snprintf(function.call.symbol, sizeof function.call.symbol, SOURCE_EXPORTS "%u",
             found->functions->len);
  function.call.is_pointer = function.call.signature != WIRE_CALL;
  function.name = g_intern_string(declared->name);
  g_strlcpy(function.row.features, found->isa->features, sizeof function.row.features);
  g_array_append_val(found->functions, function);
}

static gboolean describe_built(const family_query *query, const built_source *built,
                               const GArray *calls, function_family *found, GError **error) {
  const architecture *arch = instruction_set_architecture(found->isa);
  EACH_POINTER(const declaration, declared, built->functions) {
    EACH_STRUCT(const bare_function, call, calls) { add_built(found, *call, declared); }
    bare_function function;
    if (!calls->len) {
      if (!bare_function_describe(query->request, declared->name, *declared->type ? declared : NULL,
                                  arch, &function, error)) {
        return FALSE;
      }
      add_built(found, function, declared);
    }
  }
  return !calls->len ||
         check_complete(query, operation_named(g_array_index(calls, bare_function, 0).row.op),
                        error);
}

static gboolean build(const family_query *query, function_family *found, GError **error) {
  const backend_request *request = query->request;
  g_autofree char *path =
      is_source(query->file) ? g_strdup(query->file) : path_of_library(query->file, error);
  found->isa = path ? choose_isa(query, path, error) : NULL;
  const char *statements = query->function ? request->call : NULL;
  g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(bare_function));
  if (!found->isa || (statements && !describe_calls(query, instruction_set_architecture(found->isa),
                                                    calls, error))) {
    return FALSE;
  }
  g_auto(GStrv) bodies = bodies_of(statements, calls);
  const source_job job = {.file = path,
                          .function = query->function,
                          .folder = request->folder,
                          .cflags = request->cflags,
                          .isa = found->isa,
                          .is_freestanding = will_lack_libc(query, found->isa),
                          .call = statements,
                          .bodies = bodies};
  g_auto(built_source) built = {0};
  if (!source_build(&job, &built, error)) {
    return FALSE;
  }
  found->library = g_steal_pointer(&built.library);
  return describe_built(query, &built, calls, found, error);
}

static void find_scalable(const function_family *found) {
  g_autofree char *path = architecture_of_host()->scalable || strchr(found->library, '/')
                              ? path_of_library(found->library, NULL)
                              : NULL;
  g_autoptr(GBytes) image = path ? read_file(path, NULL) : NULL;
  const architecture *arch = image ? architecture_of(image, NULL) : NULL;
  g_autoptr(scalable_code) code = arch && arch->scalable ? scalable_code_open(arch, image) : NULL;
  EACH_STRUCT(bare_function, function, found->functions) {
    const wire_function *call = &function->call;
    function->is_scalable =
        code && (call->registers ||
                 scalable_code_is_reached(code, call->is_pointer ? function->name : call->symbol));
  }
}

static void note_mark(const char *name, const GElf_Sym *symbol, void *functions) {
  EACH_STRUCT(bare_function, function, (GArray *)functions) {
    function->call.is_marked |=
        (symbol->st_other & WIRE_VARIANT_MARK) && !strcmp(name, function->name);
  }
}

// A built function is not exported. Only assembly is held to its mark: in C, that is the compiler's
// affair, and Clang 19 marks functions for RISC-V's vector convention without keeping to it.
static void find_marks(const function_family *found) {
  g_autoptr(GBytes) image = read_file(found->library, NULL);
  g_autoptr(Elf) elf = elf_open(image);
  elf_each_function(elf, SHT_SYMTAB, note_mark, found->functions);
}

gboolean family_find(const family_query *query, function_family *found, GError **error) {
  if (!query->function) {
    return build(query, found, error);
  }
  found->functions = g_array_new(FALSE, FALSE, sizeof(bare_function));
  const bool is_built = is_source(query->file) || query->request->call;
  if (is_built && !*query->function) {
    return fail(error, ERROR_BAD_INPUT, "the name of a function must follow the colon");
  }
  if (!(is_built ? build : find_exported)(query, found, error) ||
      !name_variants(query->file, query->function, found->functions, error)) {
    return FALSE;
  }
  find_scalable(found);
  if (language_of(query->file) == LANGUAGE_ASSEMBLY && !query->request->call) {
    find_marks(found);
  }
  return TRUE;
}
