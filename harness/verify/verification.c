#include "harness/verify/verification.h"

#include "harness/attempts/evidence.h"
#include "harness/errors.h"
#include "harness/problems/slabs.h"
#include "harness/verify/workload.h"

// With more operations and types than this, all but those in f32 get a sample of the problems.
enum { MOST_UNSAMPLED_FAMILIES = 16, SAMPLE_ONE_IN = 12 };

// One result per kernel of the family.
static GPtrArray *open_ledgers(workload *work, const assignment *family, const char *input,
                               const problem *which) {
  GPtrArray *books = workload_new_group(work);
  for (guint i = 0; i < family->kernels->len; i++) {
    json_t *result = kernel_result(family->kernels->pdata[i], "verify");
    put_problem(result, input, which, which != &family->base);
    g_ptr_array_add(books, ledger_new(work->given, family->kernels->pdata[i], which->op, result));
  }
  return books;
}

static void add_exhaustive(workload *work, const assignment *family) {
  GPtrArray *books = open_ledgers(work, family, "exhaustive", &family->base);
  for (guint i = 0; i < books->len && !work->given->backends && family->base.types.input->bytes > 2;
       i++) {
    ledger *book = books->pdata[i];
    if (site_is_emulated(book->subject->place)) {
      GError *error = NULL;
      fail(&error, ERROR_UNAVAILABLE,
           "an emulated sweep takes many minutes; ask for it with --backend");
      ledger_note(book, error, &family->base, 0);
    }
  }
  workload_add_sweep(work, books, &family->base);
}

static void add_given(workload *work, const assignment *family, const problem *which) {
  if (!which->files[0]) {
    workload_add_plan(work, open_ledgers(work, family, "generated", which), plan_for_shape(which));
    return;
  }
  g_autofree char *name = input_name(which);
  g_autoptr(GArray) slabs = slabs_of(which);
  GArray *plan = g_array_new(FALSE, FALSE, sizeof(planned));
  for (guint i = 0; i < slabs->len; i++) {
    g_array_append_vals(plan, &(planned){.what = g_array_index(slabs, problem, i)}, 1);
  }
  workload_add_plan(work, open_ledgers(work, family, name, which), plan);
}

static void add_generated(workload *work, const assignment *family, bool crowded) {
  const problem *base = &family->base;
  const bool sampled = crowded && !only_f32(base->types);
  GPtrArray *books = open_ledgers(work, family, "generated", base);
  workload_add_plan(work, books,
                    plan_generated(base, work->given->thorough ? DEPTH_THOROUGH : DEPTH_NATIVE,
                                   sampled ? SAMPLE_ONE_IN : 1));
  if (operation_can_sweep(base->op, base->types) && base->types.input->bytes == 2) {
    workload_add_sweep(work, books, base);
  } else if (base->op->exact && !base->op->condition && !base->op->usual_params &&
             base->op->inputs[0].extent == EXTENT_FULL &&
             (!sampled || base->types.input == base->types.output) &&
             base->types.output->digits >= 24) {
    workload_add_searches(work, books, base);
  }
}

void verify_assignments(const options *given, const assignments *list, json_t *results) {
  g_autoptr(workload) work = workload_new(given);
  for (guint i = 0; i < list->all->len; i++) {
    const assignment *family = list->all->pdata[i];
    for (guint k = 0; k < family->problems->len; k++) {
      add_given(work, family, &g_array_index(family->problems, problem, k));
    }
    if (given->exhaustive && operation_can_sweep(family->base.op, family->base.types)) {
      add_exhaustive(work, family);
    } else if (!given->exhaustive && !family->problems->len) {
      add_generated(work, family, list->all->len > MOST_UNSAMPLED_FAMILIES);
    }
  }
  if (list->all->len && !work->groups->len) {
    die("--exhaustive is for elementwise operations of one 16-bit or 32-bit input, such as exp");
  }
  workload_run(work, results);
}
