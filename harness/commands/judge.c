#include "harness/attempts/description.h"
#include "harness/batches/judging.h"
#include "harness/batches/saved_outputs.h"
#include "harness/claims/claims.h"
#include "harness/commands/batches.h"
#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/commands/selecting.h"
#include "harness/commands/settings.h"
#include "harness/errors.h"
#include "harness/tensors/tensor_reader.h"
#include "reports/predicates.h"

enum { MOST_NAMED_TENSORS = 5 }; // in a sentence, without --verbose

static const char USAGE[] = "judge needs one --op, --input and --output; see ulpbench judge --help";

static GPtrArray *read_outputs(const struct options *options, const operation *op,
                               GPtrArray *notes) {
  GPtrArray *outputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_file_free);
  GError *error = NULL;
  tensors_read(options->outputs, (read_settings){.any_integers = gives_mask(op), .notes = notes},
               outputs, &error);
  die_on(error);
  const operand_names names = output_names(op);
  order_by_names(outputs, &names);
  return outputs;
}

// Typed-out values are f32, or of the output's type if the operation does not take that.
static type_pair types_for(const struct options *options, const operation *op,
                           const GPtrArray *inputs, const GPtrArray *outputs) {
  const element_type *f32 = type_named("f32");
  type_pair types = {.input = own_input_type(inputs),
                     .output = gives_mask(op) ? type_named("u8") : own_input_type(outputs)};
  if (!types.input) {
    types.input = op->takes((type_pair){f32, types.output}) ? f32 : types.output;
  }
  if (options->types) {
    type_pair_parse(options->types[0], &types);
  }
  if (!op->takes(types)) {
    die("%s does not take %s to %s; --types says what the kernel used", op->name, types.input->name,
        types.output->name);
  }
  return types;
}

static struct result *judge_saved(const struct options *options, const GArray *calls,
                                  bool is_batch) {
  judging_settings settings = {.trials = trial_settings_of(options),
                               .claim = {.max_ulp = ULPB_NO_BOUND},
                               .is_batch = is_batch};
  GError *error = NULL;
  claim_amend(options->claims, NOT_CALLED, &settings.claim, &error);
  die_on(error);
  struct result *result = judge_calls(&settings, calls);
  const batch_call *first = &g_array_index(calls, batch_call, 0);
  const struct problem *problem = &first->problem;
  g_autofree char *types = type_pair_text(problem->types);
  result->backend = is_batch ? archive_name(first->outputs[0]) : intern(first->outputs[0]->name);
  result->op = problem->op->name;
  result->types = intern(types);
  result->claim = options->claims ? claim_of(&settings.claim) : result->claim;
  describe_problem(result, is_batch ? archive_name(problem->files[0]) : name_of_input(problem),
                   problem, !is_batch);
  if (problem->axis != shape_last_axis(&problem->extents)) {
    result->axis = (int64_t)problem->axis;
  }
  return result;
}

static struct result *judge_one_call(const struct options *options, struct assignments *assignments,
                                     const operation *op, type_pair types,
                                     const GPtrArray *outputs) {
  GError *error = NULL;
  assignments_offer(assignments, op, types, NULL, true);
  assignments_finish(assignments, &error);
  die_on(error);
  tell_notes(assignments->notes);
  const struct assignment *only = assignments->all->pdata[0];
  batch_call call = {.problem = g_array_index(only->problems, struct problem, 0)};
  for (guint i = 0; i < outputs->len; i++) {
    take_output(&call, i, outputs->pdata[i], &error);
    die_on(error);
  }
  g_autoptr(GArray) calls = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof call), &call, 1);
  return judge_saved(options, calls, false);
}

// As in "2 outputs are missing: a, b"; empty if there are none.
static const char *sentence_on(const GPtrArray *items, const char *singular, const char *plural,
                               const char *separator, bool names_all) {
  g_autoptr(GString) list = g_string_new(NULL);
  const guint named = names_all ? items->len : MIN(items->len, MOST_NAMED_TENSORS);
  for (guint i = 0; i < named; i++) {
    append_piece(list, separator, items->pdata[i]);
  }
  if (named < items->len) {
    g_string_append_printf(list, " and %u more, which --verbose names", items->len - named);
  }
  return items->len ? intern_format("%u %s: %s", items->len, items->len == 1 ? singular : plural,
                                    list->str)
                    : "";
}

static const char *gaps_text(const mismatches *found, bool names_all) {
  g_autoptr(GString) text = g_string_new(NULL);
  append_piece(
      text, "; ",
      sentence_on(found->missing, "output is missing", "outputs are missing", ", ", names_all));
  append_piece(text, "; ",
               sentence_on(found->misshapen, "output is misshapen", "outputs are misshapen", "; ",
                           names_all));
  return intern(text->str);
}

// What is there is judged even if some is not, since a failure stands whatever the rest would say.
static struct result *judge_many_calls(const completed_options *all, const GPtrArray *inputs,
                                       const operation *op, type_pair types,
                                       const GPtrArray *outputs) {
  const struct options *options = &all->options;
  if (count_of(options->outputs) != 1 || !((const tensor_file *)outputs->pdata[0])->member) {
    die("%s holds many calls, so --output must be one whole .npz or .safetensors file",
        options->inputs[0]);
  }
  g_autoptr(GArray) calls = read_batch(all, inputs, op, types);
  g_auto(mismatches) found = {0};
  GError *error = NULL;
  pair_outputs(calls, outputs, &found, &error);
  die_on(error);
  const char *gaps = gaps_text(&found, options->verbose);
  const char *extra = sentence_on(found.extra, "tensor is the output of no call",
                                  "tensors are outputs of no call", ", ", options->verbose);
  if (!calls->len) {
    die("%s has the outputs of no call in %s: %s%s%s", options->outputs[0], options->inputs[0],
        gaps, *extra ? "; " : "", extra);
  }
  struct result *result = judge_saved(options, calls, true);
  if (*gaps && is_failure(result)) {
    add_text(result->notes, "%s", gaps);
    result->failure.passes_with = "";
  } else if (*gaps) {
    conclude(result, VERDICT_INCONCLUSIVE, REASON_NOTHING_JUDGED, gaps);
  }
  if (*extra) {
    add_text(result->notes, "%s", extra);
  }
  return result;
}

static const operation *operation_to_judge(const struct options *options) {
  if (count_of(options->ops) != 1) {
    die(USAGE);
  }
  GError *error = NULL;
  const selection wanted = catalog_settings_of(options, 0).wanted;
  selection_validate(&wanted, &error);
  die_on(error);
  return operation_named(options->ops[0]);
}

static int judge(const struct options *given) {
  if (!(given->inputs || given->values) || !given->outputs) {
    die(USAGE);
  }
  if (count_of(given->types) > 1) {
    die("judge takes one --types, which says what the kernel used");
  }
  g_autoptr(owned_assignments) assignments = read_inputs(given, true);
  const GPtrArray *inputs = assignments->files;
  g_auto(completed_options) all = {0};
  complete_options(&all, given, inputs);
  const struct options *options = &all.options;
  const operation *op = operation_to_judge(options);
  g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) outputs = read_outputs(options, op, notes);
  const type_pair types = types_for(options, op, inputs, outputs);
  const bool has_many_calls = is_batch(&all, inputs, op, types);
  if (!has_many_calls && outputs->len != op->output_count) {
    die("%s has %s, but %u given", op->name, count_text(op->output_count, "output"), outputs->len);
  }
  tell_notes(notes);

  struct document *document = document_begin(options);
  g_ptr_array_add(document->results,
                  has_many_calls ? judge_many_calls(&all, inputs, op, types, outputs)
                                 : judge_one_call(options, assignments, op, types, outputs));
  const int status = document_end(options, document);
  return status == STATUS_UNDECIDED ? STATUS_MISUSE : status; // a file lacks outputs
}

const command JUDGE_COMMAND = {
    .name = "judge",
    .summary = "Audit outputs that were computed elsewhere: on a GPU, on a phone, in a framework.",
    .examples = "  ulpbench judge --op softmax --input x.npz --output y.npz\n"
                "  ulpbench judge --op softmax --input logits.npy --output probabilities.npy\n"
                "  ulpbench judge --op softmax --input run.safetensors:x --output "
                "run.safetensors:y --max-ulp 1\n",
    .takes = TAKES_OPERATION | TAKES_PROBLEMS | TAKES_OUTPUT | TAKES_BOUND | TAKES_RESULTS,
    .run = judge,
};
