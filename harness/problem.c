#include "harness/problem.h"

#include <inttypes.h>
#include <math.h>

void fill_from_file(dataset *data, size_t input, const tensor_file *file) {
  enum { RUN = 1024 };
  const element_type *type = data->types.input;
  const size_t count = shape_elements(&file->elements.extents);
  g_autofree char *unconverted = file->type == type ? NULL : g_malloc_n(count, file->type->bytes);
  view_read(&file->elements, data->axis, file->type->bytes, g_bytes_get_data(file->data, NULL),
            unconverted ? unconverted : data->input[input]);
  for (size_t start = 0; unconverted && start < count; start += RUN) {
    double values[RUN];
    file->type->decode(unconverted + start * file->type->bytes, values, MIN(RUN, count - start));
    type->encode(values, (char *)data->input[input] + start * type->bytes, MIN(RUN, count - start));
  }
}

static void fill_from_values(dataset *data, const GArray *values) {
  const element_type *type = data->types.input;
  const size_t count = shape_elements(&data->extents);
  for (size_t start = 0; start < count; start += values->len) {
    type->encode((const double *)values->data, (char *)data->input[0] + start * type->bytes,
                 MIN(values->len, count - start));
  }
}

VECTORISED static void count_up(uint32_t *bits, uint32_t first, size_t count) {
  for (size_t i = 0; i < count; i++) {
    bits[i] = first++;
  }
}

dataset *problem_inputs(const problem *which) {
  dataset *data = dataset_new(which->op, which->types, &which->extents, which->axis);
  if (which->file) {
    fill_from_file(data, 0, which->file);
  } else if (which->values) {
    fill_from_values(data, which->values);
  } else if (which->source) {
    dataset_generate(data, which->source, which->seed);
  } else {
    count_up(data->input[0], (uint32_t)which->first_bits, shape_elements(&which->extents));
  }
  dataset_derive(data, 1, which->source ? which->seed : 0);
  return data;
}

char *exact_text(double value) {
  return isnan(value) ? g_strdup("nan") : g_strdup_printf("%a", value);
}

static void append_source(GString *text, const problem *which) {
  if (which->file) {
    g_string_append_printf(text, ",file=%s", which->file->name);
  } else if (which->values) {
    for (guint i = 0; i < which->values->len; i++) {
      g_autofree char *value = exact_text(g_array_index(which->values, double, i));
      g_string_append_printf(text, "%s%s", i ? ":" : ",values=", value);
    }
  } else if (which->source) {
    g_string_append_printf(text, ",pattern=%s,seed=%" PRIu64, which->source->name, which->seed);
  } else {
    g_string_append_printf(text, ",bits=0x%" PRIx64, which->first_bits);
  }
}

char *problem_text(const problem *which) {
  g_autofree char *extents = shape_text(&which->extents);
  const placement *where = &which->where;
  GString *text = g_string_new(NULL);
  g_string_append_printf(text, "shape=%s", extents);
  if (which->axis != shape_last_axis(&which->extents)) {
    g_string_append_printf(text, ",axis=%zu", which->axis);
  }
  if (where->input != LAYOUT_DENSE || where->output != LAYOUT_DENSE) {
    g_string_append_printf(text, ",layout=%s:%s", LAYOUT_NAMES[where->input],
                           LAYOUT_NAMES[where->output]);
  }
  g_string_append(text, where->in_place ? ",in_place" : "");
  g_string_append(text, where->at_start ? ",at_start" : "");
  if (where->gap) {
    g_string_append_printf(text, ",gap=%zu", where->gap);
  }
  append_source(text, which);
  return g_string_free(text, FALSE);
}
