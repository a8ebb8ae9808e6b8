#include "harness/catalog/call_terms.h"

#include "harness/sources/call_text.h"
#include "reports/lists.h"

static bool parses(const operation *op, const char *text, type_pair types, parameters *result) {
  g_autofree char *defect = operation_parse_params(op, text, types, result);
  return !defect;
}

// Whoever makes the problems reports parameters that are wrong.
static parameters usual_parameters(const operation *op, type_pair types, GStrv params) {
  g_autofree char *given = params ? g_strjoinv(",", params) : NULL;
  parameters usual;
  if (!parses(op, given, types, &usual)) {
    parses(op, op->usual_params, types, &usual);
  }
  return usual;
}

static uint32_t values_passed_by(const char *statements, const operation *op, size_t count) {
  const char *const *names = operation_value_names(op);
  uint32_t passed = 0;
  for (size_t i = 0; names && names[i]; i++) {
    if (call_uses(statements, names[i])) { // one that is derived stands for all
      passed |= count && i >= count ? UINT32_MAX : 1u << i;
    }
  }
  return passed;
}

static void settle_optional_inputs(call_terms *terms, const operation *op, type_pair types,
                                   const char *statements) {
  for (size_t i = op->input_count; i < op->input_count + op->optional_count; i++) {
    const operand *role = &op->inputs[i];
    const size_t place = i - op->input_count;
    const bool is_given = place < terms->usual.input_count;
    g_autofree char *presence = call_presence_name(role);
    const bool is_passed = statements ? call_uses(statements, role->name) : is_given;
    terms->passed_inputs |= (unsigned)is_passed << i;
    terms->needed_inputs |=
        (unsigned)(is_passed && !(statements && call_uses(statements, presence))) << i;
    terms->input_types[i] =
        is_given ? terms->usual.inputs[place].type : (role->type ? role->type : types.input);
  }
}

call_terms call_terms_of(const operation *op, type_pair types, GStrv params,
                         const char *statements) {
  call_terms terms = {.usual = usual_parameters(op, types, params),
                      .is_by_row = statements && !call_takes_all_rows(statements)};
  for (size_t i = 0; i < op->input_count; i++) {
    terms.input_types[i] = op->inputs[i].type ? op->inputs[i].type : types.input;
  }
  settle_optional_inputs(&terms, op, types, statements);
  terms.passed_values = statements ? values_passed_by(statements, op, terms.usual.count) : 0;
  // An operation that has no parameters unless one is given starts with a scale.
  if (terms.passed_values && !terms.usual.count) {
    g_autofree char *neutral = g_strconcat(op->param_names[0], "=1", NULL);
    parses(op, neutral, types, &terms.usual);
  }
  return terms;
}

static const char *refuse_input(const call_terms *terms, const operation *op,
                                const parameters *params, size_t input) {
  const char *name = op->inputs[input].name;
  if (input - op->input_count >= params->input_count) {
    return terms->needed_inputs >> input & 1
               ? intern_format("needs a %s; a --call that tests has_%s can do without", name, name)
               : NULL;
  }
  if (!(terms->passed_inputs >> input & 1)) {
    return intern_format("is not passed a %s", name);
  }
  return params->inputs[input - op->input_count].type == terms->input_types[input]
             ? NULL
             : intern_format("takes a %s of %s; --param %s=TYPE chooses another", name,
                             terms->input_types[input]->name, name);
}

const char *call_terms_refuse_params(const call_terms *terms, const operation *op,
                                     const parameters *params) {
  if ((params->count && params->count != terms->usual.count) ||
      params->input_count > op->optional_count) {
    return "takes no parameters but numbers that its call passes";
  }
  for (size_t i = 0; i < params->count; i++) {
    if (!(terms->passed_values >> i & 1) && params->value[i] != terms->usual.value[i]) {
      return intern_format("is not passed %s, which is taken to be %g",
                           operation_value_names(op)[i], terms->usual.value[i]);
    }
  }
  const char *refusal = NULL;
  for (size_t i = 0; i < op->optional_count && !refusal; i++) {
    refusal = refuse_input(terms, op, params, op->input_count + i);
  }
  return refusal;
}

const char *call_terms_refuse(const call_terms *terms, const dataset *data) {
  const size_t last = shape_last_axis(&data->extents);
  for (size_t i = 0; i < data->input_count; i++) {
    const dataset_input *input = &data->input[i];
    const shape whole = operand_shape(&input->role, &data->extents, data->axis, 0);
    const size_t length = input->extents.rank ? input->extents.extent[last] : 1;
    if (terms->uniform_inputs >> i & 1) {
      if (length != 1) {
        return intern_format("takes one %s for a whole row, so its last extent must be 1",
                             input->role.name);
      }
    } else if (terms->is_by_row ? whole.rank && length != whole.extent[last]
                                : !shape_equal(&input->extents, &whole)) {
      return terms->is_by_row ? "takes only rows of one length" : "takes only inputs of one shape";
    }
  }
  return call_terms_refuse_params(terms, data->op, &data->params);
}

static bool passes_value(const call_terms *terms, const operation *op, const char *assignment) {
  const char *const *names = operation_value_names(op);
  for (size_t i = 0; names && names[i]; i++) {
    if (g_str_has_prefix(assignment, names[i]) && assignment[strlen(names[i])] == '=') {
      return (terms->passed_values >> i & 1) ||
             g_ascii_strtod(strchr(assignment, '=') + 1, NULL) == terms->usual.value[i];
    }
  }
  return false;
}

const char *call_terms_usual_params(const call_terms *terms, const operation *op) {
  g_auto(GStrv) assignments = g_strsplit(op->usual_params ? op->usual_params : "", ",", -1);
  g_autoptr(GString) text = g_string_new(NULL);
  for (GStrv each = assignments; *each; each++) {
    if (passes_value(terms, op, *each)) {
      g_string_append_printf(text, ",%s", *each);
    }
  }
  for (size_t i = op->input_count; terms->passed_inputs >> i & 1; i++) {
    g_string_append_printf(text, ",%s=%s", op->inputs[i].name, terms->input_types[i]->name);
  }
  return text->len ? intern(text->str + 1) : NULL;
}

static bool any_takes(const GPtrArray *all_terms, const operation *op, type_pair types,
                      const char *text) {
  parameters params;
  bool is_taken = false;
  EACH_POINTER(const call_terms, terms, all_terms) {
    is_taken = is_taken ||
               (parses(op, text, types, &params) && !call_terms_refuse_params(terms, op, &params));
  }
  return is_taken;
}

GPtrArray *call_terms_sample_params(const GPtrArray *all_terms, const operation *op,
                                    type_pair types, uint64_t seed) {
  enum { DRAWS = 1024 };
  const call_terms *first = all_terms->pdata[0];
  if (!op->sample_params || !(op->usual_params || first->passed_values)) {
    return NULL;
  }
  g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(choices, g_strdup(call_terms_usual_params(first, op)));
  random_source random = {.seed = seed};
  for (size_t i = 0; i < DRAWS; i++) {
    g_autofree char *text = op->sample_params(&random, types);
    if (any_takes(all_terms, op, types, text)) {
      g_ptr_array_add(choices, g_steal_pointer(&text));
    }
  }
  return choices->len > DRAWS ? NULL : g_steal_pointer(&choices);
}
