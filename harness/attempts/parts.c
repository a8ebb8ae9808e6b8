#include "harness/attempts/parts.h"

#include <math.h>

#include "harness/attempts/pieces.h"

typedef struct {
  size_t output;
  uint64_t length; // the class's longest; 0 if the operation is elementwise
  const char *inputs;
  uint64_t lines, sample;
  output_errors errors;
  bool has_wrong_special_value;
} cell;

error_parts parts_new(void) {
  return (error_parts){.cells = g_array_new(FALSE, FALSE, sizeof(cell))};
}

void parts_clear(error_parts *parts) { g_clear_pointer(&parts->cells, g_array_unref); }

static uint64_t length_class(size_t length) {
  uint64_t longest = 4;
  while (longest < length) {
    longest *= longest < 4096 ? 4 : 16;
  }
  return longest;
}

// What only some kernels take goes apart, so that every kernel has the other parts in common. NULL
// for a search, whose inputs are the kernel's own.
static const char *kind_of_input(const struct problem *problem, const dataset *data) {
  if (problem->values[0]) {
    return NULL;
  }
  if (!problem->source) {
    return problem->is_sweep ? "every value" : "given";
  }
  if (data->params.count && !data->op->usual_params) {
    return "with parameters";
  }
  if (data->axis != shape_last_axis(&data->extents)) {
    return "other axes";
  }
  if (problem->assorted) {
    return "assorted";
  }
  return problem_broadcasts(problem) ? "broadcast" : problem->source->kind;
}

static int compare_cells(const void *first, const void *second) {
  const cell *a = first;
  const cell *b = second;
  if (a->output != b->output) {
    return a->output < b->output ? -1 : 1;
  }
  return a->length != b->length ? (a->length < b->length ? -1 : 1) : strcmp(a->inputs, b->inputs);
}

static cell *find_or_add(GArray *cells, const cell *wanted) {
  guint index = 0;
  if (!g_array_binary_search(cells, wanted, compare_cells, &index)) {
    g_array_sort(g_array_append_vals(cells, wanted, 1), compare_cells);
    g_array_binary_search(cells, wanted, compare_cells, &index);
  }
  return &g_array_index(cells, cell, index);
}

void parts_add(error_parts *parts, const struct problem *problem, const dataset *data,
               const judgement *verdict) {
  const bool along_axis = data->op->along_axis;
  const char *inputs = kind_of_input(problem, data);
  for (size_t i = 0; i < data->op->output_count; i++) {
    const output_errors *errors = &verdict->outputs[i];
    output_errors_merge(&parts->outputs[i], errors);
    if (!inputs) {
      continue;
    }
    cell *part =
        find_or_add(parts->cells, &(cell){.output = i,
                                          .length = along_axis ? length_class(data->length) : 0,
                                          .inputs = inputs});
    // The errors within a line go together, so lines are the independent observations.
    const bool by_line = along_axis && data->op->outputs[i].extent != EXTENT_PER_LINE;
    part->lines += errors->count / (by_line ? MAX(data->length, 1) : 1);
    part->sample += problem_hash(problem);
    output_errors_merge(&part->errors, errors);
    const finding *wrong = &verdict->violation;
    part->has_wrong_special_value |= wrong->found && (isinf(wrong->ulp) || wrong->forbidden);
  }
}

static struct part part_of(const char *output, const output_errors *errors) {
  return (struct part){.output = output,
                       .inputs = "",
                       .elements = errors->count,
                       .max_ulp = round(MIN(errors->largest, 1e30) * 1e4) / 1e4,
                       .mean_ulp =
                           round(MIN(errors->sum / (double)errors->count, 1e30) * 1e6) / 1e6};
}

void parts_report(error_parts *parts, const operation *op, struct result *result) {
  for (size_t i = 0; i < op->output_count && op->output_count > 1; i++) {
    const struct part whole = part_of(op->outputs[i].name, &parts->outputs[i]);
    g_array_append_vals(result->outputs, &whole, whole.elements > 0);
  }
  EACH_STRUCT(const cell, each, parts->cells) {
    struct part part = part_of(op->outputs[each->output].name, &each->errors);
    part.inputs = each->inputs;
    part.length = each->length;
    part.lines = each->lines;
    part.sample = each->sample;
    part.has_wrong_special_value = each->has_wrong_special_value;
    g_array_append_vals(result->parts, &part, part.elements > 0);
  }
}
