#include "harness/catalog/selection.h"

#include <fnmatch.h>

#include "harness/errors.h"
#include "reference/operation.h"

// Whether --op names it, or is not given.
static bool is_asked_for(const options *given, const operation *op) {
  for (guint i = 0; i < count_of(given->ops); i++) {
    if (operation_named(given->ops[i]) == op) {
      return true;
    }
  }
  return !given->ops;
}

static void check_operations(const options *given) {
  for (guint i = 0; i < count_of(given->ops); i++) {
    if (!operation_named(given->ops[i])) {
      GString *names = g_string_new(NULL);
      for (const operation *const *op = all_operations(); *op; op++) {
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*op)->name);
      }
      die("unknown operation '%s'; there are %s", given->ops[i], names->str);
    }
  }
}

void selection_check(const options *given) {
  check_operations(given);
  for (guint i = 0; i < count_of(given->types); i++) {
    type_pair pair;
    if (!type_pair_parse(given->types[i], &pair)) {
      die("unknown types '%s'; write them as in f32 or s8:s16", given->types[i]);
    }
    bool taken = false;
    for (const operation *const *op = all_operations(); *op; op++) {
      taken |= is_asked_for(given, *op) && (*op)->takes(pair);
    }
    if (!taken) {
      die("%s does not take the types %s; see ulpbench list",
          count_of(given->ops) == 1 ? given->ops[0] : "what is selected", given->types[i]);
    }
  }
  for (guint i = 0; i < count_of(given->params); i++) {
    bool known = false;
    for (const operation *const *op = all_operations(); *op; op++) {
      known |= is_asked_for(given, *op) && operation_has_param(*op, given->params[i]);
    }
    if (!known) {
      die("unknown parameter '%s' for %s", given->params[i],
          count_of(given->ops) == 1 ? given->ops[0] : "what is selected");
    }
  }
}

static bool has_params(const options *given, const operation *op) {
  for (guint i = 0; i < count_of(given->params); i++) {
    if (!op || !operation_has_param(op, given->params[i])) {
      return false;
    }
  }
  return true;
}

static bool is_op(const char *wanted, const wire_row *row) {
  return g_ascii_strcasecmp(wanted, row->op) == 0;
}

static bool are_types(const char *wanted, const wire_row *row) {
  type_pair asked;
  type_pair offered;
  return type_pair_parse(wanted, &asked) && type_pair_parse(row->types, &offered) &&
         type_pair_equal(asked, offered);
}

static bool is_variant(const char *wanted, const wire_row *row) {
  return strcmp(wanted, row->variant) == 0 || fnmatch(wanted, row->variant, FNM_CASEFOLD) == 0;
}

static bool any_matches(GStrv wanted, bool (*matches)(const char *, const wire_row *),
                        const wire_row *row) {
  for (guint i = 0; i < count_of(wanted); i++) {
    if (matches(wanted[i], row)) {
      return true;
    }
  }
  return !wanted;
}

bool selection_takes(const options *given, const wire_row *row) {
  return has_params(given, operation_named(row->op)) && any_matches(given->ops, is_op, row) &&
         any_matches(given->types, are_types, row) && any_matches(given->variants, is_variant, row);
}

static gboolean has_variant(const void *row, const void *wanted) { return is_variant(wanted, row); }

void selection_check_variants(const options *given, const GPtrArray *rows) {
  for (guint i = 0; i < count_of(given->variants); i++) {
    if (!g_ptr_array_find_with_equal_func((GPtrArray *)rows, given->variants[i], has_variant,
                                          NULL)) {
      die("unknown variant '%s'; see ulpbench list", given->variants[i]);
    }
  }
}
