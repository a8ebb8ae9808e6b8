#include "reports/tables/provenance.h"

#include "reports/groups.h"
#include "reports/wording.h"

static char *caches_text(const json_t *run) {
  GString *text = g_string_new(NULL);
  FOR_EACH(bytes, json_object_get(run, "cache_bytes")) {
    g_string_append_printf(text, "%sL%zu %g KiB", text->len ? ", " : "", bytes_index + 1,
                           json_number_value(bytes) / 1024);
  }
  return g_string_free(text, FALSE);
}

static const column RUN_COLUMNS[] = {
    {"CPU", .key = "cpu"},
    {"architecture", .key = "architecture"},
    {"processors", "processors", .format = "%.0f"},
    {"caches", .text = caches_text},
    {"system", .key = "system"},
    {"seed", .format = "", .text = seed_text},
    {"started", .key = "started"},
    {"features", .key = "features"},
    {0},
};

static const column COMPILER_COLUMNS[] = {
    {"compiler", .key = "compiler"}, {"backends", .key = "backends"}, {0}};

sheet *runs_of(const json_t *document) {
  return sheet_of("Machine and seed", RUN_COLUMNS, json_object_get(document, "runs"));
}

sheet *compilers_of(const json_t *results) {
  g_autoptr(json_t) compilers = group_by(results, FIELDS("compiler"));
  g_autoptr(json_t) rows = json_array();
  FOR_EACH(built, compilers) {
    g_autoptr(json_t) backends = group_by(built, FIELDS("backend"));
    g_autoptr(GString) names = g_string_new(NULL);
    FOR_EACH(backend, backends) {
      g_string_append_printf(names, "%s%s", names->len ? ", " : "", group_text(backend, "backend"));
    }
    if (*group_text(built, "compiler")) {
      json_array_append_new(rows, json_pack("{s:s, s:s}", "compiler", group_text(built, "compiler"),
                                            "backends", names->str));
    }
  }
  return sheet_of("Compilers", COMPILER_COLUMNS, rows);
}
