#include "harness/batches/batch_plan.h"

#include "harness/batches/batch.h"
#include "harness/errors.h"
#include "harness/tensors/tensor_writer.h"
#include "harness/verify/plan_large.h"
#include "reports/lists.h"

// More than either format spends on a tensor's name and headers, and on the manifest.
enum { BYTES_PER_TENSOR = 384, BYTES_PER_FILE = 4096 };

// Up to here each length of a line is a class of its own. Longer lines, and more lines, go by
// octave.
enum { MOST_EXACT_LENGTH = 1040, MOST_FEW_LINES = 1024 };

// The first of an octave of long lines is kept, unless it takes more than this part of the file.
enum { LONG_LINE_ONE_IN = 8 };

enum { BY_LENGTH, BY_PATTERN, CLASSIFICATIONS };

typedef struct {
  struct problem problem;
  depth least;
  size_t class[CLASSIFICATIONS];
  bool leads; // if it is the first of a class, it goes ahead of all that do not
  size_t bytes;
  size_t share; // the least that each class must get for it to be kept
} candidate;

static size_t stored_bytes(const struct problem *problem, tensor_format format) {
  parameters params;
  g_free(operation_parse_params(problem->op, problem->params, problem->types, &params));
  size_t bytes = 0;
  for (size_t i = 0; i < problem->op->input_count + params.input_count; i++) {
    const operand *role = input_role(problem->op, &params, i);
    const shape own = operand_shape(role, &problem->extents, problem->axis, problem->broadcast[i]);
    const element_type *type = stored_type(format, role->type ? role->type : problem->types.input);
    bytes += BYTES_PER_TENSOR + shape_elements(&own) * type->bytes;
  }
  return bytes;
}

static candidate candidate_of(const planned *task, tensor_format format) {
  return (candidate){.problem = task->problem,
                     .least = task->least,
                     .bytes = stored_bytes(&task->problem, format)};
}

static int by_depth(const void *a, const void *b) {
  return (int)((const candidate *)a)->least - (int)((const candidate *)b)->least;
}

static int by_share(const void *first, const void *second) {
  const size_t a = ((const candidate *)first)->share;
  const size_t b = ((const candidate *)second)->share;
  return (a > b) - (a < b);
}

static int by_simplicity(const void *a, const void *b) { return compare_simplicity(a, b); }

static void set_shares(GArray *candidates, size_t classification) {
  g_autoptr(GHashTable) spent = g_hash_table_new(NULL, NULL);
  EACH_STRUCT(candidate, each, candidates) {
    void *class = GSIZE_TO_POINTER(each->class[classification]);
    const size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(spent, class));
    g_hash_table_insert(spent, class, GSIZE_TO_POINTER(before + each->bytes));
    if (classification == BY_LENGTH) {
      each->share = !before && each->leads ? 0 : before + each->bytes;
    } else {
      each->share = MIN(each->share, before + each->bytes);
    }
  }
}

// Each class gets an equal share of the room, and what the small ones leave goes to the large. So
// no length is lost, nor any pattern at a size that there is room for. The sorts are stable.
static GArray *keep_what_fits(GArray *candidates, size_t most_bytes) {
  g_array_sort(candidates, by_depth);
  set_shares(candidates, BY_LENGTH);
  set_shares(candidates, BY_PATTERN);
  g_array_sort(candidates, by_share);
  GArray *kept = g_array_new(FALSE, FALSE, sizeof(struct problem));
  size_t room = most_bytes - BYTES_PER_FILE;
  EACH_STRUCT(const candidate, each, candidates) {
    if (each->bytes <= room) {
      room -= each->bytes;
      g_array_append_val(kept, each->problem);
    }
  }
  g_array_sort(kept, by_simplicity);
  return kept;
}

static void classify(candidate *next, size_t most_bytes) {
  const struct problem *problem = &next->problem;
  const size_t length = shape_extent(&problem->extents, problem->axis);
  const size_t lines = shape_elements(&problem->extents) / length;
  const size_t octave =
      g_bit_storage(length + length / 2); // lengths around a power of two share one
  next->class[BY_LENGTH] = (length <= MOST_EXACT_LENGTH ? length : MOST_EXACT_LENGTH + octave)
                               << 8 |
                           (lines <= MOST_FEW_LINES ? 0 : g_bit_storage(lines));
  next->class[BY_PATTERN] = (size_t)(problem->source - problem->op->patterns) << 8 | octave;
  next->leads = length > MOST_EXACT_LENGTH && next->bytes <= most_bytes / LONG_LINE_ONE_IN;
}

// The same lines, along the batch's axis. With dimensions on both sides of it, most lines go after
// it, so that their elements lie far apart.
static void lay_along_axis(struct problem *problem, int axis) {
  const size_t length = shape_extent(&problem->extents, problem->axis);
  const size_t lines = shape_elements(&problem->extents) / length;
  shape extents = {.rank = MIN(axis < 0 ? MAX(-axis, 2) : axis + 2, ULPB_MAX_RANK)};
  problem->axis = axis < 0 ? extents.rank + axis : (size_t)axis;
  for (size_t d = 0; d < extents.rank; d++) {
    extents.extent[d] = 1;
  }
  const size_t last = extents.rank - 1;
  const size_t few = lines % 2 == 0 ? 2 : (lines % 3 == 0 ? 3 : 1);
  extents.extent[0] = problem->axis == last ? lines : (problem->axis ? few : 1);
  extents.extent[last] = lines / extents.extent[0];
  extents.extent[problem->axis] = length;
  problem->extents = extents;
  memset(problem->broadcast, 0, sizeof problem->broadcast);
}

// The plan draws parameters for some problems, and broadcasts for the inputs that those bring in.
static void fit_to_batch(struct problem *problem, const struct problem *base, batch_scope scope) {
  problem->params = base->params;
  parameters params;
  g_free(operation_parse_params(base->op, base->params, base->types, &params));
  for (size_t i = 0; i < MAX_INPUTS; i++) {
    const bool is_there = i < base->op->input_count + params.input_count;
    problem->broadcast[i] = is_there && scope.broadcasts ? problem->broadcast[i] : 0;
  }
  const bool needs_shape =
      problem_broadcasts(problem) || (base->op->is_causal && base->op->is_causal(&params));
  if (!needs_shape || scope.axis != -1 || problem->extents.rank < 2 ||
      problem->axis != shape_last_axis(&problem->extents)) {
    lay_along_axis(problem, scope.axis);
  }
}

GArray *batch_plan(const struct problem *base, batch_scope scope) {
  g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(candidate));
  if (operation_can_sweep(base->op, base->types) && base->types.input->bytes == 2) {
    planned every_value = {.problem = *base};
    every_value.problem.is_sweep = true;
    every_value.problem.extents = matrix(256, 256);
    every_value.problem.axis = 1;
    candidate next = candidate_of(&every_value, scope.format);
    next.leads = true;
    g_array_append_val(candidates, next);
  }
  g_autoptr(GArray) plan =
      plan_generated(base, (plan_scope){.most = DEPTH_NATIVE, .one_in = 1, .large = NO_LARGE});
  EACH_STRUCT(planned, task, plan) {
    if (shape_elements(&task->problem.extents) && !task->problem.placement.threads) {
      fit_to_batch(&task->problem, base, scope);
      candidate next = candidate_of(task, scope.format);
      classify(&next, scope.most_bytes);
      g_array_append_val(candidates, next);
    }
  }
  return keep_what_fits(candidates, scope.most_bytes);
}

// Where not every pattern fits, a tensor with lines of several kinds goes first, and then the first
// pattern of each kind.
static void add_shape(GArray *candidates, const struct problem *base, size_t number, size_t room,
                      tensor_format format) {
  g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GArray) plan = plan_for_shape(base);
  EACH_STRUCT(planned, task, plan) {
    if (task->problem.placement.threads) {
      continue;
    }
    task->problem.params = base->params;
    task->problem.period = 0;
    candidate next = candidate_of(task, format);
    next.class[BY_LENGTH] = next.class[BY_PATTERN] = number;
    next.leads = true;
    next.least =
        g_hash_table_add(kinds, (void *)task->problem.source->kind) ? DEPTH_NATIVE : DEPTH_THOROUGH;
    g_array_append_val(candidates, next);
    if (task_index == 0 && next.bytes * pattern_count(base->op->patterns) > room) {
      next.least = DEPTH_CORE;
      next.problem.assorted = true;
      repeat_lines(&next.problem);
      g_array_append_val(candidates, next);
    }
  }
}

GArray *batch_plan_for_shapes(const GArray *shaped, batch_scope scope, size_t *left_out,
                              GError **error) {
  g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(candidate));
  size_t least_bytes = BYTES_PER_FILE;
  EACH_STRUCT(const struct problem, base, shaped) {
    least_bytes += stored_bytes(base, scope.format);
    if (least_bytes > scope.most_bytes) {
      fail(error, ERROR_BAD_INPUT, "one call on each shape takes more than the limit of %zu MiB",
           scope.most_bytes >> 20);
      return NULL;
    }
    add_shape(candidates, base, base_index, scope.most_bytes / shaped->len, scope.format);
  }
  GArray *kept = keep_what_fits(candidates, scope.most_bytes);
  *left_out = candidates->len - kept->len;
  return kept;
}
