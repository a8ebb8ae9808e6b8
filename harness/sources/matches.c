#include "harness/sources/matches.h"

#include "harness/errors.h"
#include "harness/sources/call_text.h"
#include "harness/sources/function_pattern.h"
#include "harness/sources/unit.h"
#include "harness/targets/elf_file.h"
#include "reports/lists.h"

static void matched_file_clear(void *file) { g_ptr_array_unref(((matched_file *)file)->functions); }

// LANGUAGE_HEADER if only the compiler can tell.
static language unit_language(const user_flags *flags, const source_job *job, language kind) {
  if (flags->forced) {
    return flags->forced;
  }
  if (kind == LANGUAGE_C || kind == LANGUAGE_CXX) {
    return kind;
  }
  bool is_cxx = (flags->cxx_standard && !flags->c_standard) || strpbrk(job->function, ":<") ||
                (job->call && call_is_cxx(job->call));
  for (guint i = 0; i < flags->headers->len; i++) {
    is_cxx |= language_of(flags->headers->pdata[i]) == LANGUAGE_CXX;
  }
  return is_cxx ? LANGUAGE_CXX : LANGUAGE_HEADER;
}

static step *add_listing(compiler *cc, const source_job *job, const matched_file *file,
                         language kind, GError **error) {
  g_autofree char *text = unit_include(file, error);
  const char *unit = text ? compiler_write(cc, file->path, text, error) : NULL;
  if (!unit) {
    return NULL;
  }
  g_autofree char *literal = function_literal(job->function);
  step *listing = compiler_add_object(cc, unit, kind);
  add_spaced_words(listing->words, "-fsyntax-only -w -fno-color-diagnostics -Xclang -ast-dump");
  add_words(listing->words, *literal ? "-Xclang" : NULL, "-ast-dump-filter", "-Xclang", literal,
            NULL);
  listing->may_fail = true;
  return listing;
}

static guint count_errors(const step *failed) {
  g_auto(GStrv) parts = g_strsplit(failed->messages, "error: ", -1);
  return g_strv_length(parts);
}

// A header is C if it compiles as that. If it is neither C nor C++, it is what it comes closer to.
static const step *settle_language(compiler *cc, const source_job *job, matched_file *file,
                                   const step *listing) {
  const bool is_open = file->unit_kind == LANGUAGE_HEADER;
  file->unit_kind = is_open ? LANGUAGE_C : file->unit_kind;
  const step *second =
      is_open && !listing->succeeded ? add_listing(cc, job, file, LANGUAGE_CXX, NULL) : NULL;
  compiler_run(cc);
  if (second && (second->succeeded || count_errors(second) < count_errors(listing) ||
                 (count_errors(second) == count_errors(listing) &&
                  strstr(listing->messages, "file not found")))) {
    file->unit_kind = LANGUAGE_CXX;
    return second;
  }
  return listing;
}

static bool is_asked_for(const source_job *job, const declaration *function) {
  return function_matches(job->function, function->name) &&
         (!function->is_variable || (job->call && !function_is_pattern(job->function))) &&
         (!function->is_method || strchr(job->function, ':'));
}

static bool has_symbol_of(const GPtrArray *symbols, const char *name) {
  EACH_POINTER(const char, symbol, symbols) {
    if (symbol_is_of(symbol, name)) {
      return true;
    }
  }
  return false;
}

static const matched_file *file_with(const GArray *files, const char *name) {
  for (guint i = 0; i < files->len; i++) {
    const matched_file *file = &g_array_index(files, matched_file, i);
    if (g_ptr_array_find_with_equal_func(file->functions, name, declaration_has_name, NULL)) {
      return file;
    }
  }
  return NULL;
}

// The state of one search. `declared` has a list for each file, of what its unit declares.
typedef struct {
  const source_job *job;
  GArray *files;
  GPtrArray *declared;
  guint count;
} search;

// Moves a declaration to the file's functions.
static void take(search *s, guint file, guint index) {
  g_ptr_array_add(g_array_index(s->files, matched_file, file).functions,
                  g_ptr_array_steal_index(s->declared->pdata[file], index));
  s->count++;
}

// Those that `symbols` holds are defined, though not in this unit. Others get a declaration with no
// type, since the call may bring its own.
static void mark_symbols(const search *s, GPtrArray *declared, const GPtrArray *symbols) {
  EACH_POINTER(declaration, function, declared) {
    function->is_defined |= has_symbol_of(symbols, function->name);
  }
  EACH_POINTER(const char, symbol, symbols) {
    bool is_declared = !function_matches(s->job->function, symbol);
    EACH_POINTER(const declaration, function, declared) {
      is_declared |= symbol_is_of(symbol, function->name);
    }
    if (!is_declared) {
      declaration *function = declaration_new(symbol, "");
      function->is_defined = true;
      g_ptr_array_add(declared, function);
    }
  }
}

// A name without scopes means the global function, if there is one.
static bool is_hidden(const search *s, const GPtrArray *declared, const declaration *function) {
  guint index = 0;
  return strcmp(function->name, s->job->function) != 0 &&
         (file_with(s->files, s->job->function) ||
          (g_ptr_array_find_with_equal_func((GPtrArray *)declared, s->job->function,
                                            declaration_has_name, &index) &&
           ((const declaration *)declared->pdata[index])->is_defined));
}

// A pattern such as lib_* is not after the helpers in the library's headers, if it matches more.
static void drop_helpers(const search *s) {
  bool has_other = false;
  EACH_POINTER(const GPtrArray, declared, s->declared) {
    EACH_POINTER(const declaration, function, declared) {
      has_other |= function->is_defined && !function->is_helper && is_asked_for(s->job, function);
    }
  }
  EACH_POINTER(GPtrArray, declared, s->declared) {
    for (guint i = declared->len; has_other && i--;) {
      if (((const declaration *)declared->pdata[i])->is_helper) {
        g_ptr_array_remove_index(declared, i);
      }
    }
  }
}

static gboolean take_definitions(search *s, guint index, GError **error) {
  const matched_file *file = &g_array_index(s->files, matched_file, index);
  GPtrArray *declared = s->declared->pdata[index];
  if (!file->kind || file->object) {
    g_autoptr(GPtrArray) symbols = words_new();
    elf_add_functions(file->object ? file->object->product : file->path, symbols);
    mark_symbols(s, declared, symbols);
  }
  for (guint i = 0; i < declared->len; i++) {
    const declaration *function = declared->pdata[i];
    if (!function->is_defined || !is_asked_for(s->job, function) ||
        is_hidden(s, declared, function)) {
      continue;
    }
    const matched_file *other = file_with(s->files, function->name);
    if (other) {
      return fail(error, ERROR_BAD_INPUT, "both %s and %s define %s; give each its own --backend",
                  other->path, file->path, function->name);
    }
    take(s, index, i--);
  }
  return TRUE;
}

// With NULL symbols, all are taken on trust.
static void take_declarations(search *s, const GPtrArray *symbols) {
  for (guint index = 0; index < s->files->len; index++) {
    GPtrArray *declared = s->declared->pdata[index];
    for (guint i = 0; i < declared->len; i++) {
      const declaration *function = declared->pdata[i];
      if (is_asked_for(s->job, function) && !file_with(s->files, function->name) &&
          (!symbols || has_symbol_of(symbols, function->name))) {
        take(s, index, i--);
      }
    }
  }
}

static gboolean list_files(compiler *cc, search *s, GError **error) {
  g_autoptr(GPtrArray) listings = g_ptr_array_new();
  for (guint i = 0; i < s->files->len; i++) {
    matched_file *file = &g_array_index(s->files, matched_file, i);
    if (file->kind == LANGUAGE_ASSEMBLY) {
      file->object = compiler_add_object(cc, file->path, file->kind);
    }
    step *listing = add_listing(cc, s->job, file, file->unit_kind, error);
    if (!listing) {
      return FALSE;
    }
    g_ptr_array_add(listings, listing);
  }
  compiler_run(cc);
  for (guint i = 0; i < s->files->len; i++) {
    matched_file *file = &g_array_index(s->files, matched_file, i);
    const step *listing = settle_language(cc, s->job, file, listings->pdata[i]);
    if (!compiler_check(cc, listing, error)) {
      return FALSE;
    }
    g_ptr_array_add(s->declared, declarations_parse(listing->output, file->path));
  }
  return compiler_finish(cc, error);
}

static gboolean search_files(compiler *cc, search *s, const GPtrArray *further, GError **error) {
  if (!list_files(cc, s, error)) {
    return FALSE;
  }
  drop_helpers(s);
  for (guint i = 0; i < s->files->len; i++) {
    if (!take_definitions(s, i, error)) {
      return FALSE;
    }
  }
  g_autoptr(GPtrArray) symbols = words_new();
  EACH_POINTER(const step, object, further) { elf_add_functions(object->product, symbols); }
  EACH_POINTER(const char, binary, cc->flags->binaries) { elf_add_functions(binary, symbols); }
  take_declarations(s, symbols);
  if (!s->count && cc->flags->has_libraries) {
    take_declarations(s, NULL);
  }
  if (!s->count) {
    return fail(error, ERROR_NOT_FOUND, "it defines no function %s %s when it is built for %s",
                function_is_pattern(s->job->function) ? "that matches" : "called", s->job->function,
                cc->isa->name);
  }
  return s->count == 1 || function_is_pattern(s->job->function) ||
         fail(error, ERROR_BAD_INPUT,
              "%u scopes have a function %s; write it as SCOPE::%s, or *::%s", s->count,
              s->job->function, s->job->function, s->job->function);
}

GArray *find_matches(compiler *cc, const source_job *job, const GPtrArray *paths,
                     const GPtrArray *further, GError **error) {
  g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(matched_file));
  g_array_set_clear_func(files, matched_file_clear);
  EACH_POINTER(const char, path, paths) {
    const matched_file file = {.path = path,
                               .kind = language_of(path),
                               .unit_kind = unit_language(cc->flags, job, language_of(path)),
                               .functions = declarations_new()};
    g_array_append_val(files, file);
  }
  g_autoptr(GPtrArray) declared = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  search s = {.job = job, .files = files, .declared = declared};
  return search_files(cc, &s, further, error) ? g_steal_pointer(&files) : NULL;
}
