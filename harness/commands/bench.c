#include "harness/bench/measure.h"
#include "harness/bench/suites.h"
#include "harness/commands/commands.h"
#include "harness/errors.h"
#include "harness/io/progress.h"
#include "harness/outcome.h"
#include "harness/user_problems.h"
#include "reports/results.h"

// Tensors start on a cache line, and at different places in their pages.
static const placement TIMING_PLACEMENT = {.at_start = true, .gap = 272};

static void add_patterns(GArray *problems, problem next, const suite *inputs) {
  for (size_t i = 0; i < inputs->patterns; i++) {
    next.source = &TIMING_PATTERNS[i];
    g_array_append_val(problems, next);
  }
}

// --shape keeps the suite's inputs and replaces its shapes.
static GArray *problems_for(const options *given, const user_problems *asked, const kernel *first) {
  const suite *chosen = suite_named(given->suite);
  GArray *problems = g_array_new(FALSE, FALSE, sizeof(problem));
  const problem base = {first->op, first->types, .where = TIMING_PLACEMENT,
                        .seed = (uint64_t)given->seed};
  for (guint i = 0; i < asked->files->len; i++) {
    problem next = base;
    next.file = asked->files->pdata[i];
    next.extents = next.file->elements.extents;
    next.axis = axis_of(given, &next.extents);
    g_array_append_vals(problems, &next, file_suits(given, next.file, base.types));
  }
  for (guint i = 0; i < asked->shapes->len; i++) {
    problem next = base;
    next.extents = g_array_index(asked->shapes, shape, i);
    next.axis = axis_of(given, &next.extents);
    add_patterns(problems, next, chosen);
  }
  for (const suite_shape *each = chosen->shapes; each->extents && !given->inputs && !given->shapes;
       each++) {
    problem next = base;
    shape_parse(each->extents, &next.extents);
    next.axis = shape_last_axis(&next.extents) - each->axis_from_last;
    if (!each->axis_from_last ||
        (base.op->along_axis && (first->row->claim.flags & ULPB_STRIDED))) {
      add_patterns(problems, next, chosen);
    }
  }
  return problems;
}

// The member that takes the most layouts.
static const kernel *most_general(const GPtrArray *family) {
  const kernel *found = family->pdata[0];
  for (guint i = 1; i < family->len && !(found->row->claim.flags & ULPB_STRIDED); i++) {
    found = family->pdata[i];
  }
  return found;
}

static int bench(const options *given) {
  if (given->suite && given->inputs) {
    die("--suite is for generated inputs, so it cannot go with --input");
  }
  suite_named(given->suite);
  g_autoptr(user_problems) asked = user_problems_read(given);
  g_autoptr(catalog) selected = catalog_open(given, COUNT_INSTRUCTIONS);
  check_file_types(given, asked, selected);
  g_autoptr(GPtrArray) families = catalog_families(selected);
  json_t *document = outcome_begin(given);
  progress_start("bench", families->len);
  for (guint family = 0; family < families->len; family++) {
    g_autoptr(GArray) problems = problems_for(given, asked, most_general(families->pdata[family]));
    for (guint i = 0; i < problems->len; i++) {
      measure_family(given, families->pdata[family], &g_array_index(problems, problem, i),
                     document_results(document));
      progress_advance(1.0 / problems->len);
    }
  }
  progress_finish();
  catalog_add_skips(selected, "bench", document_results(document));
  return outcome_end(given, document);
}

const command BENCH_COMMAND = {
    .name = "bench",
    .summary = "Time native kernels beside a copy of the same bytes; count the instructions of "
               "emulated ones.",
    .examples =
        "  ulpbench bench --op softmax\n"
        "  ulpbench bench --backend avx2 --variant default --suite models --json speed.json\n"
        "  ulpbench bench --op softmax --shape 8x128x49 --axis 1\n",
    .takes = TAKES_KERNELS | TAKES_PROBLEMS | TAKES_GENERATOR | TAKES_BENCH | TAKES_RESULTS,
    .run = bench,
};
