#include "harness/verify/shrink.h"

#include <math.h>

#include "harness/errors.h"
#include "harness/io/interrupt.h"
#include "reports/results.h"

enum { MOST_TRIES = 600, MOST_SPELT_ELEMENTS = 1 << 15, MOST_SHOWN_ELEMENTS = 64 };
#define MOST_ELEMENTS_TRIED 1e8
#define CLEAR_EXCESS 4.0
#define COST_OF_A_BOOT 3e6 // in elements, where a fault costs an emulator its life

typedef struct {
  ledger *book;
  int code; // of the fault that a smaller problem must have too
  problem best;
  finding culprit;
  double least_excess; // over its bound, so that a clear error does not shrink to a marginal one
  bool last_passed;
  int tries;
  double cost;
} shrinker;

static outcome run(shrinker *s, const problem *which, dataset *data) {
  standard fresh = standard_for(s->book->given, kernel_claim(s->book->subject));
  const bool restarts = which->after || s->code == FAULT_HISTORY;
  if (restarts) {
    site_rest(s->book->subject->place);
  }
  dataset_estimate(data);
  const outcome result =
      attempt(s->book->subject, &fresh, which, data, (known_errors){INFINITY, INFINITY});
  const bool reboots =
      (restarts || is_misconduct(result.error)) && !s->book->subject->place->where->shares_memory;
  s->tries++;
  s->cost += (double)shape_elements(&which->extents) + (reboots ? COST_OF_A_BOOT : 0);
  return result;
}

// Keeps the candidate if it fails alike. It may own its values, and then gives them up.
static bool keep_if_failing(shrinker *s, problem candidate) {
  g_auto(problem) owned = candidate;
  s->last_passed = false;
  if (s->tries >= MOST_TRIES || s->cost > MOST_ELEMENTS_TRIED || interrupted()) {
    return false;
  }
  g_autoptr(dataset) data = problem_inputs(&candidate);
  const outcome result = run(s, &candidate, data);
  g_autoptr(GError) error = result.error;
  const bool alike = error && (error->code == s->code ||
                               (s->code == FAULT_HISTORY && error->code >= FAULT_HISTORY));
  s->last_passed = !error;
  if (!alike || (s->code == FAULT_ACCURACY && share_of_bound(&result.culprit) < s->least_excess)) {
    return false;
  }
  problem_clear(&s->best);
  s->best = problem_copy(&candidate);
  s->culprit = result.culprit;
  return true;
}

static bool try_changed(shrinker *s, size_t offset, const void *value, size_t bytes) {
  problem candidate = problem_copy(&s->best);
  memcpy((char *)&candidate + offset, value, bytes);
  return keep_if_failing(s, candidate);
}

// The best problem, with one field changed.
#define TRY_WITH(s, field, value)                                                                  \
  try_changed(s, (size_t)((char *)&(s)->best.field - (char *)&(s)->best),                          \
              (__typeof__((s)->best.field)[]){value}, sizeof((s)->best.field))

// A wrong value that a fresh process does not give comes of earlier calls: find one that will do.
static bool reproduce(shrinker *s) {
  site_rest(s->book->subject->place);
  if (s->code != FAULT_INCONSISTENT && TRY_WITH(s, after, 0)) {
    s->least_excess = MIN(sqrt(MAX(share_of_bound(&s->culprit), 1)), CLEAR_EXCESS);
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

static bool try_position(shrinker *s, bool at_start, size_t gap, size_t skew) {
  placement where = s->best.where;
  where.at_start = at_start;
  where.gap = gap;
  where.skew = skew;
  return TRY_WITH(s, where, where);
}

// Alignment matters if tensors that start on a page come out right. They are then placed from the
// start, where a shorter length keeps their alignment.
static bool needs_misalignment(shrinker *s) {
  const bool needs_guard_page = s->code == FAULT_OUT_OF_BOUNDS && !s->best.where.at_start;
  if (needs_guard_page || try_position(s, true, 0, 0) || !s->last_passed) {
    (void)(try_position(s, false, 0, 0) || try_position(s, true, 0, 0));
    return false;
  }
  for (size_t shift = 1; shift < 16; shift++) {
    if (try_position(s, true, shift, 0) || try_position(s, true, 0, shift)) {
      break;
    }
  }
  return true;
}

// Whether the failure went away, and did not merely change or fade, without a circumstance.
#define NEEDS(s, field, without) (!TRY_WITH(s, field, without) && (s)->last_passed)

// Drops each circumstance that the failure can do without, and lists the others.
static void simplify_circumstances(shrinker *s, GStrvBuilder *needs) {
  const placement was = s->best.where;
  if (was.threads > 1 && NEEDS(s, where.threads, 0)) {
    g_strv_builder_add(needs, "with threads");
  }
  if (was.in_place && NEEDS(s, where.in_place, 0)) {
    g_strv_builder_add(needs, "in place");
  }
  if (was.far_apart && NEEDS(s, where.far_apart, false)) {
    g_strv_builder_add(needs, "where offsets do not fit in 32 bits");
  }
  const bool needs_input_layout = was.input && NEEDS(s, where.input, LAYOUT_DENSE);
  if ((was.output && NEEDS(s, where.output, LAYOUT_DENSE)) || needs_input_layout) {
    g_strv_builder_add(needs, "on data that is not dense");
  }
  if (needs_misalignment(s)) {
    g_strv_builder_add(needs, "at some alignments");
  }
  if (s->best.params && !s->best.op->usual_params && s->best.source && NEEDS(s, params, NULL)) {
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

// Writes out the values of one line as a problem of its own, or of all if `line_index` is SIZE_MAX.
static bool spell_out(shrinker *s, const dataset *data, size_t line_index) {
  const size_t count = (line_index == SIZE_MAX ? data->lines : 1) * data->length;
  s->last_passed = false;
  if (!count || !data->lines || count > MOST_SPELT_ELEMENTS) {
    return false;
  }
  problem candidate = problem_spelt_out(&s->best, data, line_index);
  if (line_index != SIZE_MAX) {
    candidate.extents = (shape){2, {1, data->length}};
    candidate.axis = 1;
    for (size_t i = 0; i < data->input_count; i++) {
      candidate.broadcast[i] = (candidate.broadcast[i] >> data->axis & 1) << 1;
    }
  }
  return keep_if_failing(s, candidate);
}

static bool is_broadcast(const problem *which) {
  static const uint8_t NONE[MAX_INPUTS] = {0};
  return memcmp(which->broadcast, NONE, sizeof NONE) != 0;
}

// All values written out as a matrix. To an elementwise kernel, dense rows are one long row.
static bool spell_out_as_matrix(shrinker *s, const dataset *data) {
  const size_t count = data->lines * data->length;
  if (!count || count > MOST_SPELT_ELEMENTS || is_broadcast(&s->best)) {
    return false;
  }
  problem candidate = problem_spelt_out(&s->best, data, SIZE_MAX);
  const size_t length = data->op->along_axis ? data->length : count;
  candidate.axis = data->axis == shape_last_axis(&data->extents);
  candidate.extents = (shape){.rank = 2};
  candidate.extents.extent[candidate.axis] = length;
  candidate.extents.extent[!candidate.axis] = count / length;
  return keep_if_failing(s, candidate);
}

// Of the wrong element's line; for misconduct, which has no such element, of any of the first few;
// failing that, of all lines.
static bool make_matrix(shrinker *s, GStrvBuilder *needs) {
  g_autoptr(dataset) data = problem_inputs(&s->best);
  const bool per_line = data->op->outputs[s->culprit.output].extent == EXTENT_PER_LINE;
  const bool known = s->culprit.found;
  const size_t first = known ? s->culprit.index / (per_line ? 1 : data->length) : 0;
  for (size_t i = 0; i < (known ? 1 : MIN(data->lines, END_PROBES)); i++) {
    if (spell_out(s, data, first + i)) {
      return true;
    }
  }
  const bool right_alone = known && s->last_passed && data->lines > 1;
  if (right_alone && !s->best.after && data->op->along_axis && !s->best.where.far_apart) {
    g_strv_builder_add(needs, s->best.axis == shape_last_axis(&s->best.extents)
                                  ? "with several rows"
                                  : "on an axis other than the last");
  }
  return spell_out_as_matrix(s, data);
}

static problem with_own_values(const problem *which) {
  problem copy = *which;
  for (size_t i = 0; i < MAX_INPUTS && copy.values[i]; i++) {
    copy.values[i] = g_array_copy(copy.values[i]);
  }
  return copy;
}

// A matrix less `count` of its indices in one dimension. Its values are in line order.
static problem without_run(const problem *matrix, size_t dimension, size_t at, size_t count) {
  problem result = with_own_values(matrix);
  const size_t lines = matrix->extents.extent[!matrix->axis];
  for (size_t i = 0; i < MAX_INPUTS && result.values[i]; i++) {
    const size_t length = result.values[i]->len / lines; // 1 if it is per line or broadcast
    if (dimension != matrix->axis) {
      g_array_remove_range(result.values[i], at * length, count * length);
    }
    for (size_t row = lines; dimension == matrix->axis && length > 1 && row--;) {
      g_array_remove_range(result.values[i], row * length + at, count);
    }
  }
  result.extents.extent[dimension] -= count;
  return result;
}

// Removes ever shorter runs.
static void remove_runs(shrinker *s, size_t dimension) {
  const size_t *extent = &s->best.extents.extent[dimension];
  for (size_t count = *extent / 2; count; count /= 2) {
    for (size_t at = 0; count < *extent && at + count <= *extent && s->tries < MOST_TRIES;) {
      at += keep_if_failing(s, without_run(&s->best, dimension, at, count)) ? 0 : count;
    }
  }
}

static void simplify_value(shrinker *s, size_t input, guint index) {
  const double value = g_array_index(s->best.values[input], double, index);
  const double decade = pow(10, floor(log10(fabs(value))));
  const double plainer[] = {0, fabs(value) > 1000 ? copysign(200, value) : 0,
                            round(value / decade) * decade, round(value),
                            round(value / decade * 100) * decade / 100};
  for (size_t k = 0; k < (isfinite(value) ? G_N_ELEMENTS(plainer) : 1) && plainer[k] != value;
       k++) {
    if (k && plainer[k] == 0) {
      continue;
    }
    problem candidate = with_own_values(&s->best);
    g_array_index(candidate.values[input], double, index) =
        type_round(candidate.types.input, plainer[k]);
    if (keep_if_failing(s, candidate)) {
      return;
    }
  }
}

// Only where that cannot make the input invalid, as it could a derived or conditioned one.
static void simplify_values(shrinker *s) {
  const operation *op = s->best.op;
  for (size_t input = 0; !op->derive && !op->condition && input < op->input_count; input++) {
    for (guint i = 0; i < s->best.values[input]->len; i++) {
      simplify_value(s, input, i);
    }
  }
}

// An elementwise result should not depend on its neighbours, its position or the length.
static bool is_right_alone(shrinker *s) {
  if (s->best.op->along_axis || s->best.after || !s->culprit.found ||
      shape_elements(&s->best.extents) < 2) {
    return false;
  }
  g_autoptr(dataset) data = problem_inputs(&s->best);
  const size_t start = dataset_line_start(data, 0, s->culprit.index);
  const line in = dataset_line(data, start);
  problem alone = {s->best.op, s->best.types, s->best.params, {2, {1, 1}}, .axis = 1};
  for (size_t i = 0; i < data->input_count; i++) {
    alone.values[i] = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(double)),
                                          &in.input[i][s->culprit.index - start], 1);
  }
  g_auto(problem) pair = problem_copy(&alone);
  if (keep_if_failing(s, alone) || !s->last_passed) {
    return false;
  }
  if (is_broadcast(&s->best)) { // two of it are the least that can be broadcast to
    pair.extents.extent[1] = 2;
    for (size_t i = 0; i < data->input_count; i++) {
      pair.broadcast[i] = data->input[i].count < data->lines * data->length ? 1 << 1 : 0;
    }
    keep_if_failing(s, problem_copy(&pair));
  }
  return true;
}

static void shrink_inputs(shrinker *s, GStrvBuilder *needs) {
  const bool by_position = is_right_alone(s);
  if (s->best.source) {
    shrink_extents(s);
  }
  g_auto(problem) by_source = problem_copy(&s->best);
  if (make_matrix(s, needs)) {
    remove_runs(s, !s->best.axis);
    remove_runs(s, s->best.axis);
  }
  if (by_position && s->code >= FAULT_SPECIAL_VALUE) {
    g_strv_builder_add(needs, is_broadcast(&s->best)
                                  ? "with a broadcast input"
                                  : "among other elements: the same input alone comes out right");
  }
  g_autoptr(dataset) data = problem_inputs(&s->best);
  if (shape_elements(&s->best.extents) <= MOST_SHOWN_ELEMENTS &&
      (s->best.values[data->input_count - 1] || spell_out(s, data, SIZE_MAX))) {
    simplify_values(s);
  } else if (by_source.source || by_source.files[0] ||
             by_source.is_sweep) { // it must fit on a line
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
    // A guess from one wrong number would blame the arithmetic, which is right elsewhere.
    const char *guess = s->code == FAULT_SPECIAL_VALUE ? text_at(book->evidence, "cause") : "";
    g_autofree char *when = g_strjoinv(" and ", needs);
    put_format(book->evidence, "cause", "it goes wrong only %s%s%s", when, *guess ? "; " : "",
               guess);
  }
}

// Each try would take the whole timeout, so the input is only written out.
static void show_hanging_input(ledger *book) {
  const size_t count = shape_elements(&book->failing.extents);
  if (count && count <= MOST_SHOWN_ELEMENTS) {
    g_autoptr(dataset) data = problem_inputs(&book->failing);
    g_auto(problem) spelt = problem_spelt_out(&book->failing, data, SIZE_MAX);
    ledger_restate_failure(book, &spelt, data, &(outcome){.error = g_error_copy(book->failure)});
  }
}

void shrink_failure(ledger *book) {
  if (!book->failure) {
    return;
  }
  if (book->failure->code == FAULT_HANG) {
    show_hanging_input(book);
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
