#include "harness/catalog/client_function.h"

#include "harness/errors.h"
#include "harness/sources/call_text.h"
#include "reports/lists.h"

static void add_function(GArray *functions, const operation *op, type_pair types, GStrv params,
                         const char *names) {
  g_autofree char *text = type_pair_text(types);
  client_function function = {.row.variant = "default",
                              .terms = call_terms_of(op, types, params, names),
                              .takes_axis = call_uses(names, "axis"),
                              .has_given_params = params != NULL};
  g_strlcpy(function.row.op, op->name, sizeof function.row.op);
  g_strlcpy(function.row.types, text, sizeof function.row.types);
  g_array_append_val(functions, function);
}

// Unless the user has named them, the output is like the input, or else a comparison's.
static bool find_types(const operation *op, const char *text, bool are_named, type_pair *types) {
  if (!type_pair_parse(text, types)) {
    return false;
  }
  types->output = are_named || op->takes(*types) ? types->output : type_named("u8");
  return op->takes(*types);
}

GArray *client_functions(const char *greeting, const selection *wanted, GError **error) {
  if (count_of(wanted->ops) != 1) {
    fail(error, ERROR_BAD_INPUT, "a Python function needs one operation, as in op='softmax'");
    return NULL;
  }
  const operation *op = operation_named(wanted->ops[0]);
  const char *names = greeting + strcspn(greeting, " ");
  g_autofree char *first_word = g_strndup(greeting, names - greeting);
  g_auto(GStrv) offered = g_strsplit(first_word, ",", -1);
  g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(client_function));
  for (GStrv text = wanted->types ? wanted->types : offered; *text; text++) {
    type_pair types;
    if (find_types(op, *text, wanted->types, &types)) {
      add_function(functions, op, types, wanted->params, names);
    } else if (wanted->types || count_of(offered) == 1) {
      fail(error, ERROR_BAD_INPUT, "%s does not take the types %s", op->name, *text);
      return NULL;
    }
  }
  return g_steal_pointer(&functions);
}

static bool has_given_problems(const client_function *function) {
  return function->given_problems && function->given_problems->len;
}

// A function that is not told the axis has the user's built in, counted from one end or the other.
// One for vectors may use axis 0, or none, and so be wrong on a matrix without raising.
static bool knows_axis(const client_function *function, const dataset *data) {
  if (function->takes_axis || !data->op->along_axis || !has_given_problems(function)) {
    return true;
  }
  const bool is_last = data->axis == shape_last_axis(&data->extents);
  EACH_STRUCT(const struct problem, given, function->given_problems) {
    if ((is_last && given->extents.rank > 1 && given->axis == shape_last_axis(&given->extents)) ||
        (data->axis == given->axis && data->extents.rank == given->extents.rank)) {
      return true;
    }
  }
  return false;
}

const char *client_function_refuse(const client_function *function, const dataset *data) {
  if (!knows_axis(function, data)) {
    return "is not passed the axis";
  }
  if (function->has_given_params && data->params.count < function->terms.usual.count) {
    return "has its parameters built in";
  }
  // Any inputs that the user's parameters add follow the operation's own.
  return function->has_given_params && data->params.input_count > data->op->optional_count
             ? NULL
             : call_terms_refuse_params(&function->terms, data->op, &data->params);
}

bool client_function_must_take(const client_function *function, const dataset *data) {
  if (!has_given_problems(function)) {
    return true;
  }
  EACH_STRUCT(const struct problem, given, function->given_problems) {
    if (shape_equal(&given->extents, &data->extents)) {
      return true;
    }
  }
  return false;
}
