#include "reference/judge_inputs.h"

#include <math.h>

bool in_domain(const ulpb_claim *claim, const double *x, size_t count) {
  for (size_t i = 0; i < count && (claim->flags & ULPB_BOUNDED_DOMAIN); i++) {
    if (!(x[i] >= claim->input_min && x[i] <= claim->input_max)) {
      return false;
    }
  }
  return true;
}

static bool is_subnormal(const element_type *type, double value) {
  return value != 0 && fabs(value) < type_least_normal(type);
}

typedef struct {
  const double *values;
  size_t count;
} values;

static values bearing_on(const dataset *data, const line *in, size_t input, size_t index) {
  if (!data->op->along_axis) {
    return (values){.values = in->input[input] + index, .count = 1};
  }
  const bool per_line = data->input[input].role.extent == EXTENT_PER_LINE;
  return (values){.values = in->input[input], .count = per_line ? 1 : in->length - in->dropped};
}

input_summary summarise_inputs(const dataset *data, const line *in, size_t index) {
  input_summary summary = {.lowest = INFINITY, .highest = -INFINITY};
  for (size_t input = 0; input < data->input_count; input++) {
    const values x = bearing_on(data, in, input, index);
    for (size_t i = 0; i < x.count; i++) {
      summary.has_nan |= isnan(x.values[i]);
      summary.has_subnormal |= is_subnormal(data->input[input].type, x.values[i]);
      summary.lowest = input ? summary.lowest : fmin(summary.lowest, x.values[i]);
      summary.highest = input ? summary.highest : fmax(summary.highest, x.values[i]);
    }
  }
  return summary;
}

// What a causal operation drops is an input all the same: a kernel may multiply it by 0.
bool claim_covers(const ulpb_claim *claim, const dataset *data, const line *in, size_t index) {
  line whole = *in;
  whole.dropped = 0;
  for (size_t input = 0; input < data->input_count && (claim->flags & ULPB_NO_NAN); input++) {
    const values x = bearing_on(data, &whole, input, index);
    for (size_t i = 0; i < x.count; i++) {
      if (isnan(x.values[i])) {
        return false;
      }
    }
  }
  const values first = bearing_on(data, &whole, 0, index);
  return in_domain(claim, first.values, first.count);
}

unsigned inputs_with_subnormals(const dataset *data) {
  unsigned found = 0;
  for (size_t which = 0; which < data->input_count; which++) {
    const dataset_input *input = &data->input[which];
    for (size_t i = 0; i < input->count && !(found >> which); i++) {
      found |= is_subnormal(input->type, type_value_at(input->type, input->elements, i)) << which;
    }
  }
  return found;
}

dataset *copy_of_inputs(const dataset *data) {
  uint8_t broadcast[MAX_INPUTS] = {0};
  for (size_t i = 0; i < data->input_count; i++) {
    for (size_t d = 0; d < data->extents.rank; d++) {
      broadcast[i] |= (data->input[i].extents.extent[d] != data->extents.extent[d]) << d;
    }
  }
  dataset *copy =
      dataset_new(data->op, data->types, &data->params, &data->extents, data->axis, broadcast);
  copy->causal_rows = data->causal_rows;
  copy->first_row = data->first_row;
  for (size_t i = 0; i < data->input_count && data->input[i].count; i++) {
    memcpy(copy->input[i].elements, data->input[i].elements,
           data->input[i].count * data->input[i].type->bytes);
  }
  return copy;
}

static void flush(const dataset_input *input, bool keeps_signs) {
  for (size_t i = 0; i < input->count; i++) {
    const double value = type_value_at(input->type, input->elements, i);
    if (is_subnormal(input->type, value)) {
      input->type->encode(&(double){keeps_signs ? copysign(0, value) : 0},
                          (char *)input->elements + i * input->type->bytes, 1);
    }
  }
}

dataset *with_flushed_inputs(const dataset *data, unsigned inputs, bool keeps_signs) {
  dataset *copy = copy_of_inputs(data);
  for (size_t i = 0; i < data->input_count; i++) {
    if (inputs >> i & 1) {
      flush(&copy->input[i], keeps_signs);
    }
  }
  dataset_estimate(copy);
  return copy;
}
