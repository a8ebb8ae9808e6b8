#include "harness/problems/tensor_names.h"

operand_names input_names(const operation *op, const char *params, type_pair types) {
  operand_names inputs = {0};
  for (; inputs.count < op->input_count + op->optional_count; inputs.count++) {
    inputs.name[inputs.count] = op->inputs[inputs.count].name;
  }
  parameters parsed;
  g_autofree char *defect = operation_parse_params(op, params, types, &parsed);
  for (size_t i = 0; !defect && i < parsed.input_count; i++) {
    inputs.name[op->input_count + i] =
        parsed.inputs[i].is_earlier_output ? "earlier" : parsed.inputs[i].name;
    inputs.count = MAX(inputs.count, op->input_count + i + 1);
  }
  return inputs;
}

operand_names output_names(const operation *op) {
  G_STATIC_ASSERT((int)MAX_OUTPUTS <= (int)MAX_INPUTS);
  operand_names outputs = {0};
  for (; outputs.count < op->output_count; outputs.count++) {
    outputs.name[outputs.count] = op->outputs[outputs.count].name;
  }
  return outputs;
}

size_t operand_of_name(const operand_names *operands, const char *name, size_t *call_length) {
  const char *dot = strrchr(name, '.');
  size_t i = 0;
  while (i < operands->count && strcmp(dot ? dot + 1 : name, operands->name[i]) != 0) {
    i++;
  }
  *call_length = i == operands->count ? strlen(name) : (dot ? (size_t)(dot - name) : 0);
  return i;
}

static int by_call_and_operand(const void *first, const void *second, void *operands) {
  const char *a = (*(const tensor_file *const *)first)->member;
  const char *b = (*(const tensor_file *const *)second)->member;
  size_t a_length = 0;
  size_t b_length = 0;
  const int by_operand =
      (int)operand_of_name(operands, a, &a_length) - (int)operand_of_name(operands, b, &b_length);
  const int by_call = memcmp(a, b, MIN(a_length, b_length));
  if (by_call || a_length != b_length) {
    return by_call ? by_call : (a_length < b_length ? -1 : 1);
  }
  return by_operand;
}

static bool is_of_one_archive(const tensor_file *a, const tensor_file *b) {
  const size_t length = strlen(a->argument) - strlen(a->member);
  return strlen(b->argument) - strlen(b->member) == length &&
         memcmp(a->argument, b->argument, length) == 0;
}

void order_by_names(GPtrArray *files, const operand_names *operands) {
  bool all_say = operands->count > 1;
  for (guint i = 0; all_say && i < files->len; i++) {
    const tensor_file *file = files->pdata[i];
    all_say = file->member && is_of_one_archive(files->pdata[0], file) &&
              operand_of_name(operands, file->member, &(size_t){0}) < operands->count;
  }
  if (all_say) {
    g_ptr_array_sort_with_data(files, by_call_and_operand, (void *)operands);
  }
}
