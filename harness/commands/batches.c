#include "harness/commands/batches.h"

#include "harness/commands/settings.h"
#include "harness/errors.h"
#include "harness/tensors/tensor_path.h"
#include "reports/lists.h"

static bool is_one_archive(const struct options *options, const GPtrArray *inputs) {
  return count_of(options->inputs) == 1 && ((const tensor_file *)inputs->pdata[0])->member;
}

const char *archive_name(const tensor_file *member) {
  return intern_format("%.*s", (int)(strlen(member->name) - strlen(member->member) - 1),
                       member->name);
}

static const operation *check_operation(const struct options *given, const manifest *made) {
  for (GStrv name = given->ops; name && *name; name++) {
    if (g_ascii_strcasecmp(*name, made->op) != 0) {
      die("%s was made for %s, not for %s", given->inputs[0], made->op, *name);
    }
  }
  const operation *op = operation_named(made->op);
  if (!op) {
    die("%s was made for %s, which is not built in; give its --reference", given->inputs[0],
        made->op);
  }
  return op;
}

// The inputs suit any type of output.
static void check_types(const struct options *given, const manifest *made) {
  for (GStrv text = given->types; text && *text; text++) {
    type_pair types;
    if (type_pair_parse(*text, &types) && types.input != made->types.input) {
      die("%s was made for inputs in %s, not in %s", given->inputs[0], made->types.input->name,
          types.input->name);
    }
  }
}

// By value, however they are spelt. The optional inputs show in the tensors, so they need not be
// repeated.
static void check_params(const struct options *given, const operation *op, const manifest *made) {
  parameters own;
  g_autofree char *own_defect = operation_parse_params(op, made->params, made->types, &own);
  if (own_defect || !op->takes(made->types)) {
    die("%s: its record of what the batch was made for is damaged; make it again",
        given->inputs[0]);
  }
  if (!given->params) {
    return;
  }
  parameters asked;
  g_autofree char *text = g_strjoinv(",", given->params);
  g_autofree char *defect = operation_parse_params(op, text, made->types, &asked);
  if (defect) {
    die("%s", defect);
  }
  bool agree = asked.count == own.count && asked.input_count <= own.input_count;
  for (size_t i = 0; agree && i < own.count; i++) {
    agree = asked.value[i] == own.value[i];
  }
  for (size_t i = 0; agree && i < asked.input_count; i++) {
    agree = asked.inputs[i].type == own.inputs[i].type;
  }
  if (!agree) {
    die("%s was made for %s, not for %s; give --param to ulpbench inputs", given->inputs[0],
        made->params ? made->params : "no parameters", text);
  }
}

void complete_options(completed_options *all, const struct options *given,
                      const GPtrArray *inputs) {
  *all = (completed_options){.options = *given};
  GError *error = NULL;
  if (is_one_archive(given, inputs) &&
      !manifest_parse(((const tensor_file *)inputs->pdata[0])->metadata, &all->made, &error)) {
    die("%s: %s", given->inputs[0], error->message);
  }
  if (!all->made.op) {
    return;
  }
  const operation *op = check_operation(given, &all->made);
  check_types(given, &all->made);
  check_params(given, op, &all->made);
  all->ops[0] = (char *)op->name;
  all->types[0] = type_pair_text(all->made.types);
  all->params = all->made.params ? g_strsplit(all->made.params, ",", -1) : NULL;
  all->options.ops = all->ops;
  all->options.types = given->types ? given->types : all->types;
  all->options.params = all->params;
  all->options.seed = all->made.seed;
}

void completed_options_clear(completed_options *all) {
  g_free(all->types[0]);
  g_strfreev(all->params);
}

static const char *params_of(const struct options *options) {
  g_autofree char *text = options->params ? g_strjoinv(",", options->params) : NULL;
  return g_intern_string(text);
}

bool is_batch(const completed_options *all, const GPtrArray *inputs, const operation *op,
              type_pair types) {
  const operand_names names = input_names(op, params_of(&all->options), types);
  return all->made.op ||
         (is_one_archive(&all->options, inputs) && holds_several_calls(inputs, &names));
}

const element_type *own_input_type(const GPtrArray *inputs) {
  guint first = 0;
  while (is_integer_among_floats(inputs->pdata[first])) {
    first++;
  }
  return tensor_file_own_type(inputs->pdata[first]);
}

static void check_against_manifest(const completed_options *all, const GArray *calls) {
  const struct options *options = &all->options;
  if (calls->len != all->made.calls) {
    die("%s was made with %s, but now holds %u", options->inputs[0],
        count_text(all->made.calls, "call"), calls->len);
  }
  EACH_STRUCT(const batch_call, call, calls) {
    const struct problem *problem = &call->problem;
    const int own = (int)problem->axis;
    if (problem->op->along_axis && options->axis != NO_AXIS && options->axis != own &&
        options->axis != own - (int)MAX(problem->extents.rank, 1)) {
      die("%s was made for axis %d, not for axis %d; give --axis to ulpbench inputs",
          options->inputs[0], all->made.axis, options->axis);
    }
  }
}

static void tell_rounding(const GArray *calls, type_pair types) {
  EACH_STRUCT(const batch_call, call, calls) {
    const tensor_file *first = call->problem.files[0];
    if (first->type != types.input) {
      tell("%s holds %s, which is rounded to %s", archive_name(first), first->type->name,
           types.input->name);
      return;
    }
  }
}

GArray *read_batch(const completed_options *all, const GPtrArray *inputs, const operation *op,
                   type_pair types) {
  const struct options *options = &all->options;
  const int asked_axis = options->axis == NO_AXIS ? -1 : options->axis;
  const batch_settings settings = {.base = {.op = op,
                                            .types = types,
                                            .params = params_of(options),
                                            .placement = problem_settings_of(options).placement},
                                   .axis = all->made.op ? all->made.axis : asked_axis,
                                   .converts = options->types};
  g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
  GError *error = NULL;
  GArray *calls = batch_read(inputs, &settings, notes, &error);
  if (!calls) {
    die("%s", error->message);
  }
  tell_notes(notes);
  if (all->made.op) {
    check_against_manifest(all, calls);
  } else {
    tell_rounding(calls, types);
  }
  return calls;
}

const char *batch_output_path(const struct options *options) {
  g_auto(tensor_path) path = tensor_path_to_write(options->outputs ? options->outputs[0] : "");
  if (count_of(options->outputs) != 1 || path.tensor || !names_archive(path.file)) {
    die("a batch needs one --output, whose name ends in .npz or .safetensors");
  }
  return options->outputs[0];
}
