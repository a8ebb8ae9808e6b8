#include "harness/bench/benchmarks.h"

#include "harness/bench/anomalies.h"
#include "harness/bench/measure.h"
#include "harness/io/interrupt.h"
#include "harness/io/progress.h"

enum { TIMING_GAP = 320 }; // elements: a whole number of cache lines, and of 16, in every type

// A suite's larger shapes take seconds for each input, and memory sets their pace.
enum { MOST_ELEMENTS_FOR_ALL_INPUTS = 1 << 24 };

static char **timed_pattern_names(const suite *chosen, const operation *op, bool all) {
  const bool on_logits = all && op->patterns == LOGIT_PATTERNS;
  g_autofree char *names =
      g_strjoin(" ", chosen->inputs, on_logits ? chosen->logit_inputs : NULL, NULL);
  return g_strsplit(names, " ", -1);
}

static void add_timed(GArray *problems, struct problem next, const suite *chosen, bool all_inputs) {
  next.placement.at_start = true;
  next.placement.gap = TIMING_GAP;
  // The usual parameters may bring in optional inputs, which a user's tensors must not gain.
  if (!next.params && !(next.files[0] && next.op->optional_count)) {
    next.params = next.param_choices ? next.param_choices->pdata[0] : next.op->usual_params;
  }
  if (next.files[0]) {
    g_array_append_val(problems, next);
    return;
  }
  g_auto(GStrv) names = timed_pattern_names(chosen, next.op, all_inputs);
  for (GStrv name = names; *name; name++) {
    next.source = pattern_named(operation_timing_patterns(next.op), *name);
    g_array_append_vals(problems, &next,
                        next.source && (next.types.input->digits || !next.source->needs_floats));
  }
}

static gboolean takes_strides(const void *member, const void *unused) {
  (void)unused;
  return (((const struct kernel *)member)->row->claim.flags & ULPB_STRIDED) != 0;
}

// --shape keeps the suite's inputs and replaces its shapes.
GArray *timed_problems(const suite *chosen, const struct assignment *assignment) {
  const operation *op = assignment->base.op;
  const bool any_axis =
      op->along_axis && !op->last_axis_only &&
      g_ptr_array_find_with_equal_func(assignment->kernels, NULL, takes_strides, NULL);
  GArray *problems = g_array_new(FALSE, FALSE, sizeof(struct problem));
  for (guint i = 0; i < assignment->problems->len; i++) {
    add_timed(problems, g_array_index(assignment->problems, struct problem, i), chosen, true);
  }
  const char *listed =
      chosen->takes_model_shapes && op->model_shapes ? op->model_shapes : chosen->shapes;
  g_auto(GStrv) shapes = g_strsplit(assignment->problems->len ? "" : listed, " ", -1);
  for (GStrv each = shapes; *each; each++) {
    g_auto(GStrv) parts = g_strsplit(*each, "@", 2);
    struct problem next = assignment->base;
    shape_parse(parts[0], &next.extents);
    next.axis =
        parts[1] ? (size_t)g_ascii_digit_value(parts[1][0]) : shape_last_axis(&next.extents);
    if (!parts[1] || any_axis) {
      add_timed(problems, next, chosen,
                shape_elements(&next.extents) <= MOST_ELEMENTS_FOR_ALL_INPUTS);
    }
  }
  return problems;
}

void bench_kernels(const bench_settings *settings, const struct assignments *assignments,
                   GPtrArray *results) {
  progress_start("bench", assignments->all->len);
  size_t order = 0;
  for (guint index = 0; index < assignments->all->len; index++) {
    const struct assignment *assignment = assignments->all->pdata[index];
    g_autoptr(GArray) problems = timed_problems(settings->suite, assignment);
    GPtrArray *measured = results_new();
    for (guint i = 0; i < problems->len && !interrupted(); i++) {
      if (order++ % settings->shard_count == settings->shard_index) {
        measure_kernels(settings->trials, assignment->kernels,
                        &g_array_index(problems, struct problem, i), measured);
      }
      progress_advance(1.0 / problems->len);
    }
    note_anomalies(measured);
    g_ptr_array_extend_and_steal(results, measured);
  }
  progress_finish();
}
