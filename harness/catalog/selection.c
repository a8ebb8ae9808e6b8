#include "harness/catalog/selection.h"

#include <fnmatch.h>

#include "harness/errors.h"
#include "reference/operation.h"

// Whether --op names it, or is not given.
static bool is_asked_for(const selection *wanted, const operation *op) {
  for (guint i = 0; i < count_of(wanted->ops); i++) {
    if (operation_named(wanted->ops[i]) == op) {
      return true;
    }
  }
  return !wanted->ops;
}

static gboolean check_operations(const selection *wanted, GError **error) {
  for (guint i = 0; i < count_of(wanted->ops); i++) {
    if (!operation_named(wanted->ops[i])) {
      g_autoptr(GString) names = g_string_new(NULL);
      for (const operation *const *op = all_operations(); *op; op++) {
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*op)->name);
      }
      return fail(error, ERROR_BAD_INPUT, "unknown operation '%s'; there are %s", wanted->ops[i],
                  names->str);
    }
  }
  return TRUE;
}

static gboolean check_types(const selection *wanted, GError **error) {
  for (guint i = 0; i < count_of(wanted->types); i++) {
    type_pair pair;
    if (!type_pair_parse(wanted->types[i], &pair)) {
      return fail(error, ERROR_BAD_INPUT, "unknown types '%s'; write them as in f32 or s8:s16",
                  wanted->types[i]);
    }
    bool taken = false;
    for (const operation *const *op = all_operations(); *op; op++) {
      taken |= is_asked_for(wanted, *op) && (*op)->takes(pair);
    }
    if (!taken) {
      return fail(error, ERROR_BAD_INPUT, "%s does not take the types %s; see ulpbench list",
                  count_of(wanted->ops) == 1 ? wanted->ops[0] : "what is selected",
                  wanted->types[i]);
    }
  }
  return TRUE;
}

static gboolean check_params(const selection *wanted, GError **error) {
  for (guint i = 0; i < count_of(wanted->params); i++) {
    bool known = false;
    for (const operation *const *op = all_operations(); *op; op++) {
      known |= is_asked_for(wanted, *op) && operation_has_param(*op, wanted->params[i]);
    }
    if (!known) {
      return fail(error, ERROR_BAD_INPUT, "unknown parameter '%s' for %s", wanted->params[i],
                  count_of(wanted->ops) == 1 ? wanted->ops[0] : "what is selected");
    }
  }
  return TRUE;
}

gboolean selection_validate(const selection *wanted, GError **error) {
  return check_operations(wanted, error) && check_types(wanted, error) &&
         check_params(wanted, error);
}

static bool has_params(const selection *wanted, const operation *op) {
  for (guint i = 0; i < count_of(wanted->params); i++) {
    if (!op || !operation_has_param(op, wanted->params[i])) {
      return false;
    }
  }
  return true;
}

typedef bool matcher(const char *value, const wire_row *row);

static bool is_op(const char *value, const wire_row *row) {
  return g_ascii_strcasecmp(value, row->op) == 0;
}

static bool are_types(const char *value, const wire_row *row) {
  type_pair asked;
  type_pair offered;
  return type_pair_parse(value, &asked) && type_pair_parse(row->types, &offered) &&
         type_pair_equal(asked, offered);
}

static bool is_variant(const char *value, const wire_row *row) {
  return strcmp(value, row->variant) == 0 || fnmatch(value, row->variant, FNM_CASEFOLD) == 0;
}

static bool any_matches(GStrv values, matcher *matches, const wire_row *row) {
  for (guint i = 0; i < count_of(values); i++) {
    if (matches(values[i], row)) {
      return true;
    }
  }
  return !values;
}

bool selection_includes(const selection *wanted, const wire_row *row) {
  return has_params(wanted, operation_named(row->op)) && any_matches(wanted->ops, is_op, row) &&
         any_matches(wanted->types, are_types, row) &&
         any_matches(wanted->variants, is_variant, row);
}

static bool any_row_matches(const GArray *rows, matcher *matches, const char *value) {
  for (guint i = 0; i < rows->len; i++) {
    if (matches(value, &g_array_index(rows, wire_row, i))) {
      return true;
    }
  }
  return false;
}

static GArray *rows_where(const selection *wanted, const GArray *rows,
                          bool (*takes)(const selection *, const wire_row *)) {
  GArray *taken = g_array_new(FALSE, FALSE, sizeof(wire_row));
  for (guint i = 0; i < rows->len; i++) {
    const wire_row *row = &g_array_index(rows, wire_row, i);
    if (takes(wanted, row)) {
      g_array_append_val(taken, *row);
    }
  }
  return taken;
}

gboolean selection_check_known(const selection *wanted, const inventory *offered, GError **error) {
  for (guint i = 0; i < count_of(wanted->variants) && offered->rows->len; i++) {
    if (!any_row_matches(offered->rows, is_variant, wanted->variants[i])) {
      return fail(error, ERROR_BAD_INPUT,
                  "unknown variant '%s': no kernel has it; see ulpbench list", wanted->variants[i]);
    }
  }
  g_autoptr(GArray) selected = rows_where(wanted, offered->rows, selection_includes);
  if (!selected->len && !offered->has_unread_table) {
    return fail(error, ERROR_BAD_INPUT, "no kernel matches this selection; see ulpbench list");
  }
  return TRUE;
}

// --exhaustive passes over the kernels that it cannot sweep.
static bool will_be_tried(const selection *wanted, const wire_row *row) {
  const operation *op = operation_named(row->op);
  type_pair types;
  return selection_includes(wanted, row) &&
         (!wanted->exhaustive ||
          (op && type_pair_parse(row->types, &types) && operation_can_sweep(op, types)));
}

gboolean selection_check_each_value(const selection *wanted, const inventory *offered,
                                    GError **error) {
  const struct {
    const char *name;
    GStrv values;
    matcher *matches;
  } selectors[] = {{"op", wanted->ops, is_op},
                   {"types", wanted->types, are_types},
                   {"variant", wanted->variants, is_variant}};
  g_autoptr(GArray) tried = rows_where(wanted, offered->rows, will_be_tried);
  for (size_t i = 0; i < G_N_ELEMENTS(selectors) && tried->len && !offered->has_unread_table; i++) {
    for (GStrv value = selectors[i].values; value && *value; value++) {
      if (!any_row_matches(tried, selectors[i].matches, *value)) {
        return fail(error, ERROR_BAD_INPUT,
                    "no kernel matches --%s %s together with the other options; see ulpbench list",
                    selectors[i].name, *value);
      }
    }
  }
  return TRUE;
}
