#include "harness/problems/problem.h"

#include "reference/vectorised.h"

static void fill_from_values(const dataset_input *input, const GArray *values) {
  for (size_t start = 0; start < input->count; start += values->len) {
    input->type->encode((const double *)values->data,
                        (char *)input->elements + start * input->type->bytes,
                        MIN(values->len, input->count - start));
  }
}

VECTORISED static void count_up(const dataset_input *input, uint32_t first) {
  uint32_t *words = input->type->bytes == sizeof *words ? input->elements : NULL;
  uint16_t *halves = words ? NULL : input->elements;
  for (size_t i = 0, count = input->count; words && i < count; i++) {
    words[i] = first + (uint32_t)i;
  }
  for (size_t i = 0; halves && i < input->count; i++) {
    halves[i] = (uint16_t)(first + i);
  }
}

dataset *problem_empty_dataset(const problem *which) {
  parameters params;
  g_free(operation_parse_params(which->op, which->params, which->types, &params));
  return dataset_new(which->op, which->types, &params, &which->extents, which->axis,
                     which->broadcast);
}

dataset *problem_inputs(const problem *which) {
  dataset *data = problem_empty_dataset(which);
  size_t given = 0;
  for (; given < data->input_count; given++) {
    if (which->files[given]) {
      const dataset_input *input = &data->input[given];
      tensor_file_read_window(which->files[given], which->origin, &input->extents, data->axis,
                              input->type, input->elements);
    } else if (which->values[given]) {
      fill_from_values(&data->input[given], which->values[given]);
    } else if (which->is_sweep) {
      count_up(&data->input[given], (uint32_t)which->first_bits);
    } else {
      break;
    }
  }
  dataset_generate(data, given, which->source, which->source ? which->seed : 0);
  return data;
}

problem problem_copy(const problem *which) {
  for (size_t i = 0; i < MAX_INPUTS && which->values[i]; i++) {
    g_array_ref(which->values[i]);
  }
  return *which;
}

void problem_clear(problem *which) {
  for (size_t i = 0; i < MAX_INPUTS; i++) {
    g_clear_pointer(&which->values[i], g_array_unref);
  }
}

problem problem_spelt_out(const problem *which, const dataset *data, size_t line_index) {
  problem result = *which;
  memset(result.files, 0, sizeof result.files);
  memset(result.origin, 0, sizeof result.origin);
  result.is_sweep = false;
  result.source = NULL;
  for (size_t i = 0; i < data->input_count; i++) {
    const dataset_input *input = &data->input[i];
    const size_t count =
        line_index == SIZE_MAX ? input->count : shape_extent(&input->extents, data->axis);
    const size_t start = line_index == SIZE_MAX ? 0 : line_index * count % input->count;
    result.values[i] = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(double)), count);
    input->type->decode((const char *)input->elements + start * input->type->bytes,
                        (double *)result.values[i]->data, count);
  }
  return result;
}
