#include "harness/verify/verification.h"

#include "harness/attempts/description.h"
#include "harness/errors.h"
#include "harness/verify/plan_client.h"
#include "harness/verify/planner.h"
#include "harness/verify/remedy.h"
#include "harness/verify/workload.h"
#include "reports/predicates.h"

// With more operations and types than this, all but those in f32 get a sample of the problems.
enum { MOST_UNSAMPLED_FAMILIES = 16, SAMPLE_ONE_IN = 12 };

// The large tensors take a kernel a second or more.
enum { MOST_KERNELS_WITH_ALL_LARGE = 100 };

enum { MOST_REPEATED_ELEMENTS = 1 << 20 }; // in a file that is run onto a second filler too

enum { REPEATED_ONE_IN = 61 }; // of the problems that have passed, under a looser claim

// One result per kernel of the family.
static GPtrArray *open_ledgers(struct workload *workload, const struct assignment *assignment,
                               const char *input, const struct problem *problem) {
  GPtrArray *ledgers = workload_new_group(workload);
  for (guint i = 0; i < assignment->kernels->len; i++) {
    struct result *result = kernel_new_result(assignment->kernels->pdata[i], KIND_VERIFY);
    describe_problem(result, input, problem, problem != &assignment->base);
    g_ptr_array_add(ledgers, ledger_open(workload->settings->trials, assignment->kernels->pdata[i],
                                         problem->op, result));
  }
  return ledgers;
}

static void add_exhaustive(struct workload *workload, const struct assignment *assignment) {
  GPtrArray *ledgers = open_ledgers(workload, assignment, "exhaustive", &assignment->base);
  EACH_POINTER(struct ledger, ledger, ledgers) { ledger->sweeps_all = true; }
  for (guint i = 0; i < ledgers->len && !workload->settings->sweeps_emulated &&
                    assignment->base.types.input->bytes > 2;
       i++) {
    struct ledger *ledger = ledgers->pdata[i];
    if (site_is_emulated(ledger->kernel->site)) {
      ledger_skip(ledger, REASON_NOT_ASKED,
                  "an emulated sweep takes many minutes; ask for it with --backend");
    }
  }
  const struct problem *base = &assignment->base;
  if (base->op->has_slow_filter && only_f32(base->types) && !workload->settings->thorough) {
    EACH_POINTER(struct ledger, ledger, ledgers) {
      add_text(ledger->result->notes,
               "the reference was interpolated between samples, which can miss a narrow spike in "
               "it; --thorough calls it on every input");
    }
  }
  workload_add_sweep(workload, ledgers, base);
}

// The client's function has a run to itself.
static const struct kernel *client_kernel(const struct assignment *assignment) {
  const struct kernel *first = assignment->kernels->pdata[0];
  return first->client ? first : NULL;
}

// Takes the plan.
static void add_plan(struct workload *workload, const struct assignment *assignment,
                     GPtrArray *ledgers, GArray *plan) {
  if (client_kernel(assignment)) {
    plan_fit_client(plan, client_kernel(assignment), assignment->problems->len);
  }
  workload_add_plan(workload, ledgers, plan);
}

static void add_given(struct workload *workload, const struct assignment *assignment,
                      const struct problem *problem) {
  if (!problem->files[0]) {
    add_plan(workload, assignment, open_ledgers(workload, assignment, "generated", problem),
             plan_for_shape(problem));
    return;
  }
  planned whole = {.problem = *problem};
  whole.problem.placement.contents = FILLER_NAN;
  whole.problem.twice = shape_elements(&problem->extents) <= MOST_REPEATED_ELEMENTS;
  put_in_lockstep(problem->placement.threads > 1 ? &whole : NULL);
  add_plan(workload, assignment,
           open_ledgers(workload, assignment, name_of_input(problem), problem),
           g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(planned)), &whole, 1));
}

static const char *name_of_sample(const struct workload *workload, const struct ledger *ledger,
                                  plan_scope scope) {
  static const char *const DEPTHS[] = {
      [DEPTH_CORE] = "core", [DEPTH_NATIVE] = "default", [DEPTH_THOROUGH] = "thorough"};
  const depth reached = workload_depth(workload, ledger);
  static const char *const LARGE[] = {
      [ALL_LARGE] = "", [FEW_LARGE] = ", few large tensors", [NO_LARGE] = ", no large tensors"};
  const size_t large =
      takes_huge_tensors(ledger->kernel) ? scope.large : MAX(scope.large, FEW_LARGE);
  return intern_format("%s%s%s%s", DEPTHS[reached],
                       workload_shares_out(workload, ledger) ? ", shared out" : "",
                       scope.one_in > 1 ? intern_format(", 1 in %zu", scope.one_in) : "",
                       reached > DEPTH_CORE ? LARGE[large] : "");
}

static plan_scope scope_for(const verify_settings *settings,
                            const struct assignments *assignments) {
  size_t kernels = 0;
  EACH_POINTER(const struct assignment, assignment, assignments->all) {
    kernels += assignment->kernels->len;
  }
  const bool crowded = kernels > MOST_KERNELS_WITH_ALL_LARGE && !settings->thorough;
  return (plan_scope){.most = settings->thorough ? DEPTH_THOROUGH : DEPTH_NATIVE,
                      .one_in = assignments->all->len > MOST_UNSAMPLED_FAMILIES ? SAMPLE_ONE_IN : 1,
                      .large = settings->quick ? NO_LARGE : (crowded ? FEW_LARGE : ALL_LARGE)};
}

static bool lacks_params(const struct problem *base) {
  parameters params;
  g_autofree char *defect = operation_parse_params(base->op, NULL, base->types, &params);
  return defect;
}

static void add_generated(struct workload *workload, const struct assignment *assignment,
                          plan_scope scope) {
  const struct problem *base = &assignment->base;
  scope.one_in = (only_f32(base->types) ? 1 : scope.one_in) * MAX(workload->settings->sample, 1);
  const bool sampled = scope.one_in > 1;
  GPtrArray *ledgers = open_ledgers(workload, assignment, "generated", base);
  scope.ignores_alignment = client_kernel(assignment);
  add_plan(workload, assignment, ledgers, plan_generated(base, scope));
  EACH_POINTER(struct ledger, ledger, ledgers) {
    ledger->result->sample_name = name_of_sample(workload, ledger, scope);
  }
  if (operation_can_sweep(base->op, base->types) && base->types.input->bytes == 2) {
    workload_add_sweep(workload, ledgers, base);
  } else if (base->op->exact && !base->op->condition && !lacks_params(base) &&
             base->op->inputs[0].extent == EXTENT_FULL &&
             (!sampled || base->types.input == base->types.output) &&
             base->types.output->digits >= 24) {
    workload_add_searches(workload, ledgers, base);
  }
}

static void add_assignment(struct workload *workload, const struct assignment *assignment,
                           plan_scope scope) {
  const size_t first_order = workload->jobs->len;
  const guint first_group = workload->groups->len;
  for (guint k = 0; k < assignment->problems->len; k++) {
    add_given(workload, assignment, &g_array_index(assignment->problems, struct problem, k));
  }
  const bool exhaustive = workload->settings->exhaustive;
  if (exhaustive && operation_can_sweep(assignment->base.op, assignment->base.types)) {
    add_exhaustive(workload, assignment);
  } else if (!exhaustive && !assignment->problems->len) {
    add_generated(workload, assignment, scope);
  }
  for (guint i = first_group; i < workload->groups->len; i++) {
    const GPtrArray *ledgers = workload->groups->pdata[i];
    EACH_POINTER(struct ledger, ledger, ledgers) { ledger->first_order = first_order; }
  }
}

// One row of a table: at each of its vector lengths, on each of its problems, and in every shard.
typedef struct {
  verify_settings settings;
  plan_scope scope;
  const struct assignment *assignment;
  const wire_row *row;
  GPtrArray *ledgers; // of the first run: this row's, in order
  bool inputs_are_given;
} whole_kernel;

static GPtrArray *ledgers_of(const struct workload *workload) {
  GPtrArray *ledgers = g_ptr_array_new();
  EACH_POINTER(GPtrArray, group, workload->groups) {
    g_ptr_array_extend(ledgers, group, NULL, NULL);
  }
  return ledgers;
}

// A skip that the claim did not cause was there before.
static void add_verdicts(retrial *all, const GPtrArray *results) {
  all->passed = first_where(results, is_pass);
  EACH_RESULT(result, results) {
    all->elements += result->elements;
    all->passed &= is_pass(result) || result->reason_code == REASON_REFUSED ||
                   result->reason_code == REASON_NOT_ASKED;
  }
}

// If so, the calls are the same and the bounds no tighter, so what has passed will pass again.
static bool changes_only_judging(const ulpb_claim *before, const ulpb_claim *after) {
  return before->alignment == after->alignment && before->overread == after->overread &&
         before->output_overread == after->output_overread && !(before->flags & ~after->flags);
}

// A few are repeated even so, to show that the claim leaves something to judge.
static void inherit_passes(struct ledger *again, const struct ledger *first) {
  for (size_t order = first->first_order; order < first->passed->len; order++) {
    const bool is_spared =
        g_array_index(first->passed, bool, order) && again->passed->len % REPEATED_ONE_IN;
    g_array_append_val(again->passed, is_spared);
  }
}

static retrial verify_under(const ulpb_claim *claim, const whole_kernel *whole, bool repeats_all) {
  const GPtrArray *originals = whole->assignment->kernels;
  g_autofree amended_kernel *copies = g_new(amended_kernel, originals->len);
  g_autoptr(GPtrArray) kernels = g_ptr_array_new();
  EACH_POINTER(const struct kernel, original, originals) {
    if (original->row == whole->row) {
      amend_kernel(&copies[original_index], original, claim);
      g_ptr_array_add(kernels, &copies[original_index].kernel);
    }
  }
  struct assignment assignment = *whole->assignment;
  assignment.kernels = kernels;
  g_autoptr(owned_workload) workload = workload_new(&whole->settings);
  add_assignment(workload, &assignment, whole->scope);
  g_autoptr(GPtrArray) ledgers = ledgers_of(workload);
  EACH_POINTER(struct ledger, ledger, ledgers) {
    ledger->is_retrial = true;
    if (!repeats_all) {
      inherit_passes(ledger, whole->ledgers->pdata[ledger_index]);
    }
  }
  g_autoptr(GPtrArray) results = results_new();
  workload_run(workload, results);
  retrial all = {0};
  add_verdicts(&all, results);
  EACH_POINTER(const struct ledger, ledger, ledgers) {
    if (ledger->failure && !shows_fault(&all.symptom)) {
      const struct ledger *first = whole->ledgers->pdata[ledger_index];
      retrial_take_failure(&all, ledger, first->kernel);
    }
  }
  return all;
}

static retrial verify_again(const ulpb_claim *claim, void *context) {
  const whole_kernel *whole = context;
  if (!whole->inputs_are_given && changes_only_judging(&whole->row->claim, claim)) {
    const retrial all = verify_under(claim, whole, false);
    if (all.passed || shows_fault(&all.symptom)) {
      return all;
    }
  }
  return verify_under(claim, whole, true);
}

// `whole` has its settings, scope and assignment.
static const char *remedy_for(const struct ledger *failed, const GPtrArray *all_ledgers,
                              whole_kernel whole) {
  g_autoptr(GPtrArray) own = whole.ledgers = g_ptr_array_new();
  whole.row = failed->kernel->row;
  EACH_POINTER(struct ledger, ledger, all_ledgers) {
    if (ledger->kernel->row == whole.row) {
      g_ptr_array_add(own, ledger);
    }
  }
  EACH_STRUCT(const struct problem, problem, whole.assignment->problems) {
    whole.inputs_are_given |= problem->files[0] != NULL;
  }
  remedy_settings settings = {.claim = whole.row->claim,
                              .way = failed->kernel->way,
                              .inputs_are_given = whole.inputs_are_given,
                              .try_all = verify_again,
                              .context = &whole};
  settings.claim.max_ulp = whole.row->claims ? settings.claim.max_ulp : ULPB_NO_BOUND;
  g_autofree char *options = find_remedy(failed, &settings);
  return intern(options);
}

static const struct assignment *assignment_of(const struct assignments *assignments,
                                              const struct kernel *kernel) {
  guint i = 0;
  while (
      !g_ptr_array_find(((struct assignment *)assignments->all->pdata[i])->kernels, kernel, NULL)) {
    i++;
  }
  return assignments->all->pdata[i];
}

// `results` are those of the workload's ledgers that had work, in order. A row's remedy is sought
// once, and holds for each of its failures.
static void add_remedies(const struct workload *workload, const struct assignments *assignments,
                         struct result *const *results) {
  whole_kernel whole = {.settings = *workload->settings,
                        .scope = scope_for(workload->settings, assignments)};
  whole.settings.shard_index = 0;
  whole.settings.shard_count = 1;
  g_autoptr(GHashTable) remedies = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) ledgers = ledgers_of(workload);
  EACH_POINTER(const struct ledger, ledger, ledgers) {
    if (ledger->has_work && ledger->failure) {
      const wire_row *row = ledger->kernel->row;
      if (!g_hash_table_contains(remedies, row)) {
        whole.assignment = assignment_of(assignments, ledger->kernel);
        g_hash_table_insert(remedies, (void *)row, (void *)remedy_for(ledger, ledgers, whole));
      }
      (*results)->failure.passes_with = g_hash_table_lookup(remedies, row);
    }
    results += ledger->has_work;
  }
}

gboolean verify_kernels(const verify_settings *settings, const struct assignments *assignments,
                        GPtrArray *results, GError **error) {
  g_autoptr(owned_workload) workload = workload_new(settings);
  const plan_scope scope = scope_for(settings, assignments);
  EACH_POINTER(const struct assignment, assignment, assignments->all) {
    add_assignment(workload, assignment, scope);
  }
  if (assignments->all->len && !workload->groups->len) {
    return fail(
        error, ERROR_BAD_INPUT,
        "--exhaustive is for elementwise operations of one 16-bit or 32-bit input, such as exp");
  }
  const guint first_result = results->len;
  workload_run(workload, results);
  if (results->len > first_result) {
    add_remedies(workload, assignments, (struct result *const *)results->pdata + first_result);
  }
  return TRUE;
}
