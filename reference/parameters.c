// The text of an operation's parameters, and the optional inputs that they bring in.
#include "reference/parameters.h"

#include <float.h>
#include <math.h>

#include "reference/operation.h"

// The optional inputs come first, then param_names. NULL past the last.
static const char *param_name(const operation *op, size_t index) {
  if (index < op->optional_count) {
    return op->inputs[op->input_count + index].name;
  }
  return op->param_names ? op->param_names[index - op->optional_count] : NULL;
}

// MAX_PARAMS if the operation has no parameter of the name before the "=".
static size_t param_index(const operation *op, const char *assignment) {
  g_autofree char *name = g_strstrip(g_strndup(assignment, strcspn(assignment, "=")));
  for (size_t i = 0; param_name(op, i); i++) {
    if (g_ascii_strcasecmp(param_name(op, i), name) == 0) {
      return i;
    }
  }
  return MAX_PARAMS;
}

bool operation_has_param(const operation *op, const char *assignment) {
  return param_index(op, assignment) < MAX_PARAMS;
}

// Points `values` into the assignments. Returns NULL, or a new message.
static char *find_values(const operation *op, GStrv assignments, char *values[MAX_PARAMS]) {
  for (GStrv each = assignments; *each; each++) {
    const size_t index = param_index(op, *each);
    if (!strchr(*each, '=')) {
      return g_strdup_printf("write a parameter as name=value, not '%s'", *each);
    }
    if (index == MAX_PARAMS || values[index]) {
      return g_strdup_printf(index == MAX_PARAMS ? "%s has no parameter '%.*s'"
                                                 : "%s got '%.*s' twice",
                             op->name, (int)strcspn(*each, "="), *each);
    }
    values[index] = g_strstrip(strchr(*each, '=') + 1);
  }
  return NULL;
}

static bool may_have_type(const operand *role, type_pair types, const element_type *type) {
  return type && (type == types.input || type == role->type);
}

// They go ahead of any inputs that parse_params added.
static char *add_optional_inputs(const operation *op, char *const values[], type_pair types,
                                 parameters *result) {
  for (size_t i = 0; i < op->optional_count; i++) {
    operand role = op->inputs[op->input_count + i];
    if (!values[i]) {
      continue;
    }
    if (i && !values[i - 1]) {
      return g_strdup_printf("%s needs %s before it", role.name, param_name(op, i - 1));
    }
    if (!may_have_type(&role, types, type_named(values[i]))) {
      return g_strdup_printf("%s cannot have the type '%s' here", role.name, values[i]);
    }
    if (op->input_count + result->input_count == MAX_INPUTS) {
      return g_strdup_printf("%s has more operands here than a call can carry", op->name);
    }
    role.type = type_named(values[i]);
    memmove(result->inputs + i + 1, result->inputs + i, (result->input_count++ - i) * sizeof role);
    result->inputs[i] = role;
  }
  return NULL;
}

static bool fits_in_a_call(const operation *op, const parameters *params) {
  size_t operands = op->input_count + op->output_count;
  for (size_t i = 0; i < params->input_count; i++) {
    operands += !params->inputs[i].is_earlier_output;
  }
  return operands <= MAX_OPERANDS && op->input_count + params->input_count <= MAX_INPUTS;
}

char *operation_parse_params(const operation *op, const char *text, type_pair types,
                             parameters *result) {
  *result = (parameters){0};
  g_auto(GStrv) assignments = g_strsplit(text ? text : "", ",", -1);
  char *values[MAX_PARAMS] = {0};
  char *defect = find_values(op, assignments, values);
  if (!defect && op->parse_params) {
    defect = op->parse_params(values + op->optional_count, types, result);
  }
  defect = defect ? defect : add_optional_inputs(op, values, types, result);
  return defect || fits_in_a_call(op, result)
             ? defect
             : g_strdup_printf("%s has more operands here than a call can carry", op->name);
}

char *operation_params_for_inputs(const operation *op, const char *text, type_pair types,
                                  const element_type *const given[], size_t count) {
  g_auto(GStrv) assignments = g_strsplit(text ? text : "", ",", -1);
  char *values[MAX_PARAMS] = {0};
  g_free(find_values(op, assignments, values)); // parsing the result reports it
  GString *all = g_string_new(text);
  for (size_t i = op->input_count; i < MIN(count, op->input_count + op->optional_count); i++) {
    const operand *role = &op->inputs[i];
    const element_type *usual = role->type ? role->type : types.input;
    if (!values[i - op->input_count]) {
      g_string_append_printf(all, "%s%s=%s", all->len ? "," : "", role->name,
                             (may_have_type(role, types, given[i]) ? given[i] : usual)->name);
    }
  }
  return g_string_free(all, !all->len);
}

bool parse_number(const char *text, double *number) {
  char *end = NULL;
  *number = g_ascii_strtod(text, &end);
  return end != text && !*end && isfinite(*number);
}

bool parse_f32(const char *text, double *number) {
  const bool parsed = parse_number(text, number) && fabs(*number) <= FLT_MAX;
  *number = parsed ? (float)*number : 0;
  return parsed;
}
