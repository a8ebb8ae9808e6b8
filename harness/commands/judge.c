#include "harness/attempts/description.h"
#include "harness/attempts/ledger.h"
#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/commands/selecting.h"
#include "harness/commands/settings.h"
#include "harness/errors.h"
#include "harness/io/interrupt.h"
#include "harness/problems/slabs.h"
#include "harness/tensors/tensor_reader.h"
#include "harness/verify/remedy.h"
#include "reports/document.h"

enum { MASK_TRUE = 255 };

// A comparison gives a mask of 0 and MASK_TRUE, whatever its inputs' type.
static bool gives_mask(const operation *op) {
  const element_type *f32 = type_named("f32");
  return !op->along_axis && op->takes((type_pair){f32, type_named("u8")}) &&
         !op->takes((type_pair){f32, f32});
}

// Frameworks give a comparison as bool, or as 0 and 1, so 1 becomes MASK_TRUE. If the file has a
// MASK_TRUE already, a 1 is an error and stays.
static void make_mask(tensor_file *file) {
  size_t count = 0;
  tensor_file_convert(file, type_named("u8"));
  guint8 *mask = g_bytes_unref_to_data(file->data, &count);
  const bool is_mask_already = count && memchr(mask, MASK_TRUE, count);
  for (size_t i = 0; !is_mask_already && i < count; i++) {
    mask[i] = mask[i] == 1 ? MASK_TRUE : mask[i];
  }
  file->data = g_bytes_new_take(mask, count);
}

static GPtrArray *read_outputs(const struct options *options, const operation *op) {
  GPtrArray *outputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_file_free);
  g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
  GError *error = NULL;
  if (!tensors_read(options->outputs,
                    (read_settings){.any_integers = gives_mask(op), .notes = notes}, outputs,
                    &error)) {
    die("%s", error->message);
  }
  if (outputs->len != op->output_count) {
    die("%s has %zu output%s, but %u given", op->name, op->output_count,
        op->output_count == 1 ? "" : "s", outputs->len);
  }
  tell_notes(notes);
  return outputs;
}

// Typed-out values are f32, or of the output's type if the operation does not take that.
static const element_type *input_type(const operation *op, const GPtrArray *inputs,
                                      const element_type *output) {
  guint first = 0;
  while (is_integer_among_floats(inputs->pdata[first])) {
    first++;
  }
  const element_type *own = tensor_file_own_type(inputs->pdata[first]);
  const element_type *f32 = type_named("f32");
  return own ? own : (op->takes((type_pair){f32, output}) ? f32 : output);
}

static type_pair types_for(const struct options *options, const operation *op,
                           const GPtrArray *inputs, const tensor_file *output) {
  type_pair types = {.output = gives_mask(op) ? type_named("u8") : output->type};
  types.input = input_type(op, inputs, types.output);
  if (options->types) {
    type_pair_parse(options->types[0], &types);
  }
  if (!op->takes(types)) {
    die("%s does not take %s to %s; --types says what the kernel used", op->name, types.input->name,
        types.output->name);
  }
  return types;
}

// An output may be stored in a wider type, if each value is exact in its own. Rounding it here
// would hide its error.
static void fit_output_types(const struct problem *whole, const GPtrArray *outputs) {
  for (guint i = 0; i < outputs->len; i++) {
    GError *error = NULL;
    if (!tensor_file_fits(outputs->pdata[i], operation_output_type(whole->op, whole->types, i),
                          &error)) {
      die("%s", error->message);
    }
    if (gives_mask(whole->op)) {
      make_mask(outputs->pdata[i]);
    }
  }
}

// Dies unless each output has the right shape. A reduction may have been saved without keepdims.
static void fit_output_shapes(const struct problem *whole, const GPtrArray *outputs) {
  for (guint i = 0; i < outputs->len; i++) {
    tensor_file *file = outputs->pdata[i];
    shape expected = whole->extents;
    shape without_axis = {0};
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

static void *read_output(const struct problem *slab, const dataset *data, const tensor_file *file,
                         size_t output) {
  const element_type *type = dataset_output_type(data, output);
  const shape extents = dataset_output_shape(data, output);
  void *elements = g_malloc_n(shape_elements(&extents) + 1, type->bytes);
  tensor_file_read_window(file, slab->origin, &extents, data->axis, type, elements);
  return elements;
}

static void judge_slab(struct ledger *ledger, const struct problem *slab, const GPtrArray *files,
                       size_t order) {
  g_autoptr(dataset) data = problem_inputs(slab);
  g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < files->len; i++) {
    g_ptr_array_add(outputs, read_output(slab, data, files->pdata[i], i));
  }
  outcome judged =
      appraise(&ledger->standard, slab, data, (const void *const *)outputs->pdata, ledger->largest);
  ledger_record(ledger, slab, data, &judged, order);
}

// The files of one call.
typedef struct {
  trial_settings settings;
  const struct problem *whole;
  const GPtrArray *outputs;
} saved_call;

static struct ledger *judge_call(const saved_call *call, const ulpb_claim *claim) {
  struct ledger *ledger =
      ledger_open(call->settings, NULL, call->whole->op, result_new(KIND_JUDGE));
  ledger->standard = standard_for(call->settings, claim);
  g_autoptr(GArray) slabs = slabs_of(call->whole);
  for (guint i = 0; i < slabs->len && !interrupted(); i++) {
    judge_slab(ledger, &g_array_index(slabs, struct problem, i), call->outputs, i);
  }
  ledger->unfinished = interrupted();
  return ledger;
}

static retrial judge_again(const ulpb_claim *claim, void *call) {
  struct ledger *ledger = judge_call(call, claim);
  g_autoptr(owned_result) result = ledger_finish(ledger);
  retrial all = {.passed = result->verdict == VERDICT_PASS, .elements = result->elements};
  if (ledger->failure) {
    retrial_take_failure(&all, ledger, NULL);
  }
  ledger_free(ledger);
  return all;
}

static struct result *judge_whole(const struct options *options, const struct problem *whole,
                                  const GPtrArray *outputs) {
  ulpb_claim claim = {.max_ulp = ULPB_NO_BOUND};
  GError *error = NULL;
  claim_amend(options->claims, NOT_CALLED, &claim, &error);
  die_on(error);
  saved_call call = {.settings = trial_settings_of(options), .whole = whole, .outputs = outputs};
  struct ledger *ledger = judge_call(&call, &claim);
  struct result *result = ledger_finish(ledger);
  g_autofree char *types = type_pair_text(whole->types);
  result->backend = intern(((const tensor_file *)outputs->pdata[0])->name);
  result->op = whole->op->name;
  result->types = intern(types);
  result->claim = options->claims ? claim_of(&claim) : result->claim;
  result->sample = problem_hash(whole);
  describe_problem(result, name_of_input(whole), whole, true);
  g_autofree char *remedy = find_remedy(ledger, &(remedy_settings){.claim = claim,
                                                                   .way = NOT_CALLED,
                                                                   .inputs_are_given = true,
                                                                   .try_all = judge_again,
                                                                   .context = &call});
  result->failure.passes_with = intern(remedy);
  ledger_free(ledger);
  return result;
}

static int judge(const struct options *options) {
  if (count_of(options->ops) != 1 || !(options->inputs || options->values) || !options->outputs) {
    die("judge needs one --op, --input and --output; see ulpbench judge --help");
  }
  if (count_of(options->types) > 1) {
    die("judge takes one --types, which says what the kernel used");
  }
  GError *error = NULL;
  const selection wanted = catalog_settings_of(options, 0).wanted;
  selection_validate(&wanted, &error);
  die_on(error);
  const operation *op = operation_named(options->ops[0]);
  g_autoptr(owned_assignments) assignments = read_inputs(options, true);
  g_autoptr(GPtrArray) outputs = read_outputs(options, op);
  assignments_offer(assignments, op, types_for(options, op, assignments->files, outputs->pdata[0]),
                    NULL, true);
  assignments_finish(assignments, &error);
  die_on(error);
  tell_notes(assignments->notes);
  const struct problem *whole = &g_array_index(
      ((struct assignment *)assignments->all->pdata[0])->problems, struct problem, 0);
  fit_output_shapes(whole, outputs);
  fit_output_types(whole, outputs);

  struct document *document = document_begin(options);
  g_ptr_array_add(document->results, judge_whole(options, whole, outputs));
  return document_end(options, document);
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
