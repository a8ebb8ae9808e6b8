#include "harness/verify/shrink_inputs.h"

#include <math.h>

#include "harness/errors.h"

enum { MOST_SPELT_ELEMENTS = 1 << 15 };

static char *without_assignment(const char *params, guint index) {
  g_auto(GStrv) assignments = g_strsplit(params, ",", -1);
  GString *rest = g_string_new(NULL);
  for (guint i = 0; assignments[i]; i++) {
    if (i != index) {
      g_string_append_printf(rest, "%s%s", rest->len ? "," : "", assignments[i]);
    }
  }
  return g_string_free(rest, FALSE);
}

// From the last, since an optional input needs those before it.
static void drop_parameters(shrinker *s) {
  g_auto(GStrv) assignments = g_strsplit(s->best.params, ",", -1);
  for (guint i = g_strv_length(assignments); i--;) {
    g_autofree char *text = without_assignment(s->best.params, i);
    parameters params;
    g_autofree char *defect = operation_parse_params(s->best.op, text, s->best.types, &params);
    if (!defect) {
      struct problem candidate = problem_copy(&s->best);
      const size_t inputs = candidate.op->input_count + params.input_count;
      candidate.params = *text ? g_intern_string(text) : NULL;
      memset(candidate.broadcast + inputs, 0, MAX_INPUTS - inputs);
      keep_if_failing(s, candidate);
    }
  }
}

// Of an operation that always has parameters, so that only those that matter are shown.
static void simplify_parameters(shrinker *s) {
  const operation *op = s->best.op;
  drop_parameters(s);
  for (size_t i = op->input_count; i < op->input_count + op->optional_count; i++) {
    if (s->best.broadcast[i]) {
      TRY_WITH(s, broadcast[i], 0);
    }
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
  struct problem candidate = problem_spelt_out(&s->best, data, line_index);
  if (line_index != SIZE_MAX) {
    candidate.extents = (shape){2, {1, data->length}};
    candidate.axis = 1;
    for (size_t i = 0; i < data->input_count; i++) {
      candidate.broadcast[i] = (candidate.broadcast[i] >> data->axis & 1) << 1;
    }
  }
  return keep_if_failing(s, candidate);
}

// All values written out as a matrix. To an elementwise kernel, dense rows are one long row.
static bool spell_out_as_matrix(shrinker *s, const dataset *data) {
  const size_t count = data->lines * data->length;
  if (!count || count > MOST_SPELT_ELEMENTS || problem_broadcasts(&s->best)) {
    return false;
  }
  struct problem candidate = problem_spelt_out(&s->best, data, SIZE_MAX);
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
  // A causal row on its own is another problem.
  const bool right_alone = known && s->last_passed && data->lines > 1 && data->causal_rows == 1;
  if (right_alone && !s->best.after && !s->best.prior && data->op->along_axis &&
      !s->best.placement.far_apart) {
    g_strv_builder_add(needs, s->best.axis != shape_last_axis(&s->best.extents)
                                  ? "on an axis other than the last"
                              : data->lines * data->length > MOST_SPELT_ELEMENTS
                                  ? "in a large tensor: the same row alone comes out right"
                                  : "with several rows");
  }
  return spell_out_as_matrix(s, data);
}

static struct problem with_own_values(const struct problem *problem) {
  struct problem copy = *problem;
  for (size_t i = 0; i < MAX_INPUTS && copy.values[i]; i++) {
    copy.values[i] = g_array_copy(copy.values[i]);
  }
  return copy;
}

// A matrix less `count` of its indices in one dimension. Its values are in line order.
static struct problem without_run(const struct problem *matrix, size_t dimension, size_t at,
                                  size_t count) {
  struct problem result = with_own_values(matrix);
  for (size_t i = 0; i < MAX_INPUTS && result.values[i]; i++) {
    const bool is_shared = matrix->op->inputs[i].extent == EXTENT_ALONG_AXIS;
    const size_t lines = is_shared ? 1 : matrix->extents.extent[!matrix->axis];
    const size_t length = result.values[i]->len / lines; // 1 if it is per line or broadcast
    if (dimension != matrix->axis && !is_shared) {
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

static void simplify_value(shrinker *s, size_t input, const element_type *type, guint index) {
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
    struct problem candidate = with_own_values(&s->best);
    g_array_index(candidate.values[input], double, index) = type_round(type, plainer[k]);
    if (keep_if_failing(s, candidate)) {
      return;
    }
  }
}

// Only where that cannot make the input invalid, as it could a derived or conditioned one.
static void simplify_values(shrinker *s, const dataset *data) {
  const operation *op = s->best.op;
  const size_t count = MIN(data->input_count, op->input_count + op->optional_count);
  for (size_t input = 0; !op->derive && !op->condition && input < count; input++) {
    for (guint i = 0; i < s->best.values[input]->len; i++) {
      simplify_value(s, input, data->input[input].type, i);
    }
  }
}

// An elementwise result should not depend on its neighbours, its position or the length.
static bool is_right_alone(shrinker *s) {
  if (s->best.op->along_axis || s->best.after || s->best.prior || !s->culprit.found ||
      shape_elements(&s->best.extents) < 2) {
    return false;
  }
  g_autoptr(dataset) data = problem_inputs(&s->best);
  const size_t start = dataset_line_start(data, 0, s->culprit.index);
  const line in = dataset_line(data, start);
  struct problem alone = {s->best.op, s->best.types, s->best.params, {2, {1, 1}}, .axis = 1};
  for (size_t i = 0; i < data->input_count; i++) {
    alone.values[i] = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(double)),
                                          &in.input[i][s->culprit.index - start], 1);
  }
  g_auto(owned_problem) pair = problem_copy(&alone);
  if (keep_if_failing(s, alone) || !s->last_passed) {
    return false;
  }
  if (problem_broadcasts(&s->best)) { // two of it are the least that can be broadcast to
    pair.extents.extent[1] = 2;
    for (size_t i = 0; i < data->input_count; i++) {
      pair.broadcast[i] = data->input[i].count < data->lines * data->length ? 1 << 1 : 0;
    }
    keep_if_failing(s, problem_copy(&pair));
  }
  return true;
}

void shrink_inputs(shrinker *s, GStrvBuilder *needs) {
  const bool by_position = is_right_alone(s);
  if (s->best.source && s->best.params && s->best.op->usual_params) {
    simplify_parameters(s);
  }
  if (s->best.source) {
    shrink_extents(s);
  }
  if (s->code == FAULT_RACE) { // the less it has to show in, the less surely it is replayed
    return;
  }
  g_auto(owned_problem) by_source = problem_copy(&s->best);
  if (make_matrix(s, needs)) {
    remove_runs(s, !s->best.axis);
    remove_runs(s, s->best.axis);
  }
  if (by_position && s->code >= FAULT_SPECIAL_VALUE) {
    g_strv_builder_add(needs, problem_broadcasts(&s->best)
                                  ? "with a broadcast input"
                                  : "among other elements: the same input alone comes out right");
  }
  g_autoptr(dataset) data = problem_inputs(&s->best);
  if (shape_elements(&s->best.extents) <= MOST_SHOWN_VALUES &&
      (s->best.values[data->input_count - 1] || spell_out(s, data, SIZE_MAX))) {
    simplify_values(s, data);
  } else if (by_source.source || by_source.files[0] ||
             by_source.is_sweep) { // it must fit on a line
    problem_clear(&s->best);
    s->best = problem_copy(&by_source);
  }
}
