#include "harness/batches/batch_writer.h"

#include "harness/batches/batch.h"
#include "harness/tensors/tensor_writer.h"
#include "reports/lists.h"

static void put_tensor(tensor_archive *archive, tensor_format format, const char *name,
                       const element_type *type, const shape *extents, size_t axis,
                       const void *lines) {
  g_autoptr(GBytes) copy = g_bytes_new(lines, shape_elements(extents) * type->bytes);
  g_autoptr(GBytes) elements = stored_elements(format, type, extents, axis, copy);
  archive_set(archive, name, stored_type(format, type), extents, elements);
}

static void put_inputs(tensor_archive *archive, tensor_format format, const char *call,
                       const struct problem *problem) {
  const operand_names inputs = input_names(problem->op, problem->params, problem->types);
  g_autoptr(dataset) data = problem_inputs(problem);
  for (size_t i = 0; i < data->input_count; i++) {
    const dataset_input *input = &data->input[i];
    g_autofree char *name = batch_tensor_name(call, inputs.name[i], data->input_count);
    // Frameworks take a norm's weights as a vector.
    const bool is_vector =
        input->role.extent == EXTENT_ALONG_AXIS && data->axis == shape_last_axis(&data->extents);
    put_tensor(archive, format, name, input->type,
               is_vector ? &(shape){1, {input->count}} : &input->extents,
               is_vector ? 0 : data->axis, input->elements);
  }
}

static const char *name_of_values(const struct problem *problem) {
  if (problem->is_sweep) {
    return "every_value";
  }
  return problem->assorted ? "assorted" : problem->source->name;
}

void batch_put_inputs(tensor_archive *archive, tensor_format format, const GArray *problems) {
  EACH_STRUCT(const struct problem, problem, problems) {
    g_autofree char *call = g_strdup_printf("%04u_%s", problem_index, name_of_values(problem));
    put_inputs(archive, format, call, problem);
  }
}

void batch_put_outputs(tensor_archive *archive, tensor_format format, const char *call,
                       const dataset *data, const void *const outputs[]) {
  const operation *op = data->op;
  for (size_t i = 0; i < op->output_count; i++) {
    g_autofree char *name = batch_tensor_name(call, op->outputs[i].name, op->output_count);
    const shape extents = dataset_output_shape(data, i);
    put_tensor(archive, format, name, dataset_output_type(data, i), &extents, data->axis,
               outputs[i]);
  }
}
