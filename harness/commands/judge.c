#include "harness/attempts/evidence.h"
#include "harness/attempts/ledger.h"
#include "harness/catalog/selection.h"
#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/errors.h"
#include "harness/io/interrupt.h"
#include "harness/problems/assignments.h"
#include "harness/problems/slabs.h"
#include "reports/results.h"

static type_pair types_for(const options *given, const tensor_file *input,
                           const tensor_file *output) {
  type_pair types = {input->argument ? input->type : type_named("f32"), output->type};
  if (given->types) {
    type_pair_parse(given->types[0], &types);
  }
  if (!operation_named(given->ops[0])->takes(types)) {
    die("%s does not take %s to %s; --types says what the kernel used", given->ops[0],
        types.input->name, types.output->name);
  }
  return types;
}

// Dies unless each output has its shape, and gives back the axis to those that have lost it.
static void fit_output_shapes(const problem *whole, const GPtrArray *outputs) {
  for (guint i = 0; i < outputs->len; i++) {
    tensor_file *file = outputs->pdata[i];
    shape expected = whole->extents;
    shape without_axis = {0}; // as a reduction leaves it without keepdims
    for (size_t d = 0; d < expected.rank && whole->op->outputs[i].extent == EXTENT_PER_LINE; d++) {
      expected.extent[d] = d == whole->axis ? 1 : expected.extent[d];
      without_axis.extent[without_axis.rank] = expected.extent[d];
      without_axis.rank += d != whole->axis;
    }
    if (whole->op->outputs[i].extent == EXTENT_PER_LINE &&
        shape_equal(&file->extents, &without_axis)) {
      file->extents = expected;
    }
    if (!shape_equal(&file->extents, &expected)) {
      die("%s has the shape %s, where %s needs %s", file->name, shape_text(&file->extents),
          whole->op->outputs[i].name, shape_text(&expected));
    }
  }
}

// An output may be stored in a wider type, but rounding it here would hide its error.
static void *read_output(const problem *slab, const dataset *data, const tensor_file *file,
                         size_t output) {
  const element_type *type = data->types.output;
  const shape extents = dataset_output_shape(data, output);
  const size_t count = shape_elements(&extents);
  void *elements = g_malloc_n(count + 1, type->bytes);
  tensor_file_read_window(file, slab->origin, &extents, data->axis, type, elements);
  if (file->type != type) {
    g_autofree double *stored = g_new(double, count + 1);
    tensor_file_read_window(file, slab->origin, &extents, data->axis, type_named("f64"), stored);
    for (size_t i = 0; i < count; i++) {
      if (stored[i] < type_value_at(type, elements, i) ||
          stored[i] > type_value_at(type, elements, i)) {
        die("%s holds %.17g, which is no %s", file->name, stored[i], type->name);
      }
    }
  }
  return elements;
}

static void judge_slab(ledger *book, const problem *slab, const GPtrArray *files, size_t order) {
  g_autoptr(dataset) data = problem_inputs(slab);
  g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < files->len; i++) {
    g_ptr_array_add(outputs, read_output(slab, data, files->pdata[i], i));
  }
  outcome result =
      appraise(&book->held_to, slab, data, (const void *const *)outputs->pdata, book->largest);
  ledger_record(book, slab, data, &result, order);
}

static int judge(const options *given) {
  if (count_of(given->ops) != 1 || !(given->inputs || given->values) || !given->outputs) {
    die("judge needs one --op, --input and --output; see ulpbench judge --help");
  }
  if (count_of(given->types) > 1) {
    die("judge takes one --types, which says what the kernel used");
  }
  selection_check(given);
  const operation *op = operation_named(given->ops[0]);
  g_autoptr(assignments) list = assignments_new(given, true);
  g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_file_free);
  tensor_files_read(given->outputs, outputs);
  if (outputs->len != op->output_count) {
    die("%s has %zu output%s, but %u given", op->name, op->output_count,
        op->output_count == 1 ? "" : "s", outputs->len);
  }
  assignments_offer(list, op, types_for(given, list->files->pdata[0], outputs->pdata[0]), NULL);
  assignments_check(list);
  const problem *whole = &g_array_index(((assignment *)list->all->pdata[0])->problems, problem, 0);
  fit_output_shapes(whole, outputs);

  json_t *document = output_begin(given);
  json_t *result = json_object();
  g_autofree char *types = type_pair_text(whole->types);
  g_autofree char *input = input_name(whole);
  put_text(result, "kind", "judge");
  put_text(result, "backend", ((const tensor_file *)outputs->pdata[0])->name);
  put_text(result, "op", op->name);
  put_text(result, "types", types);
  put_problem(result, input, whole, true);
  ledger *book = ledger_new(given, NULL, op, result);
  g_autoptr(GArray) slabs = slabs_of(whole);
  for (guint i = 0; i < slabs->len && !interrupted(); i++) {
    judge_slab(book, &g_array_index(slabs, problem, i), outputs, i);
  }
  book->unfinished = interrupted();
  json_array_append_new(document_results(document), ledger_close(book));
  ledger_free(book);
  return output_end(given, document);
}

const command JUDGE_COMMAND = {
    .name = "judge",
    .summary = "Audit outputs that were computed elsewhere: on a GPU, on a phone, in a framework.",
    .examples = "  ulpbench judge --op softmax --input logits.npy --output probabilities.npy\n"
                "  ulpbench judge --op softmax --input run.safetensors:x --output "
                "run.safetensors:y --max-ulp 1\n",
    .takes = TAKES_OPERATION | TAKES_PROBLEMS | TAKES_OUTPUT | TAKES_BOUND | TAKES_RESULTS,
    .run = judge,
};
