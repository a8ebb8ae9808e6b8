#include "harness/commands/commands.h"
#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/stage.h"
#include "harness/user_problems.h"

// Among our own backends: a native one, and of those the widest, which needs the most features.
static size_t preference(const kernel *k) {
  return k->skip
             ? 0
             : 1 + (site_is_emulated(k->place) ? 0 : 1 + strlen(k->row->features) + k->vector_bits);
}

static const kernel *choose(const options *given, const catalog *selected,
                            const tensor_file *file) {
  const kernel *best = NULL;
  for (guint i = 0; i < selected->kernels->len; i++) {
    const kernel *k = selected->kernels->pdata[i];
    if (!k->skip && !file_suits(given, file, k->types)) {
      continue;
    }
    const bool rivals = best && !best->skip && !k->skip;
    if (rivals && (best->op != k->op || best->place == k->place || given->backends)) {
      die("run takes one kernel, but both %s %s %s and %s %s %s are selected", best->backend,
          best->op->name, best->row->variant, k->backend, k->op->name, k->row->variant);
    }
    best = !best || preference(k) > preference(best) ? k : best;
  }
  if (!best || best->skip) {
    die("%s", best ? best->skip : "no kernel matches this selection");
  }
  return best;
}

static dataset *read_inputs(const options *given, const kernel *subject, const GPtrArray *files) {
  const operation *op = subject->op;
  if (files->len > op->input_count || count_of(given->outputs) > op->output_count) {
    die("%s takes at most %zu --input and %zu --output", op->name, op->input_count,
        op->output_count);
  }
  const shape *first = &((const tensor_file *)files->pdata[0])->elements.extents;
  dataset *data = dataset_new(op, subject->types, first, axis_of(given, first));
  for (guint i = 0; i < files->len; i++) {
    tensor_file *file = files->pdata[i];
    const shape expected = dataset_shape_of(data, &op->inputs[i]);
    if (!shape_equal(&file->elements.extents, &expected)) {
      die("%s has the shape %s, where %s needs %s", file->name, shape_text(&file->elements.extents),
          op->inputs[i].name, shape_text(&expected));
    }
    fill_from_file(data, i, file);
  }
  dataset_derive(data, files->len, 0);
  return data;
}

static void write_output(const stage *s, size_t output, const char *path) {
  const element_type *type = s->data->types.output;
  const shape extents = dataset_shape_of(s->data, &s->data->op->outputs[output]);
  const view dense = view_of(&extents, LAYOUT_DENSE);
  g_autoptr(GString) file = npy_header(type, &extents);
  const size_t start = file->len;
  g_string_set_size(file, start + dense.span * type->bytes);
  view_write(&dense, s->data->axis, type->bytes, file->str + start, s->outputs[output]);
  write_file(path, file->str, file->len);
}

static int run(const options *asked_for) {
  if (!asked_for->inputs || !asked_for->outputs) {
    die("run needs --input and --output; see ulpbench run --help");
  }
  options given = *asked_for;
  char *default_variant[] = {"default", NULL};
  given.variants = given.variants ? given.variants : default_variant;
  g_autoptr(user_problems) asked = user_problems_read(&given);
  g_autoptr(catalog) selected = catalog_open(&given, 0);
  check_file_types(&given, asked, selected);
  const kernel *subject = choose(&given, selected, asked->files->pdata[0]);
  g_autoptr(dataset) data = read_inputs(&given, subject, asked->files);

  g_autoptr(GError) error = NULL;
  g_auto(stage) s = {0};
  session *runner = site_borrow(subject->place, &error);
  if (runner && stage_set(&s, subject, runner, data, (placement){0}, given.timeout, &error) &&
      stage_call(&s, &error)) {
    for (guint i = 0; i < count_of(given.outputs); i++) {
      write_output(&s, i, given.outputs[i]);
    }
  }
  if (runner) {
    site_give_back(subject->place, runner);
  }
  tell("%s %s %s %s, %s on %s%s%s", subject->backend, subject->op->name, subject->row->types,
       subject->row->variant, site_is_emulated(subject->place) ? "emulated" : "native",
       subject->place->where->name, error ? ": " : "", error ? error->message : "");
  if (!error) {
    return STATUS_PASSED;
  }
  return is_fault(error) ? STATUS_FAILED : STATUS_MISUSE;
}

const command RUN_COMMAND = {
    .name = "run",
    .summary = "Run one kernel on your tensors. Without --backend, the widest native one is taken.",
    .examples =
        "  ulpbench run --op softmax --input logits.npy --output probabilities.npy\n"
        "  ulpbench run --backend neon --op log_softmax --axis 1 --input x.npy --output y.npy\n",
    .takes = TAKES_KERNELS | TAKES_PROBLEMS | TAKES_OUTPUT,
    .run = run,
};
