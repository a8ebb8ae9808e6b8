#include "reference/dataset.h"

#include "reference/random.h"

enum { ELEMENTWISE_RUN = 512 };

static void memo_free(void *memo) {
  mpfr_clear(((line_memo *)memo)->total);
  g_free(memo);
}

static size_t longest_run(const dataset *data) {
  return data->op->along_axis ? data->length : ELEMENTWISE_RUN;
}

dataset *dataset_new(const operation *op, type_pair types, const shape *extents, size_t axis) {
  dataset *data = g_new0(dataset, 1);
  *data = (dataset){.op = op, .types = types, .extents = *extents, .decoded_start = SIZE_MAX};
  data->axis = op->along_axis ? axis : shape_last_axis(extents);
  data->length = extents->rank ? extents->extent[data->axis] : 1;
  data->lines = data->length ? shape_elements(extents) / data->length : 0;
  for (size_t i = 0; i < op->input_count; i++) {
    data->input[i] = g_malloc_n(dataset_count_of(data, &op->inputs[i]), types.input->bytes);
    data->decoded[i] = g_new(double, op->inputs[i].per_line ? 1 : longest_run(data));
  }
  data->memos = g_hash_table_new_full(NULL, NULL, NULL, memo_free);
  return data;
}

void dataset_free(dataset *data) {
  for (size_t i = 0; i < MAX_INPUTS; i++) {
    g_free(data->input[i]);
    g_free(data->decoded[i]);
  }
  for (size_t i = 0; i < MAX_OUTPUTS; i++) {
    g_free(data->estimate[i]);
  }
  g_hash_table_unref(data->memos);
  g_free(data);
}

shape dataset_shape_of(const dataset *data, const operand *which) {
  shape extents = data->extents;
  if (which->per_line && extents.rank) {
    extents.extent[data->axis] = MIN(data->length, 1);
  }
  return extents;
}

size_t dataset_count_of(const dataset *data, const operand *which) {
  return data->lines * (which->per_line ? 1 : data->length);
}

size_t dataset_bytes_moved(const dataset *data) {
  size_t bytes = 0;
  for (size_t i = 0; i < data->op->input_count; i++) {
    bytes += dataset_count_of(data, &data->op->inputs[i]) * data->types.input->bytes;
  }
  for (size_t i = 0; i < data->op->output_count; i++) {
    bytes += dataset_count_of(data, &data->op->outputs[i]) * data->types.output->bytes;
  }
  return bytes;
}

static void *input_at(const dataset *data, size_t input, size_t index) {
  return (char *)data->input[input] + index * data->types.input->bytes;
}

void dataset_generate(dataset *data, const pattern *source, uint64_t seed) {
  g_autofree double *values = g_new(double, data->lines ? data->length : 0);
  for (size_t i = 0; i < data->lines; i++) {
    pattern_fill(source, seed, i, data->lines, values, data->length);
    data->types.input->encode(values, input_at(data, 0, i * data->length), data->length);
  }
}

void dataset_derive(dataset *data, size_t given, uint64_t seed) {
  random_source random = {.seed = seed, .stream = UINT64_MAX};
  data->decoded_start = SIZE_MAX;
  for (size_t i = 0; i < data->lines && given < data->op->input_count; i++) {
    data->types.input->decode(input_at(data, 0, i * data->length), data->decoded[0], data->length);
    for (size_t input = given; input < data->op->input_count; input++) {
      const double liberty = seed ? random_uniform(&random) : 0;
      const double value = data->op->derive(data->decoded[0], data->length, input, liberty);
      data->types.input->encode(&value, input_at(data, input, i), 1);
    }
  }
}

line dataset_line(dataset *data, size_t start) {
  line in = {.length = MIN(longest_run(data), data->lines * data->length - start),
             .types = data->types};
  for (size_t i = 0; i < data->op->input_count; i++) {
    const bool per_line = data->op->inputs[i].per_line;
    if (start != data->decoded_start) {
      data->types.input->decode(input_at(data, i, per_line ? start / data->length : start),
                                data->decoded[i], per_line ? 1 : in.length);
    }
    in.input[i] = data->decoded[i];
  }
  data->decoded_start = start;
  return in;
}

void dataset_line_estimates(const dataset *data, size_t start, double *estimates[]) {
  for (size_t i = 0; i < data->op->output_count; i++) {
    estimates[i] =
        data->estimate[i] + (data->op->outputs[i].per_line ? start / data->length : start);
  }
}

void dataset_estimate(dataset *data) {
  data->decoded_start = SIZE_MAX;
  g_hash_table_remove_all(data->memos);
  for (size_t i = 0; i < data->op->output_count && !data->estimate[i]; i++) {
    data->estimate[i] = g_new(double, dataset_count_of(data, &data->op->outputs[i]));
  }
  for (size_t start = 0; start < data->lines * data->length;) {
    const line in = dataset_line(data, start);
    double *estimates[MAX_OUTPUTS];
    dataset_line_estimates(data, start, estimates);
    data->op->estimate(&in, estimates);
    start += in.length;
  }
}

void dataset_exact(dataset *data, size_t output, size_t index, mpfr_t result) {
  const bool per_line = data->op->outputs[output].per_line;
  const size_t within = per_line ? 0 : index % longest_run(data);
  const size_t start = per_line ? index * data->length : index - within;
  line_memo *memo = g_hash_table_lookup(data->memos, GSIZE_TO_POINTER(start));
  if (!memo) {
    memo = g_new0(line_memo, 1);
    mpfr_init2(memo->total, EXACT_BITS);
    g_hash_table_insert(data->memos, GSIZE_TO_POINTER(start), memo);
  }
  const line in = dataset_line(data, start);
  data->op->exact(result, &in, output, within, memo);
}
