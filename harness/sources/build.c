#include "harness/sources/build.h"

#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/sources/function_pattern.h"
#include "harness/sources/link.h"
#include "harness/sources/unit.h"
#include "reports/lists.h"

// What the cache keeps of each function: its name, its type, and its parameters' types.
#define NOTES_TYPE "a(ayayaay)"

bool is_source(const char *path) { return language_of(path) != LANGUAGE_NONE; }

static void append_part(GString *recipe, const char *part) {
  g_string_append_printf(recipe, "%zu:%s\n", part ? strlen(part) : 0, part ? part : "");
}

static void append_parts(GString *recipe, char *const *parts) {
  for (; parts && *parts; parts++) {
    append_part(recipe, *parts);
  }
  g_string_append_c(recipe, '\n');
}

// All that decides a build, but for the contents of files.
static char *recipe_of(const compiler *cc, const source_job *job, const GPtrArray *paths) {
  static const char *const VARIABLES[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                                          "LIBRARY_PATH", "CCC_OVERRIDE_OPTIONS"};
  g_autofree char *own = g_file_read_link(OWN_PROGRAM, NULL);
  g_autofree char *program = g_find_program_in_path(COMPILER);
  const char *parts[] = {own,           program,
                         cc->folder,    cc->isa->name,
                         job->function, cc->is_freestanding ? "freestanding" : "hosted"};
  char *const *lists[] = {(GStrv)paths->pdata,
                          (GStrv)cc->flags->sources->pdata,
                          (GStrv)cc->flags->headers->pdata,
                          job->cflags,
                          job->libraries,
                          job->bodies};
  GString *recipe = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
    append_part(recipe, parts[i]);
  }
  for (size_t i = 0; i < G_N_ELEMENTS(VARIABLES); i++) {
    append_part(recipe, g_getenv(VARIABLES[i]));
  }
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    append_parts(recipe, lists[i]);
  }
  return g_string_free(recipe, FALSE);
}

static GVariant *notes_of(const GArray *files) {
  g_auto(GVariantBuilder) notes = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(NOTES_TYPE));
  for (guint i = 0; i < files->len; i++) {
    EACH_POINTER(const declaration, function, g_array_index(files, matched_file, i).functions) {
      g_variant_builder_add(&notes, "(^ay^ay^aay)", function->name, function->type,
                            function->parameters->pdata);
    }
  }
  return g_variant_ref_sink(g_variant_builder_end(&notes));
}

static GPtrArray *functions_in(GVariant *notes) {
  GPtrArray *functions = declarations_new();
  for (size_t i = 0; i < g_variant_n_children(notes); i++) {
    const char *name = NULL;
    const char *type = NULL;
    g_autofree const char **parameters = NULL;
    g_variant_get_child(notes, i, "(^&ay^&ay^a&ay)", &name, &type, &parameters);
    declaration *function = declaration_new(name, type);
    for (const char **parameter = parameters; *parameter; parameter++) {
      add_words(function->parameters, *parameter, NULL);
    }
    g_ptr_array_add(functions, function);
  }
  return functions;
}

static step *add_unit(compiler *cc, const source_job *job, const matched_file *file, guint first,
                      GError **error) {
  g_autofree char *text = unit_text(job, file, first, error);
  const char *path = text ? compiler_write(cc, file->path, text, error) : NULL;
  step *unit = path ? compiler_add_object(cc, path, file->unit_kind) : NULL;
  // Otherwise the compiler would put its own sqrtf in place of the user's.
  for (guint i = 0; unit && i < file->functions->len; i++) {
    const declaration *function = file->functions->pdata[i];
    g_ptr_array_add(unit->words, g_strconcat("-fno-builtin-", function->name, NULL));
  }
  return unit;
}

// A file with no match is compiled too, since it may hold a table that the others use.
static gboolean add_files(compiler *cc, const source_job *job, const GArray *files,
                          GPtrArray *objects, GPtrArray *libraries, GError **error) {
  for (guint i = 0, first = 0; i < files->len; i++) {
    const matched_file *file = &g_array_index(files, matched_file, i);
    if (file->functions->len) {
      g_ptr_array_add(objects, add_unit(cc, job, file, first, error));
      if (!objects->pdata[objects->len - 1]) {
        return FALSE;
      }
    } else if (file->kind == LANGUAGE_C || file->kind == LANGUAGE_CXX) {
      g_ptr_array_add(objects, compiler_add_object(cc, file->path, file->unit_kind));
    }
    if (file->object) {
      g_ptr_array_add(objects, file->object);
    }
    add_words(libraries, file->kind ? NULL : file->path, NULL);
    first += file->functions->len;
  }
  return TRUE;
}

// Returns the library's path in the cache.
static char *compile(compiler *cc, const source_job *job, const GPtrArray *paths,
                     const char *recipe, GVariant **notes, GError **error) {
  g_autoptr(GPtrArray) objects = g_ptr_array_new();
  EACH_POINTER(const char, source, cc->flags->sources) {
    if (!has_word(paths, source)) {
      const language kind = language_of(source);
      const bool is_forced = cc->flags->forced && kind != LANGUAGE_ASSEMBLY;
      g_ptr_array_add(objects,
                      compiler_add_object(cc, source, is_forced ? cc->flags->forced : kind));
    }
  }
  for (guint i = 0; !job->function && i < paths->len; i++) {
    g_ptr_array_add(objects,
                    compiler_add_object(cc, paths->pdata[i], language_of(paths->pdata[i])));
  }
  g_autoptr(GArray) files = job->function ? find_matches(cc, job, paths, objects, error)
                                          : g_array_new(FALSE, FALSE, sizeof(matched_file));
  g_autoptr(GPtrArray) libraries = words_new();
  if (!files || !add_files(cc, job, files, objects, libraries, error)) {
    return NULL;
  }
  link_add_runtime(cc, objects);
  add_all_words(libraries, cc->flags->linking);
  for (GStrv word = job->libraries; word && *word; word++) {
    add_words(libraries, *word, NULL);
  }
  const step *linked = link_objects(cc, objects, libraries, error);
  *notes = notes_of(files);
  return linked ? cache_store(&cc->space, recipe, linked->product,
                              cc->has_lost_track ? NULL : cc->dependencies, *notes, error)
                : NULL;
}

gboolean source_build(const source_job *job, built_source *built, GError **error) {
  g_autofree char *folder = g_canonicalize_filename(job->folder ? job->folder : ".", NULL);
  g_autofree char *path = g_canonicalize_filename(job->file, folder);
  g_autoptr(GPtrArray) paths = words_new();
  if (!add_matching_files(paths, path)) {
    return fail(error, ERROR_NOT_FOUND, "No such file or directory");
  }
  g_auto(user_flags) flags = {0};
  if (!user_flags_parse(job->cflags, folder, &flags, error)) {
    return FALSE;
  }
  g_auto(compiler) cc = {.folder = folder,
                         .isa = job->isa ? job->isa : instruction_set_named("scalar", NULL),
                         .is_freestanding = job->is_freestanding,
                         .flags = &flags};
  g_autofree char *recipe = recipe_of(&cc, job, paths);
  g_autoptr(GVariant) notes = NULL;
  built->library = cache_find(recipe, G_VARIANT_TYPE(NOTES_TYPE), &notes);
  if (!built->library && compiler_open(&cc, error)) {
    built->library = compile(&cc, job, paths, recipe, &notes, error);
  }
  built->functions = built->library ? functions_in(notes) : NULL;
  return built->library != NULL;
}

void built_source_clear(built_source *built) {
  g_clear_pointer(&built->library, g_free);
  g_clear_pointer(&built->functions, g_ptr_array_unref);
}

char *source_export(const source_job *job, GError **error) {
  g_auto(built_source) built = {0};
  if (function_is_pattern(job->function)) {
    fail(error, ERROR_BAD_INPUT, "it must be one function, not a pattern");
    return NULL;
  }
  return source_build(job, &built, error) ? g_steal_pointer(&built.library) : NULL;
}
