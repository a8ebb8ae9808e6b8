#include <stdio.h>
#include <unistd.h>

#include "harness/attempts/stage.h"
#include "harness/batches/batch_writer.h"
#include "harness/cases/case_text.h"
#include "harness/commands/batches.h"
#include "harness/commands/commands.h"
#include "harness/commands/selecting.h"
#include "harness/errors.h"
#include "harness/tensors/tensor_path.h"
#include "harness/tensors/tensor_writer.h"
#include "reports/formats/wrapping.h"

enum { MOST_PRINTED_ELEMENTS = 1000 };

typedef struct {
  const struct kernel *kernel;
  const struct assignment *assignment;
} choice;

// Among our own backends: a native one, and of those the widest, which needs the most features.
static size_t preference(const struct kernel *k) {
  return site_is_emulated(k->site) ? 0 : 1 + strlen(k->row->features) + k->vectors.bits;
}

static gboolean keeps_type(const void *assignment, const void *op) {
  const struct problem *base = &((const struct assignment *)assignment)->base;
  return base->op == op && base->types.input == base->types.output;
}

// Without --types, the output has the input's type where it can.
static choice choose(const struct options *options, const struct catalog *catalog,
                     const struct assignments *assignments) {
  choice best = {0};
  for (guint i = 0; i < assignments->all->len; i++) {
    const struct assignment *assignment = assignments->all->pdata[i];
    const operation *op = assignment->base.op;
    const bool passed_over =
        !options->types && !keeps_type(assignment, op) &&
        g_ptr_array_find_with_equal_func(assignments->all, op, keeps_type, NULL);
    for (guint k = 0; k < assignment->kernels->len && !passed_over; k++) {
      const struct kernel *next = assignment->kernels->pdata[k];
      const struct kernel *chosen = best.kernel;
      if (chosen && (chosen->op != op || !type_pair_equal(chosen->types, next->types) ||
                     chosen->site == next->site || options->backends)) {
        die("run takes one kernel, but both %s %s %s %s and %s %s %s %s are selected",
            chosen->backend, chosen->op->name, chosen->row->types, chosen->row->variant,
            next->backend, op->name, next->row->types, next->row->variant);
      }
      if (!chosen || preference(next) > preference(chosen)) {
        best = (choice){next, assignment};
      }
    }
  }
  if (!best.kernel) {
    die("%s", ((const struct kernel *)catalog->kernels->pdata[0])->skip);
  }
  return best;
}

static void print_output(const stage *s, size_t output) {
  const dataset *data = s->data;
  const shape extents = dataset_output_shape(data, output);
  const view dense = view_of(&extents, LAYOUT_DENSE);
  const element_type *type = dataset_output_type(data, output);
  g_autofree void *elements = g_malloc_n(dense.span, type->bytes);
  view_write(&dense, data->axis, type->bytes, elements, s->outputs[output]);
  const bool is_terminal = isatty(STDOUT_FILENO);
  g_autoptr(GString) row = g_string_new(NULL);
  for (size_t i = 0; i < dense.span; i++) {
    g_autofree char *text = value_text(type, type_value_at(type, elements, i));
    append_piece(row, is_terminal ? ", " : ",", text);
    if ((i + 1) % shape_extent(&extents, shape_last_axis(&extents))) {
      continue;
    }
    if (is_terminal) {
      print_wrapped(stdout, 0, 2, row->str);
    } else {
      puts(row->str);
    }
    g_string_truncate(row, 0);
  }
}

static tensor_writer *writer_for(const struct options *options, const struct problem *problem) {
  output_tensor tensors[MAX_OUTPUTS] = {0};
  for (size_t i = 0; i < problem->op->output_count; i++) {
    tensors[i] = (output_tensor){.name = problem->op->outputs[i].name,
                                 .type = operation_output_type(problem->op, problem->types, i)};
  }
  g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
  GError *error = NULL;
  tensor_writer *writer = tensor_writer_new(options->outputs, tensors, notes, &error);
  if (!writer) {
    die("%s", error->message);
  }
  tell_notes(notes);
  return writer;
}

static void deliver(const struct options *options, tensor_writer *writer, const stage *s) {
  for (size_t i = 0; !options->outputs && i < s->data->op->output_count; i++) {
    print_output(s, i);
  }
  for (size_t i = 0; i < count_of(options->outputs); i++) {
    const shape extents = dataset_output_shape(s->data, i);
    tensor_writer_set(writer, i, &extents, s->data->axis, s->outputs[i]);
  }
  GError *error = NULL;
  tensor_writer_finish(writer, &error);
  die_on(error);
}

// Saves memory: an input that was converted or reordered no longer needs its file.
static void free_copied_files(struct assignments *assignments, const struct problem *problem,
                              const dataset *data) {
  for (size_t i = 0; i < data->input_count && problem->files[i]; i++) {
    if (!data->input[i].is_borrowed) {
      g_ptr_array_remove(assignments->files, (void *)problem->files[i]);
    }
  }
}

// Says which kernel ran, and returns the exit status.
static int conclude_run(const struct kernel *kernel, const GError *error) {
  tell("%s %s %s %s, %s on %s%s%s", kernel->backend, kernel->op->name, kernel->row->types,
       kernel->row->variant, site_is_emulated(kernel->site) ? "emulated" : "native",
       kernel->site->target->name, error ? ": " : "", error ? error->message : "");
  return error ? (is_fault(error) ? STATUS_FAILED : STATUS_MISUSE) : STATUS_PASSED;
}

static int run_chosen(const struct options *options, struct assignments *assignments,
                      const struct kernel *kernel, const struct problem *problem) {
  g_autoptr(tensor_writer) writer = writer_for(options, problem);
  g_autoptr(dataset) data = problem_inputs(problem);
  free_copied_files(assignments, problem, data);
  g_autoptr(GError) error = NULL;
  g_auto(stage) s = {0};
  struct session *session = site_borrow(kernel->site, &error);
  if (session &&
      stage_set(&s, kernel, session, data, problem->placement, options->timeout, &error) &&
      stage_call(&s, &error)) {
    for (size_t i = 0; i < data->input_count; i++) { // frees them, before the outputs are copied
      dataset_borrow_input(data, i, NULL);
    }
    deliver(options, writer, &s);
  }
  if (session) {
    site_give_back(kernel->site, session);
  }
  return conclude_run(kernel, error);
}

static int run_one_call(const struct options *options, const struct catalog *catalog,
                        struct assignments *assignments) {
  assign_kernels(options, catalog, assignments);
  const choice chosen = choose(options, catalog, assignments);
  const struct problem *problem = &g_array_index(chosen.assignment->problems, struct problem, 0);
  if (count_of(options->outputs) > chosen.kernel->op->output_count) {
    die("%s takes at most %zu --output", chosen.kernel->op->name, chosen.kernel->op->output_count);
  }
  if (!options->outputs && shape_elements(&problem->extents) > MOST_PRINTED_ELEMENTS) {
    die("the result is too large to print; give --output");
  }
  return run_chosen(options, assignments, chosen.kernel, problem);
}

// Without --types, it is one that takes the type of the tensors.
static const struct kernel *kernel_for_batch(const struct options *given,
                                             const struct catalog *catalog,
                                             const GPtrArray *inputs) {
  struct options options = *given;
  options.inputs = NULL;
  options.axis = NO_AXIS;
  g_autoptr(owned_assignments) offers = read_inputs(&options, true);
  assign_kernels(&options, catalog, offers);
  for (guint i = offers->all->len; !options.types && i-- > 0;) {
    const struct assignment *offer = offers->all->pdata[i];
    if (offer->base.types.input != own_input_type(inputs)) {
      g_ptr_array_remove_index(offers->all, i);
      if (!offers->all->len) {
        die("%s holds %s, which no selected kernel takes here; --types converts it",
            given->inputs[0], own_input_type(inputs)->name);
      }
    }
  }
  return choose(&options, catalog, offers).kernel;
}

static gboolean run_calls(const struct kernel *kernel, const GArray *calls, int timeout,
                          tensor_archive *archive, tensor_format format, GError **error) {
  struct session *session = site_borrow(kernel->site, error);
  gboolean goes_on = session != NULL;
  for (guint i = 0; goes_on && i < calls->len; i++) {
    const batch_call *call = &g_array_index(calls, batch_call, i);
    g_autoptr(dataset) data = problem_inputs(&call->problem);
    g_auto(stage) s = {0};
    goes_on = stage_set(&s, kernel, session, data, call->problem.placement, timeout, error) &&
              stage_call(&s, error);
    if (goes_on) {
      batch_put_outputs(archive, format, call->name, data, s.outputs);
    } else {
      const bool is_for_broadcast =
          (*error)->code == ERROR_REFUSED && problem_broadcasts(&call->problem);
      g_prefix_error(error, "on %s%s: ", call->name,
                     is_for_broadcast ? " (which inputs --claim strided=off leaves out)" : "");
    }
  }
  if (session) {
    site_give_back(kernel->site, session);
  }
  return goes_on;
}

static int run_batch(const completed_options *all, const struct catalog *catalog,
                     const GPtrArray *inputs) {
  const char *path = batch_output_path(&all->options);
  const struct kernel *kernel = kernel_for_batch(&all->options, catalog, inputs);
  g_autoptr(GArray) calls = read_batch(all, inputs, kernel->op, kernel->types);
  g_autoptr(GError) error = NULL;
  g_autoptr(tensor_archive) archive = archive_at(path, true, &error);
  if (!archive) {
    die("cannot write %s: %s", path, error->message);
  }
  if (run_calls(kernel, calls, all->options.timeout, archive, format_of_name(path), &error)) {
    archive_write(archive, path, &error);
    die_on(error);
  }
  return conclude_run(kernel, error);
}

// NULL if they have several operations, or none can run.
static const struct kernel *first_of_one_operation(const struct catalog *catalog) {
  const struct kernel *first = NULL;
  EACH_POINTER(const struct kernel, k, catalog->kernels) {
    if (!k->skip && first && k->op != first->op) {
      return NULL;
    }
    first = first || k->skip ? first : k;
  }
  return first;
}

static int run(const struct options *given) {
  if (!given->inputs && !given->values) {
    die("run needs --input or --values; see ulpbench run --help");
  }
  g_autoptr(owned_assignments) assignments = read_inputs(given, true);
  g_auto(completed_options) all = {0};
  complete_options(&all, given, assignments->files);
  char *default_variant[] = {"default", NULL};
  all.options.variants = given->variants ? given->variants : default_variant;
  // The scalar backend has every default kernel, so an emulator would start only to be passed over.
  const bool is_native = !given->variants && !given->emulate && !given->launcher;
  g_autoptr(owned_catalog) catalog = select_kernels(&all.options, is_native ? ONLY_NATIVE : 0);
  const struct kernel *first = first_of_one_operation(catalog);
  return first && is_batch(&all, assignments->files, first->op, first->types)
             ? run_batch(&all, catalog, assignments->files)
             : run_one_call(&all.options, catalog, assignments);
}

const command RUN_COMMAND = {
    .name = "run",
    .summary = "Run one kernel on your tensors. Without --backend, the widest native one is taken.",
    .examples =
        "  ulpbench run --op softmax --input logits.npy --output probabilities.npy\n"
        "  ulpbench run --op log_softmax --values 1e8,1e8\n"
        "  ulpbench run --backend libmine.so:my_softmax --input x.npz --output y.npz\n"
        "  ulpbench run --backend neon --op log_softmax --axis 1 --input x.npy --output y.npy\n",
    .takes = TAKES_KERNELS | TAKES_PROBLEMS | TAKES_TARGET | TAKES_OUTPUT,
    .run = run,
};
