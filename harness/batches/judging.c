#include "harness/batches/judging.h"

#include "harness/io/interrupt.h"
#include "harness/problems/slabs.h"
#include "harness/verify/remedy.h"

typedef struct {
  const judging_settings *settings;
  const GArray *calls;
} saved_calls;

static const batch_call *call_of(const saved_calls *saved, const struct problem *part) {
  const batch_call *call = (const batch_call *)saved->calls->data;
  while (call->problem.files[0] != part->files[0]) {
    call++;
  }
  return call;
}

// `part` is the call's problem, or a window of it, and `data` has its inputs.
static outcome appraise_part(struct standard *standard, const batch_call *call,
                             const struct problem *part, dataset *data, known_errors known) {
  g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func(g_free);
  for (size_t i = 0; i < part->op->output_count; i++) {
    const element_type *type = dataset_output_type(data, i);
    const shape extents = dataset_output_shape(data, i);
    void *elements = g_malloc_n(shape_elements(&extents) + 1, type->bytes);
    tensor_file_read_window(call->outputs[i], part->origin, &extents, data->axis, type, elements);
    g_ptr_array_add(outputs, elements);
  }
  return appraise(standard, part, data, (const void *const *)outputs->pdata, known);
}

static struct ledger *judge_all(const saved_calls *saved, const ulpb_claim *claim,
                                bool is_retrial) {
  const trial_settings trials = saved->settings->trials;
  struct ledger *ledger = ledger_open(
      trials, NULL, g_array_index(saved->calls, batch_call, 0).problem.op, result_new(KIND_JUDGE));
  ledger->standard = standard_for(trials, claim);
  ledger->is_retrial = is_retrial;
  size_t order = 0;
  EACH_STRUCT(const batch_call, call, saved->calls) {
    g_autoptr(GArray) slabs = slabs_of(&call->problem);
    for (guint i = 0; i < slabs->len && !interrupted() && ledger_wants(ledger, order); i++) {
      const struct problem *slab = &g_array_index(slabs, struct problem, i);
      g_autoptr(dataset) data = problem_inputs(slab);
      outcome judged = appraise_part(&ledger->standard, call, slab, data, ledger->largest);
      ledger_record(ledger, slab, data, &judged, order++);
    }
  }
  ledger->unfinished = interrupted();
  return ledger;
}

static retrial judge_all_again(const ulpb_claim *claim, void *saved) {
  struct ledger *ledger = judge_all(saved, claim, true);
  g_autoptr(owned_result) result = ledger_finish(ledger);
  retrial all = {.passed = result->verdict == VERDICT_PASS, .elements = result->elements};
  if (ledger->failure) {
    retrial_take_failure(&all, ledger, NULL);
  }
  ledger_free(ledger);
  return all;
}

static outcome appraise_alone(const saved_calls *saved, const ulpb_claim *claim,
                              const struct problem *part, dataset *data) {
  struct standard standard = standard_for(saved->settings->trials, claim);
  return appraise_part(&standard, call_of(saved, part), part, data, NO_WORST_CASE_WANTED);
}

static symptom judge_one_again(const struct problem *part, const ulpb_claim *claim, void *saved) {
  g_autoptr(dataset) data = problem_inputs(part);
  outcome judged = appraise_alone(saved, claim, part, data);
  const symptom seen = symptom_of(&judged, data);
  g_clear_error(&judged.error);
  return seen;
}

// The line that holds an element of an output, or the element alone if there is no axis.
static struct problem window_on(const struct problem *part, const finding *element) {
  const size_t length = shape_extent(&part->extents, part->axis);
  const bool per_line = part->op->outputs[element->output].extent == EXTENT_PER_LINE;
  size_t line_index = per_line ? element->index : element->index / length;
  struct problem window = *part;
  for (size_t d = part->extents.rank; d-- > 0;) {
    if (d != part->axis) {
      window.origin[d] += line_index % part->extents.extent[d];
      window.extents.extent[d] = 1;
      line_index /= part->extents.extent[d];
    } else if (!part->op->along_axis) {
      window.origin[d] += element->index % length;
      window.extents.extent[d] = 1;
    }
  }
  return window;
}

// The kernel cannot be called on less, but less of its call can be shown. What a causal line
// leaves out depends on its place in the matrix, so that stays whole.
static void narrow_failure(const saved_calls *saved, struct ledger *ledger) {
  const finding culprit = ledger->symptom.culprit;
  g_autoptr(dataset) whole = problem_empty_dataset(&ledger->failing);
  const struct problem window =
      whole->causal_rows > 1 ? ledger->failing : window_on(&ledger->failing, &culprit);
  g_autoptr(dataset) data = problem_inputs(&window);
  outcome judged = appraise_alone(saved, &saved->settings->claim, &window, data);
  if (judged.culprit.found) {
    ledger_restate_failure(ledger, &window, data, &judged);
  }
  g_clear_error(&judged.error);
  struct witness *failure = &ledger->result->failure;
  const tensor_file *output = call_of(saved, &window)->outputs[ledger->symptom.culprit.output];
  failure->element = intern_format("%s%s", output->member, strchr(failure->element, '['));
}

struct result *judge_calls(const judging_settings *settings, const GArray *calls) {
  saved_calls saved = {.settings = settings, .calls = calls};
  struct ledger *ledger = judge_all(&saved, &settings->claim, false);
  g_autofree char *remedy = find_remedy(ledger, &(remedy_settings){.claim = settings->claim,
                                                                   .way = NOT_CALLED,
                                                                   .is_batch = settings->is_batch,
                                                                   .inputs_are_given = true,
                                                                   .try_all = judge_all_again,
                                                                   .try_saved = judge_one_again,
                                                                   .context = &saved});
  if (settings->is_batch && ledger->symptom.culprit.found) {
    narrow_failure(&saved, ledger);
  }
  struct result *result = ledger_finish(ledger);
  ledger_free(ledger);
  EACH_STRUCT(const batch_call, call, calls) { result->sample += problem_hash(&call->problem); }
  result->failure.passes_with = intern(remedy);
  return result;
}
