#include "harness/catalog/variants.h"

#include "harness/errors.h"
#include "harness/sources/function_pattern.h"
#include "reports/lists.h"

// From the shortest names to those that most surely differ.
typedef enum { AFTER_UKERNEL, BY_PATTERN, IN_FULL, NAMINGS } naming;

// A name that is too long keeps its end, where variants differ.
static void set_variant(bare_function *function, const char *asked, naming way) {
  static const char UKERNEL[] = "ukernel__";
  g_autofree char *variant =
      way == IN_FULL ? g_strdup(function->name) : function_variant(asked, function->name);
  const char *ukernel = way == AFTER_UKERNEL ? strstr(variant, UKERNEL) : NULL;
  const char *start = ukernel ? ukernel + strlen(UKERNEL) : variant;
  const size_t room = sizeof function->row.variant - 1;
  g_strlcpy(function->row.variant, start + MAX(strlen(start), room) - room, room + 1);
}

static bool all_differ(const GArray *functions) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  EACH_STRUCT(const bare_function, function, functions) {
    const wire_row *row = &function->row;
    if (!g_hash_table_add(seen, g_strjoin(" ", row->op, row->types, row->variant, NULL))) {
      return false;
    }
  }
  return true;
}

// A replay's --op and --types would apply to every match, so if these differ it must name just one.
static void name_apart_if_mixed(const char *file, const GArray *functions) {
  const wire_row *first = &g_array_index(functions, bare_function, 0).row;
  bool is_mixed = false;
  EACH_STRUCT(const bare_function, function, functions) {
    is_mixed |=
        function->call.signature != WIRE_CALL && (strcmp(function->row.op, first->op) != 0 ||
                                                  strcmp(function->row.types, first->types) != 0);
  }
  EACH_STRUCT(bare_function, function, functions) {
    g_autofree char *argument = g_strconcat(file, ":", function->name, NULL);
    function->own_argument = is_mixed ? g_intern_string(argument) : NULL;
  }
}

gboolean name_variants(const char *file, const char *function, GArray *functions, GError **error) {
  if (functions->len > WIRE_MAX_KERNELS) {
    return fail(error, ERROR_BAD_INPUT, "more than %d functions match", WIRE_MAX_KERNELS);
  }
  if (!function_is_pattern(function)) {
    return TRUE;
  }
  name_apart_if_mixed(file, functions);
  for (naming way = 0; way < NAMINGS; way++) {
    EACH_STRUCT(bare_function, each, functions) { set_variant(each, function, way); }
    if (all_differ(functions)) {
      return TRUE;
    }
  }
  return fail(error, ERROR_BAD_INPUT,
              "two matches end in the same %d letters, so cannot be told apart",
              WIRE_NAME_BYTES - 1);
}
