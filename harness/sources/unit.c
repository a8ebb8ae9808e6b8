#include "harness/sources/unit.h"

#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/runner/wire_load.h"
#include "harness/sources/call_text.h"
#include "harness/sources/function_pattern.h"
#include "reports/lists.h"

// The user's warnings are for the user's file. In a call, arguments of the wrong kind are errors.
static const char PRELUDE[] =
    "#pragma clang diagnostic ignored \"-Weverything\"\n"
    "#pragma clang diagnostic error \"-Wimplicit-function-declaration\"\n"
    "#pragma clang diagnostic error \"-Wint-conversion\"\n"
    "#pragma clang diagnostic error \"-Wincompatible-pointer-types\"\n"
    "#ifdef __cplusplus\n"
    "#define ULPB_PUBLIC extern \"C\" __attribute__((visibility(\"default\")))\n"
    "#else\n"
    "#define ULPB_PUBLIC __attribute__((visibility(\"default\")))\n"
    "#endif\n";

// A header's name has no escapes, only a choice of delimiters.
static gboolean append_include(GString *text, const char *path, GError **error) {
  const bool has_quote = strchr(path, '"');
  if (strpbrk(path, has_quote ? "\r\n>" : "\r\n")) {
    return fail(error, ERROR_BAD_INPUT,
                "C cannot include a path that holds a line break, or both \" and >");
  }
  g_string_append_printf(text, has_quote ? "#include <%s>\n" : "#include \"%s\"\n", path);
  return TRUE;
}

static gboolean append_runtime(GString *text, const char *name, GError **error) {
  g_autofree char *path = own_file("runtime", name);
  return append_include(text, path, error);
}

char *unit_include(const matched_file *file, GError **error) {
  g_autoptr(GString) text = g_string_new("#line 1 \"<ulpbench>\"\n");
  const bool is_included = file->kind && file->kind != LANGUAGE_ASSEMBLY;
  return !is_included || append_include(text, file->path, error) ? g_strdup(text->str) : NULL;
}

static bool is_undeclared(const declaration *function) { return !*function->type; }

// Returns how code names it.
static char *introduce(GString *text, const source_job *job, const matched_file *file,
                       const declaration *function, guint number) {
  if (is_undeclared(function) &&
      (!job->call || (file->kind == LANGUAGE_ASSEMBLY && !call_declares_function(job->call)))) {
    g_string_append_printf(text, "void ulpb_callee_%u(void) __asm__(\"%s\");\n", number,
                           function->name);
    return g_strdup_printf("ulpb_callee_%u", number);
  }
  g_autofree char *spelling = function_spelling(job->function, function->name);
  if (file->unit_kind == LANGUAGE_CXX || is_undeclared(function) || function->is_variable) {
    const bool is_global = file->unit_kind == LANGUAGE_CXX && !is_undeclared(function);
    return g_strconcat(is_global && *spelling != ':' ? "::" : "", spelling, NULL);
  }
  g_string_append_printf(text, "#undef %s\n", spelling);
  if (function->is_only_inline) { // which has no code of its own until it is declared so
    g_string_append_printf(text, "extern __typeof__(%s) %s;\n", spelling, spelling);
  }
  if (!job->call || !call_uses(job->bodies[0], spelling)) {
    return g_steal_pointer(&spelling);
  }
  // A variable of the call has its name.
  g_string_append_printf(text, "static __typeof__(%s) *const ulpb_alias_%u = %s;\n", spelling,
                         number, spelling);
  return g_strdup_printf("ulpb_alias_%u", number);
}

static void append_calls(GString *text, const source_job *job, const char *name, guint number) {
  const guint count = g_strv_length(job->bodies);
  const bool is_deduced = g_str_has_prefix(name, "ulpb_callee_");
  for (guint i = 0; i < count; i++) {
    g_string_append_printf(
        text, "#undef f\nULPB_PUBLIC void " SOURCE_EXPORTS "%u(const ulpb_call *ulpb_args) {\n",
        number * count + i);
    g_string_append_printf(
        text,
        is_deduced ? "void (*const f)(void) = %s;\n#define f(...) ULPB_DEDUCED(f, __VA_ARGS__)\n"
                   : "#define f %s\n",
        name);
    g_string_append_printf(text, "%s}\n#undef f\n", job->bodies[i]);
  }
}

static gboolean check_one_address(const source_job *job, const declaration *function,
                                  GError **error) {
  return !function->is_overloaded || strchr(job->function, '<') ||
         fail(error, ERROR_BAD_INPUT,
              "%s is overloaded or a template; give --call, which chooses by its arguments",
              function->name);
}

char *unit_text(const source_job *job, const matched_file *file, guint first, GError **error) {
  g_autofree char *start = unit_include(file, error);
  if (!start) {
    return NULL;
  }
  g_autoptr(GString) text = g_string_append(g_string_new(start), PRELUDE);
  if (!first) {
    g_string_append(text, "ULPB_PUBLIC const char " WIRE_COMPILER_SYMBOL "[] = __VERSION__;\n");
  }
  if (job->call) {
    if (!append_runtime(text, "rows.h", error) || !append_runtime(text, "deduced.h", error)) {
      return NULL;
    }
    g_string_append(text, file->kind ? "" : "#include <math.h>\n");
    call_append_includes(text, job->call);
  }
  EACH_POINTER(const declaration, function, file->functions) {
    const guint number = first + function_index;
    g_autofree char *name = introduce(text, job, file, function, number);
    if (job->call) {
      append_calls(text, job, name, number);
    } else if (check_one_address(job, function, error)) {
      g_string_append_printf(text, "ULPB_PUBLIC void *const " SOURCE_EXPORTS "%u = (void *)&%s;\n",
                             number, name);
    } else {
      return NULL;
    }
  }
  return g_strdup(text->str);
}
