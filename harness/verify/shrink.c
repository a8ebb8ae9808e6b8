#include "harness/verify/shrink.h"

#include <math.h>

#include "harness/errors.h"
#include "harness/io/interrupt.h"
#include "reports/results.h"

enum { MOST_TRIES = 600, MOST_SPELT_ELEMENTS = 1 << 15, MOST_SHOWN_ELEMENTS = 64 };
#define MOST_ELEMENTS_TRIED 1e8
#define COST_OF_A_BOOT 3e6 // in elements, where a fault costs an emulator its life

typedef struct {
  ledger *book;
  int code; // of the fault that a smaller problem must have too
  problem best;
  finding culprit;
  int tries;
  double cost;
} shrinker;

static outcome run(shrinker *s, const problem *which, dataset *data) {
  standard fresh = standard_for(s->book->given, kernel_claim(s->book->subject));
  if (which->after || s->code == FAULT_HISTORY) {
    site_rest(s->book->subject->place);
  }
  dataset_estimate(data);
  const outcome result =
      attempt(s->book->subject, &fresh, which, data, (known_errors){INFINITY, INFINITY});
  const bool reboots =
      is_misconduct(result.error) && !s->book->subject->place->where->shares_memory;
  s->tries++;
  s->cost += (double)shape_elements(&which->extents) + (reboots ? COST_OF_A_BOOT : 0);
  return result;
}

// Keeps the candidate if it fails alike. It may own its values, and then gives them up.
static bool keep_if_failing(shrinker *s, problem candidate) {
  g_auto(problem) owned = candidate;
  if (s->tries >= MOST_TRIES || s->cost > MOST_ELEMENTS_TRIED || interrupted()) {
    return false;
  }
  g_autoptr(dataset) data = problem_inputs(&candidate);
  const outcome result = run(s, &candidate, data);
  g_autoptr(GError) error = result.error;
  const bool alike = error && (error->code == s->code ||
                               (s->code == FAULT_HISTORY && error->code >= FAULT_HISTORY));
  if (alike) {
    problem_clear(&s->best);
    s->best = problem_copy(&candidate);
    s->culprit = result.culprit;
  }
  return alike;
}

#define TRY_WITH(s, field, value)                                                                  \
  ({                                                                                               \
    problem candidate = problem_copy(&(s)->best);                                                  \
    candidate.field = (value);                                                                     \
    keep_if_failing(s, candidate);                                                                 \
  })

// A wrong value that a fresh process does not give comes of earlier calls: find one that will do.
static bool reproduce(shrinker *s) {
  site_rest(s->book->subject->place);
  if (s->code != FAULT_INCONSISTENT && TRY_WITH(s, after, 0)) {
    return true;
  }
  s->code = s->code >= FAULT_SPECIAL_VALUE ? FAULT_HISTORY : s->code;
  const size_t length = shape_extent(&s->best.extents, s->best.axis);
  const size_t lengths[] = {length, 1, 2, 3, 7, 8, 16, 64, 128, length + 3, 1000};
  for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
    if (lengths[i] <= 1000 && TRY_WITH(s, after, lengths[i])) {
      return true;
    }
  }
  return false;
}

// Drops each circumstance that the failure can do without, and lists the others.
static void simplify_circumstances(shrinker *s, GStrvBuilder *needs) {
  const placement was = s->best.where;
  if (was.threads > 1 && !TRY_WITH(s, where.threads, 0)) {
    g_strv_builder_add(needs, "with threads");
  }
  if (was.in_place && !TRY_WITH(s, where.in_place, 0)) {
    g_strv_builder_add(needs, "in place");
  }
  const bool needs_input_layout = was.input && !TRY_WITH(s, where.input, LAYOUT_DENSE);
  if ((was.output && !TRY_WITH(s, where.output, LAYOUT_DENSE)) || needs_input_layout) {
    g_strv_builder_add(needs, "on data that is not dense");
  }
  if (was.gap && !TRY_WITH(s, where.gap, 0)) {
    g_strv_builder_add(needs, "at some alignments");
  }
  if (was.at_start) {
    TRY_WITH(s, where.at_start, false);
  }
  if (s->best.params && !s->best.op->usual_params && s->best.source && !TRY_WITH(s, params, NULL)) {
    g_strv_builder_add(needs, "with parameters");
  }
  if (s->best.twice) {
    TRY_WITH(s, twice, false);
  }
}

// Bisects each extent. A pattern gives other values at each size, so small sizes get more tries.
static void shrink_extents(shrinker *s) {
  for (size_t d = 0; d < s->best.extents.rank; d++) {
    size_t passing = 0;
    while (passing + 1 < s->best.extents.extent[d]) {
      const size_t next = passing < 4 ? passing + 1 : (passing + s->best.extents.extent[d]) / 2;
      passing = TRY_WITH(s, extents.extent[d], next) ? passing : next;
    }
  }
}

// The problem's lines as a matrix, with the values written out: all lines, or only the wrong one.
static bool spell_out(shrinker *s, bool one_line) {
  g_autoptr(dataset) data = problem_inputs(&s->best);
  const bool per_line = data->op->outputs[s->culprit.output].extent == EXTENT_PER_LINE;
  const size_t count = one_line ? data->length : data->lines * data->length;
  if (!count || !data->lines || count > MOST_SPELT_ELEMENTS || (one_line && !s->culprit.found)) {
    return false;
  }
  problem candidate = problem_spelt_out(
      &s->best, data, one_line ? s->culprit.index / (per_line ? 1 : data->length) : SIZE_MAX);
  if (one_line) {
    candidate.extents = (shape){2, {1, data->length}};
    candidate.axis = 1;
    for (size_t i = 0; i < data->input_count; i++) {
      candidate.broadcast[i] = (candidate.broadcast[i] >> data->axis & 1) << 1;
    }
  }
  return keep_if_failing(s, candidate);
}

static problem with_own_values(const problem *which) {
  problem copy = *which;
  for (size_t i = 0; i < MAX_INPUTS && copy.values[i]; i++) {
    copy.values[i] = g_array_copy(copy.values[i]);
  }
  return copy;
}

// Removes ever smaller runs of elements from a single line.
static void remove_elements(shrinker *s) {
  for (size_t run_length = s->best.extents.extent[1] / 2; run_length; run_length /= 2) {
    for (size_t at = 0; run_length < s->best.extents.extent[1] &&
                        at + run_length <= s->best.extents.extent[1] && s->tries < MOST_TRIES;) {
      problem candidate = with_own_values(&s->best);
      for (size_t i = 0; i < MAX_INPUTS && candidate.values[i]; i++) {
        if (candidate.values[i]->len == candidate.extents.extent[1]) {
          g_array_remove_range(candidate.values[i], at, run_length);
        }
      }
      candidate.extents.extent[1] -= run_length;
      at += keep_if_failing(s, candidate) ? 0 : run_length;
    }
  }
}

// Only where that cannot make the input invalid, as it could a derived or conditioned one.
static void simplify_values(shrinker *s) {
  const operation *op = s->best.op;
  for (guint i = 0; !op->derive && !op->condition && i < s->best.values[0]->len; i++) {
    const double value = g_array_index(s->best.values[0], double, i);
    const double decade = pow(10, floor(log10(fabs(value))));
    const double plainer[] = {0, round(value / decade) * decade, round(value),
                              round(value / decade * 100) * decade / 100};
    for (size_t k = 0; k < G_N_ELEMENTS(plainer) && plainer[k] != value && (!k || isfinite(value));
         k++) {
      problem candidate = with_own_values(&s->best);
      g_array_index(candidate.values[0], double, i) = type_round(candidate.types.input, plainer[k]);
      if (keep_if_failing(s, candidate)) {
        break;
      }
    }
  }
}

static void shrink_inputs(shrinker *s, GStrvBuilder *needs) {
  if (s->best.source) {
    shrink_extents(s);
  }
  g_auto(problem) by_source = problem_copy(&s->best);
  if (s->code == FAULT_INCONSISTENT || s->code < FAULT_SPECIAL_VALUE) {
    return;
  }
  if (spell_out(s, true)) {
    remove_elements(s);
  } else if (shape_elements(&s->best.extents) > shape_extent(&s->best.extents, s->best.axis)) {
    g_strv_builder_add(needs, s->best.axis == shape_last_axis(&s->best.extents)
                                  ? "with several rows"
                                  : "on an axis other than the last");
  }
  if (shape_elements(&s->best.extents) <= MOST_SHOWN_ELEMENTS &&
      (s->best.values[0] || spell_out(s, false))) {
    simplify_values(s);
  } else if (by_source.source || by_source.files[0]) { // a case must fit on a line
    problem_clear(&s->best);
    s->best = problem_copy(&by_source);
  }
}

static void restate(shrinker *s, GStrv needs) {
  ledger *book = s->book;
  site_rest(book->subject->place);
  g_autoptr(dataset) data = problem_inputs(&s->best);
  outcome result = run(s, &s->best, data);
  if (!is_fault(result.error)) {
    g_clear_error(&result.error);
    return;
  }
  if (s->code == FAULT_HISTORY && result.error->code != FAULT_HISTORY) {
    result.error->code = FAULT_HISTORY;
    g_prefix_error(&result.error, "is right in a fresh process, but after another call it ");
  }
  ledger_restate_failure(book, &s->best, data, &result);
  if (needs[0]) {
    g_autofree char *when = g_strjoinv(" and ", needs);
    put_format(book->evidence, "cause", "it goes wrong only %s%s%s", when,
               *text_at(book->evidence, "cause") ? "; " : "", text_at(book->evidence, "cause"));
  }
}

void shrink_failure(ledger *book) {
  if (!book->failure ||
      book->failure->code == FAULT_HANG) { // each try would take the whole timeout
    return;
  }
  shrinker s = {book, book->failure->code, problem_copy(&book->failing), .tries = 0};
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (reproduce(&s)) {
    simplify_circumstances(&s, builder);
    shrink_inputs(&s, builder);
    g_auto(GStrv) needs = g_strv_builder_end(builder);
    restate(&s, needs);
  } else if (s.code == FAULT_HISTORY && book->failure->code != FAULT_HISTORY && !interrupted()) {
    g_prefix_error(&book->failure, "is right in a fresh process, but after other calls it ");
    put_text(book->evidence, "kind", "history");
  }
  problem_clear(&s.best);
}
