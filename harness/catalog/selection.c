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

typedef bool matcher(const char *wanted, const wire_row *row);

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

static bool any_matches(GStrv wanted, matcher *matches, const wire_row *row) {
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

static bool any_row_matches(const GArray *rows, matcher *matches, const char *wanted) {
  for (guint i = 0; i < rows->len; i++) {
    if (matches(wanted, &g_array_index(rows, wire_row, i))) {
      return true;
    }
  }
  return false;
}

static GArray *rows_where(const options *given, const GArray *rows,
                          bool (*takes)(const options *, const wire_row *)) {
  GArray *taken = g_array_new(FALSE, FALSE, sizeof(wire_row));
  for (guint i = 0; i < rows->len; i++) {
    const wire_row *row = &g_array_index(rows, wire_row, i);
    g_array_append_vals(taken, row, takes(given, row));
  }
  return taken;
}

void selection_check_known(const options *given, const inventory *offered) {
  for (guint i = 0; i < count_of(given->variants) && offered->rows->len; i++) {
    if (!any_row_matches(offered->rows, is_variant, given->variants[i])) {
      die("unknown variant '%s': no kernel has it; see ulpbench list", given->variants[i]);
    }
  }
  if ((given->signature || given->overread >= 0) && !offered->has_bare_function) {
    die("--%s is for a bare function, as in --backend libmine.so:my_exp",
        given->signature ? "signature" : "overread");
  }
  g_autoptr(GArray) selected = rows_where(given, offered->rows, selection_takes);
  if (!selected->len && !offered->has_unread_table) {
    die("no kernel matches this selection; see ulpbench list");
  }
}

// --exhaustive passes over the kernels that it cannot sweep.
static bool will_be_tried(const options *given, const wire_row *row) {
  const operation *op = operation_named(row->op);
  type_pair types;
  return selection_takes(given, row) &&
         (!given->exhaustive ||
          (op && type_pair_parse(row->types, &types) && operation_can_sweep(op, types)));
}

void selection_check_each_value(const options *given, const inventory *offered) {
  const struct {
    const char *name;
    GStrv values;
    matcher *matches;
  } selectors[] = {{"op", given->ops, is_op},
                   {"types", given->types, are_types},
                   {"variant", given->variants, is_variant}};
  g_autoptr(GArray) tried = rows_where(given, offered->rows, will_be_tried);
  for (size_t i = 0; i < G_N_ELEMENTS(selectors) && tried->len && !offered->has_unread_table; i++) {
    for (GStrv value = selectors[i].values; value && *value; value++) {
      if (!any_row_matches(tried, selectors[i].matches, *value)) {
        die("no kernel matches --%s %s together with the other options; see ulpbench list",
            selectors[i].name, *value);
      }
    }
  }
}
