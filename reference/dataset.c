#include "reference/dataset.h"

#include <float.h>
#include <math.h>

#include "reference/arrays.h"

enum { ELEMENTWISE_RUN = 512 };

size_t dataset_longest_line(const dataset *data) {
  return data->op->along_axis ? data->length : ELEMENTWISE_RUN;
}

dataset *dataset_new(const operation *op, type_pair types, const parameters *params,
                     const shape *extents, size_t axis, const uint8_t *broadcast) {
  dataset *data = g_new0(dataset, 1);
  *data = (dataset){.op = op, .types = types, .extents = *extents, .decoded_start = SIZE_MAX};
  data->params = params ? *params : (parameters){0};
  data->axis = op->along_axis ? axis : shape_last_axis(extents);
  data->length = shape_extent(extents, data->axis);
  data->lines = data->length ? shape_elements(extents) / data->length : 0;
  const bool is_causal = op->is_causal && op->is_causal(&data->params) && extents->rank > 1;
  data->causal_rows = is_causal ? MAX(extents->extent[extents->rank - 2], 1) : 1;
  data->input_count = op->input_count + data->params.input_count;
  for (size_t i = 0; i < data->input_count; i++) {
    dataset_input *input = &data->input[i];
    input->role = i < op->input_count ? op->inputs[i] : data->params.inputs[i - op->input_count];
    input->type = input->role.type ? input->role.type : types.input;
    input->extents = operand_shape(&input->role, extents, data->axis, broadcast ? broadcast[i] : 0);
    input->count = shape_elements(&input->extents);
    input->elements = array_new(input->count, input->type->bytes);
    input->decoded = array_new(
        input->role.extent == EXTENT_PER_LINE ? 1 : dataset_longest_line(data), sizeof(double));
  }
  data->memos = g_hash_table_new_full(NULL, NULL, NULL, op->free_memo);
  return data;
}

void dataset_borrow_input(dataset *data, size_t input, const void *elements) {
  if (!data->input[input].is_borrowed) {
    array_free(data->input[input].elements);
  }
  data->input[input].elements = (void *)elements;
  data->input[input].is_borrowed = true;
  data->decoded_start = SIZE_MAX;
}

void dataset_free(dataset *data) {
  for (size_t i = 0; i < data->input_count; i++) {
    dataset_borrow_input(data, i, NULL);
    array_free(data->input[i].decoded);
  }
  for (size_t i = 0; i < MAX_OUTPUTS; i++) {
    array_free(data->estimate[i]);
    g_free(data->residual[i]);
  }
  g_hash_table_unref(data->memos);
  g_free(data);
}

shape dataset_output_shape(const dataset *data, size_t output) {
  return operand_shape(&data->op->outputs[output], &data->extents, data->axis, 0);
}

size_t dataset_output_count(const dataset *data, size_t output) {
  return data->lines * (data->op->outputs[output].extent == EXTENT_PER_LINE ? 1 : data->length);
}

size_t dataset_output_bytes(const dataset *data, size_t output) {
  return dataset_output_count(data, output) * dataset_output_type(data, output)->bytes;
}

size_t dataset_bytes_moved(const dataset *data) {
  size_t bytes = 0;
  for (size_t i = 0; i < data->input_count; i++) {
    bytes += data->input[i].count * data->input[i].type->bytes;
  }
  for (size_t i = 0; i < data->op->output_count; i++) {
    bytes += dataset_output_bytes(data, i);
  }
  return bytes;
}

static void *element_at(const dataset_input *input, size_t index) {
  return (char *)input->elements + index * input->type->bytes;
}

static void fill_from_pattern(dataset *data, size_t which, const pattern *source, uint64_t seed) {
  const dataset_input *input = &data->input[which];
  draw at = {
      .type = input->type, .input = which, .length = shape_extent(&input->extents, data->axis)};
  at.lines = input->count ? input->count / at.length : 0;
  AUTO_ARRAY double *values = array_new(at.lines ? at.length : 0, sizeof(double));
  for (; at.line < at.lines; at.line++) {
    pattern_fill(source, seed, at, values);
    if (data->op->condition) {
      data->op->condition(data->op->context, which, values, at.length);
    }
    input->type->encode(values, element_at(input, at.line * at.length), at.length);
  }
}

static void derive(dataset *data, size_t which, uint64_t seed) {
  random_source random = {.seed = seed, .stream = UINT64_MAX};
  const dataset_input *first = &data->input[0];
  for (size_t i = 0; i < data->lines; i++) {
    first->type->decode(element_at(first, i * data->length), first->decoded, data->length);
    const double value =
        data->op->derive(first->decoded, data->length, which, seed ? random_uniform(&random) : 0);
    data->input[which].type->encode(&value, element_at(&data->input[which], i), 1);
  }
}

void dataset_generate(dataset *data, size_t given, const pattern *source, uint64_t seed) {
  data->decoded_start = SIZE_MAX;
  for (size_t i = given; i < data->input_count; i++) {
    const pattern *own = data->input[i].role.patterns;
    if (operation_derives(data->op, &data->input[i].role)) {
      derive(data, i, seed);
    } else {
      const pattern *shared = source ? source : data->op->patterns;
      fill_from_pattern(
          data, i, own ? &own[shared->is_timed ? 0 : seed % pattern_count(own)] : shared, seed);
    }
  }
}

void dataset_spoil_dropped(dataset *data, uint64_t seed) {
  for (size_t i = 0; i < data->input_count && data->causal_rows > 1; i++) {
    const dataset_input *input = &data->input[i];
    const double junk[] = {NAN, INFINITY, NAN, input->type->highest};
    for (size_t row = 0; row < data->lines && input->count == data->lines * data->length; row++) {
      const size_t end = (row + 1) * data->length;
      for (size_t at = end - dataset_dropped(data, row); at < end; at++) {
        input->type->encode(&junk[(seed + row) % G_N_ELEMENTS(junk)], element_at(input, at), 1);
      }
    }
  }
}

size_t dataset_input_line_start(const dataset *data, const dataset_input *input, size_t index) {
  size_t start = 0;
  size_t stride = shape_extent(&input->extents, data->axis);
  for (size_t d = data->extents.rank; d-- > 0;) {
    if (d != data->axis) {
      start += index % data->extents.extent[d] % input->extents.extent[d] * stride;
      index /= data->extents.extent[d];
      stride *= input->extents.extent[d];
    }
  }
  return start;
}

static void decode_run(const dataset *data, const dataset_input *input, size_t start,
                       size_t count) {
  if (input->role.extent == EXTENT_PER_LINE) {
    input->type->decode(element_at(input, start / data->length), input->decoded, 1);
    return;
  }
  if (input->count == data->lines * data->length) {
    input->type->decode(element_at(input, start), input->decoded, count);
    return;
  }
  const bool repeats = shape_extent(&input->extents, data->axis) == 1;
  for (size_t done = 0; done < count;) {
    const size_t within = (start + done) % data->length;
    const size_t piece = MIN(count - done, data->length - within);
    const size_t first = dataset_input_line_start(data, input, (start + done) / data->length);
    input->type->decode(element_at(input, first + (repeats ? 0 : within)), input->decoded + done,
                        repeats ? 1 : piece);
    for (size_t i = 1; repeats && i < piece; i++) {
      input->decoded[done + i] = input->decoded[done];
    }
    done += piece;
  }
}

size_t dataset_dropped(const dataset *data, size_t line_index) {
  return MIN(data->causal_rows - 1 - (data->first_row + line_index) % data->causal_rows,
             data->length);
}

line dataset_line(dataset *data, size_t start) {
  line in = {.length = MIN(dataset_longest_line(data), data->lines * data->length - start),
             .dropped = data->causal_rows > 1 ? dataset_dropped(data, start / data->length) : 0,
             .types = data->types,
             .params = &data->params,
             .context = data->op->context};
  for (size_t i = 0; i < data->input_count; i++) {
    if (start != data->decoded_start) {
      decode_run(data, &data->input[i], start, in.length);
    }
    in.input[i] = data->input[i].decoded;
  }
  data->decoded_start = start;
  return in;
}

size_t dataset_line_start(const dataset *data, size_t output, size_t index) {
  return data->op->outputs[output].extent == EXTENT_PER_LINE
             ? index * data->length
             : index - index % dataset_longest_line(data);
}

void dataset_line_estimates(const dataset *data, size_t start, double *estimates[]) {
  for (size_t i = 0; i < data->op->output_count; i++) {
    const bool per_line = data->op->outputs[i].extent == EXTENT_PER_LINE;
    estimates[i] = data->estimate[i] + (per_line ? start / data->length : start);
  }
}

// Splits each value into a double and a residual in ULP. The double is rounded toward 0, so that it
// stays in the value's binade, but is 0 only if the value is.
static void split(const element_type *type, const long double *precise, size_t count,
                  double *estimates, float *residuals) {
  for (size_t i = 0; i < count; i++) {
    double high = (double)precise[i];
    if (isfinite(high) && fabsl(precise[i]) < fabs(high)) {
      high = double_of_bits(bits_of_double(high) - 1);
    }
    high = high == 0 && precise[i] != 0 ? copysign(DBL_TRUE_MIN, high) : high;
    estimates[i] = high;
    residuals[i] = isfinite(high) ? (float)((precise[i] - high) / type_spacing(type, high)) : 0;
  }
}

static void estimate_in_long_double(dataset *data, const line *in, double *const estimates[]) {
  const operation *op = data->op;
  g_autofree long double *room = g_new(long double, op->output_count * in->length);
  long double *precise[MAX_OUTPUTS] = {0};
  for (size_t i = 0; i < op->output_count; i++) {
    precise[i] = room + i * in->length;
  }
  op->estimate_long(in, precise);
  for (size_t i = 0; i < op->output_count; i++) {
    split(dataset_output_type(data, i), precise[i],
          op->outputs[i].extent == EXTENT_PER_LINE ? 1 : in->length, estimates[i],
          data->residual[i] + (estimates[i] - data->estimate[i]));
  }
}

static bool needs_long_double(const dataset *data) {
  bool needs = false;
  for (size_t i = 0; i < data->op->output_count && data->op->estimate_long; i++) {
    needs |= dataset_output_type(data, i)->digits > FLT_MANT_DIG;
  }
  return needs;
}

void dataset_estimate(dataset *data) {
  const bool is_long = needs_long_double(data);
  data->decoded_start = SIZE_MAX;
  g_hash_table_remove_all(data->memos);
  for (size_t i = 0; i < data->op->output_count && !data->estimate[i]; i++) {
    data->estimate[i] = array_new(dataset_output_count(data, i), sizeof(double));
    data->residual[i] = is_long ? g_new(float, dataset_output_count(data, i)) : NULL;
  }
  for (size_t start = 0; start < data->lines * data->length;) {
    const line in = dataset_line(data, start);
    double *estimates[MAX_OUTPUTS] = {0};
    dataset_line_estimates(data, start, estimates);
    if (is_long) {
      estimate_in_long_double(data, &in, estimates);
    } else {
      data->op->estimate(&in, estimates);
    }
    start += in.length;
  }
}

void dataset_exact(dataset *data, size_t output, size_t index, mpfr_t result) {
  if (!data->op->exact) {
    mpfr_set_d(result, data->estimate[output][index], MPFR_RNDN);
    return;
  }
  const size_t start = dataset_line_start(data, output, index);
  const line in = dataset_line(data, start);
  void *memo = g_hash_table_lookup(data->memos, GSIZE_TO_POINTER(start));
  if (!memo && data->op->new_memo) {
    memo = data->op->new_memo(&in);
    g_hash_table_insert(data->memos, GSIZE_TO_POINTER(start), memo);
  }
  data->op->exact(result, &in, output,
                  data->op->outputs[output].extent == EXTENT_PER_LINE ? 0 : index - start, memo);
}
