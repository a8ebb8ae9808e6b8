// The list of operations, and the limits that each must keep to.
#include "reference/operation.h"

enum { MOST_OPERATIONS = 256 };

static operation copies[MOST_OPERATIONS];
static const operation *known[MOST_OPERATIONS + 1];

static const char *operand_defect(const operation *op, const operand *role, bool is_output) {
  if (!role->name) {
    return "an operand has no name";
  }
  if (role->type_name && !type_named(role->type_name)) {
    return "an operand's type is unknown";
  }
  if (is_output && role->extent != EXTENT_FULL && role->extent != EXTENT_PER_LINE) {
    return "an output has the problem's shape, or one value per line";
  }
  const bool needs_axis = role->extent == EXTENT_PER_LINE || role->extent == EXTENT_ALONG_AXIS ||
                          role->is_constant_on_axis;
  return needs_axis && !op->along_axis ? "an operand needs an axis, and there is none" : NULL;
}

static const char *size_defect(const operation *op) {
  const size_t inputs = op->input_count + op->optional_count;
  if (!op->input_count || !op->output_count) {
    return "it needs an input and an output";
  }
  if (inputs > MAX_INPUTS || op->output_count > MAX_OUTPUTS ||
      inputs + op->output_count > MAX_OPERANDS) {
    return "it has more operands than a call can carry";
  }
  const size_t params = op->param_names ? g_strv_length((char **)op->param_names) : 0;
  return params + op->optional_count > MAX_PARAMS ? "it has more parameters than a call can carry"
                                                  : NULL;
}

const char *operation_defect(const operation *op) {
  if (known[MOST_OPERATIONS - 1]) {
    return "there are too many";
  }
  if (!op->takes || !op->patterns || !op->estimate) {
    return "it needs `takes`, `patterns` and `estimate`";
  }
  if (!op->new_memo != !op->free_memo) {
    return "`new_memo` and `free_memo` go together";
  }
  const char *defect = operation_named(op->name) ? "its name is taken" : size_defect(op);
  for (size_t i = 0; !defect && i < op->input_count + op->optional_count; i++) {
    defect = operand_defect(op, &op->inputs[i], false);
  }
  for (size_t i = 0; !defect && i < op->output_count; i++) {
    defect = operand_defect(op, &op->outputs[i], true);
  }
  return defect;
}

static void resolve_types(operand *roles, size_t count) {
  for (size_t i = 0; i < count; i++) {
    roles[i].type = roles[i].type_name ? type_named(roles[i].type_name) : NULL;
  }
}

void operation_register(const operation *op) {
  size_t at = 0;
  while (known[at]) {
    at++;
  }
  const char *defect = operation_defect(op);
  if (defect) {
    g_error("the operation %s is refused: %s", op->name, defect);
  }
  operation *copy = &copies[at];
  *copy = *op;
  resolve_types(copy->inputs, MAX_INPUTS);
  resolve_types(copy->outputs, MAX_OUTPUTS);
  for (; at > 0 && strcmp(known[at - 1]->name, op->name) > 0; at--) {
    known[at] = known[at - 1];
  }
  known[at] = copy;
}

const operation *const *all_operations(void) { return known; }

const operation *operation_named(const char *name) {
  const operation *const *op = known;
  while (*op && g_ascii_strcasecmp((*op)->name, name) != 0) {
    op++;
  }
  return *op;
}

const pattern *operation_pattern(const operation *op, const char *name) {
  return g_str_has_prefix(name, "timed_")
             ? pattern_named(operation_timing_patterns(op), name + strlen("timed_"))
             : pattern_named(op->patterns, name);
}
