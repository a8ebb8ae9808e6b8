#include "harness/commands/commands.h"
#include "harness/errors.h"
#include "harness/evidence.h"
#include "harness/outcome.h"
#include "harness/user_problems.h"
#include "harness/verify/workload.h"
#include "reports/results.h"

// One result per kernel of the family.
static GPtrArray *open_ledgers(workload *work, const GPtrArray *family, const char *input,
                               const problem *which) {
  GPtrArray *books = workload_new_group(work);
  for (guint i = 0; i < family->len; i++) {
    json_t *result = kernel_result(family->pdata[i], "verify");
    put_problem(result, input, which);
    g_ptr_array_add(books, ledger_new(family->pdata[i], result, work->given->max_ulp));
  }
  return books;
}

static void add_exhaustive(workload *work, const GPtrArray *family, const problem *base) {
  GPtrArray *books = open_ledgers(work, family, "exhaustive", NULL);
  for (guint i = 0; i < books->len && !work->given->backends; i++) {
    ledger *book = books->pdata[i];
    if (site_is_emulated(book->subject->place)) {
      GError *error = NULL;
      fail(&error, ERROR_UNAVAILABLE,
           "an emulated sweep takes many minutes; ask for it with --backend");
      ledger_note(book, error, base, 0);
    }
  }
  workload_add_plan(work, books, plan_exhaustive(base));
}

static void add_family(workload *work, const GPtrArray *family, const user_problems *asked) {
  const options *given = work->given;
  const kernel *first = family->pdata[0];
  problem base = {.op = first->op, .types = first->types, .seed = (uint64_t)given->seed};
  if (given->exhaustive) {
    if (!base.op->along_axis) {
      add_exhaustive(work, family, &base);
    }
    return;
  }
  for (guint i = 0; i < asked->files->len; i++) {
    planned only = {base, DEPTH_CORE};
    only.what.file = asked->files->pdata[i];
    only.what.extents = only.what.file->elements.extents;
    only.what.axis = axis_of(given, &only.what.extents);
    if (file_suits(given, only.what.file, base.types)) {
      GArray *plan = g_array_append_val(g_array_new(FALSE, FALSE, sizeof only), only);
      workload_add_plan(work, open_ledgers(work, family, only.what.file->name, &only.what), plan);
    }
  }
  for (guint i = 0; i < asked->shapes->len; i++) {
    base.extents = g_array_index(asked->shapes, shape, i);
    base.axis = axis_of(given, &base.extents);
    workload_add_plan(work, open_ledgers(work, family, "generated", &base), plan_for_shape(&base));
  }
  if (!given->inputs && !given->shapes) {
    GPtrArray *books = open_ledgers(work, family, "generated", NULL);
    workload_add_plan(work, books,
                      plan_generated(&base, given->thorough ? DEPTH_THOROUGH : DEPTH_NATIVE));
    workload_add_searches(work, books, &base);
  }
}

static int verify(const options *given) {
  if (given->exhaustive && (given->inputs || given->shapes)) {
    die("--exhaustive makes its own inputs, so it cannot go with --input or --shape");
  }
  g_autoptr(user_problems) asked = user_problems_read(given);
  g_autoptr(catalog) selected = catalog_open(given, given->exhaustive ? 0 : EACH_VECTOR_LENGTH);
  check_file_types(given, asked, selected);
  g_autoptr(GPtrArray) families = catalog_families(selected);
  g_autoptr(workload) work = workload_new(given);
  for (guint i = 0; i < families->len; i++) {
    add_family(work, families->pdata[i], asked);
  }
  if (families->len && !work->groups->len) {
    die("--exhaustive is for elementwise operations, such as exp");
  }
  json_t *document = outcome_begin(given);
  workload_run(work, document_results(document));
  catalog_add_skips(selected, "verify", document_results(document));
  return outcome_end(given, document);
}

const command VERIFY_COMMAND = {
    .name = "verify",
    .summary = "Measure kernels' error against MPFR, and hold each to its claim.",
    .examples = "  ulpbench verify\n"
                "  ulpbench verify --backend avx2 --op exp --variant default --exhaustive\n"
                "  ulpbench verify --op softmax --input logits.npy --max-ulp 4\n",
    .takes = TAKES_KERNELS | TAKES_PROBLEMS | TAKES_GENERATOR | TAKES_VERIFY | TAKES_RESULTS,
    .run = verify,
};
