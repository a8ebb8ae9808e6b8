#include "harness/problems/assignments.h"

#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/io/shape_list.h"

// One extent per input, or one for all.
typedef struct {
  size_t count;
  shape extents[MAX_INPUTS];
  int axis; // G_MININT if it has none of its own
} user_shape;

static void assignment_free(void *pointer) {
  assignment *each = pointer;
  g_array_unref(each->problems);
  g_clear_pointer(&each->kernels, g_ptr_array_unref);
  g_free(each);
}

static void read_shape_file(const char *path, GArray *shapes) {
  GError *error = NULL;
  gboolean ignored = FALSE;
  g_autoptr(GArray) listed = g_array_new(FALSE, FALSE, sizeof(listed_shape));
  g_autoptr(GBytes) contents = read_file(path, &error);
  if (!contents || !shape_list_parse(contents, listed, &ignored, &error)) {
    die("%s: %s", path, error->message);
  }
  if (ignored) {
    tell("%s: of benchdnn's options, only --axis and --reset count here", path);
  }
  for (guint i = 0; i < listed->len; i++) {
    const listed_shape *each = &g_array_index(listed, listed_shape, i);
    g_array_append_vals(shapes, &(user_shape){1, {each->extents}, each->axis}, 1);
  }
}

static void read_shape(const char *text, GArray *shapes) {
  g_auto(GStrv) parts = g_strsplit(*text ? text : " ", ":", MAX_INPUTS);
  user_shape next = {.axis = G_MININT};
  for (; parts[next.count]; next.count++) {
    const char *defect = shape_parse(parts[next.count], &next.extents[next.count]);
    if (defect) {
      die("the shape '%s' is refused: %s", text, defect);
    }
  }
  g_array_append_val(shapes, next);
}

assignments *assignments_new(const options *given, bool one_call) {
  if ((given->inputs || given->values) && (given->shapes || given->shape_file)) {
    die("--shape is for generated inputs, so it cannot go with --input or --values");
  }
  if (given->inputs && given->values) {
    die("give the tensors by --input or by --values, so that their order is clear");
  }
  if (given->axis && !brings_problems(given)) {
    die("--axis needs --shape or --input");
  }
  assignments *list = g_new(assignments, 1);
  *list = (assignments){given,
                        g_ptr_array_new_with_free_func((GDestroyNotify)tensor_file_free),
                        g_array_new(FALSE, FALSE, sizeof(user_shape)),
                        g_ptr_array_new_with_free_func(assignment_free),
                        g_hash_table_new_full(NULL, NULL, NULL, g_free),
                        g_hash_table_new(NULL, NULL),
                        one_call};
  tensor_files_read(given->inputs, list->files);
  for (guint i = 0; i < count_of(given->values); i++) {
    g_ptr_array_add(list->files, tensor_from_text(given->values[i]));
  }
  for (guint i = 0; i < count_of(given->shapes); i++) {
    read_shape(given->shapes[i], list->shapes);
  }
  if (given->shape_file) {
    read_shape_file(given->shape_file, list->shapes);
  }
  return list;
}

void assignments_free(assignments *list) {
  g_ptr_array_unref(list->all);
  g_ptr_array_unref(list->files);
  g_array_unref(list->shapes);
  g_hash_table_unref(list->defects);
  g_hash_table_unref(list->used);
  g_free(list);
}

static char *set_axis(const options *given, problem *what, int own_axis) {
  const gint64 rank = (gint64)MAX(what->extents.rank, 1);
  g_autofree char *text = given->axis ? g_strdup(given->axis)
                                      : g_strdup_printf("%d", own_axis == G_MININT ? -1 : own_axis);
  gint64 axis = 0;
  if (!g_ascii_string_to_signed(text, 10, -rank, rank - 1, &axis, NULL)) {
    die("axis '%s' is out of range for the shape %s, whose axes are %d to %d", text,
        shape_text(&what->extents), (int)-rank, (int)rank - 1);
  }
  what->axis = what->op->along_axis ? (size_t)(axis < 0 ? axis + rank : axis)
                                    : shape_last_axis(&what->extents);
  if (what->op->last_axis_only && what->axis != shape_last_axis(&what->extents)) {
    return g_strdup_printf("%s works on the last axis only", what->op->name);
  }
  if (what->op->along_axis && shape_extent(&what->extents, what->axis) > MAX_LINE_LENGTH) {
    return g_strdup("the axis is longer than the limit of 2^25 elements");
  }
  return NULL;
}

static const operand *role_of(const problem *what, const parameters *params, size_t input) {
  return input < what->op->input_count ? &what->op->inputs[input]
                                       : &params->inputs[input - what->op->input_count];
}

// The operation's own inputs broadcast against each other; those of parameters must fit into that.
static char *set_shape(const options *given, problem *what, const parameters *params,
                       const user_shape *shapes) {
  what->extents = shapes->extents[0];
  for (size_t i = 1; i < MIN(shapes->count, what->op->input_count); i++) {
    if (role_of(what, params, i)->extent == EXTENT_BROADCAST &&
        !shape_broadcast(&what->extents, &shapes->extents[i])) {
      g_autofree char *first = shape_text(&what->extents);
      g_autofree char *second = shape_text(&shapes->extents[i]);
      return g_strdup_printf("the shapes %s and %s do not broadcast", first, second);
    }
  }
  const char *excess = shape_excess(&what->extents);
  char *defect = excess ? g_strconcat("the broadcast shape is refused: ", excess, NULL)
                        : set_axis(given, what, shapes->axis);
  for (size_t i = 0; i < shapes->count && !defect; i++) {
    const operand *role = role_of(what, params, i);
    shape expected = what->extents;
    const shape raised = shape_at_rank(&shapes->extents[i], expected.rank);
    for (size_t d = 0; d < expected.rank; d++) {
      if (role->extent == EXTENT_PER_LINE && d == what->axis) {
        expected.extent[d] = MIN(expected.extent[d], 1);
      } else if (role->extent == EXTENT_BROADCAST && raised.extent[d] == 1 &&
                 expected.extent[d] != 1) {
        what->broadcast[i] |= 1u << d;
        expected.extent[d] = 1;
      }
    }
    if (!shape_equal(&raised, &expected)) {
      g_autofree char *has = shape_text(&shapes->extents[i]);
      g_autofree char *needs =
          shape_text(role->extent == EXTENT_BROADCAST ? &what->extents : &expected);
      defect = g_strdup_printf(role->extent == EXTENT_BROADCAST
                                   ? "%s has the shape %s, which does not broadcast to %s"
                                   : "%s has the shape %s, where it needs %s",
                               role->name, has, needs);
    }
  }
  return defect;
}

// A file suits an input of its own type, and any whose type was asked for with --types. Values that
// were typed out are f32 unless told otherwise.
static bool suits(const options *given, const tensor_file *file, const operand *role,
                  type_pair types) {
  const element_type *type = role->type ? role->type : types.input;
  return given->types ||
         (file->argument ? file->type == type : role->type || type->code == ULPB_F32);
}

static char *add_files(assignments *list, assignment *next, const parameters *params) {
  const operation *op = next->base.op;
  const size_t most = op->input_count + params->input_count;
  size_t least = 0;
  while (least < most && role_of(&next->base, params, least)->extent != EXTENT_PER_LINE) {
    least++;
  }
  const size_t group = list->one_call ? list->files->len : least;
  if (group < MAX(least, 1) || group > most || list->files->len % group ||
      (group > 1 && !list->given->ops && !list->given->params && !list->given->backends)) {
    return g_strdup_printf("%s takes %zu input%s to a call, but %u %s given", op->name, least,
                           least == 1 ? "" : "s", list->files->len,
                           list->files->len == 1 ? "is" : "are");
  }
  for (size_t first = 0; first < list->files->len; first += group) {
    problem what = next->base;
    user_shape shapes = {.count = group, .axis = G_MININT};
    bool suited = true;
    for (size_t i = 0; i < group; i++) {
      what.files[i] = list->files->pdata[first + i];
      shapes.extents[i] = what.files[i]->extents;
      suited &= suits(list->given, what.files[i], role_of(&what, params, i), what.types);
    }
    char *defect = suited ? set_shape(list->given, &what, params, &shapes) : NULL;
    if (defect) {
      return defect;
    }
    for (size_t i = 0; suited && i < group; i++) {
      const element_type *own = role_of(&what, params, i)->type;
      g_hash_table_insert(list->used, (void *)what.files[i],
                          (void *)(own ? own : what.types.input));
    }
    g_array_append_vals(next->problems, &what, suited);
  }
  return NULL;
}

static char *add_shapes(const assignments *list, assignment *next, const parameters *params) {
  for (guint i = 0; i < list->shapes->len; i++) {
    const user_shape *shapes = &g_array_index(list->shapes, user_shape, i);
    problem what = next->base;
    char *defect = shapes->count > what.op->input_count + params->input_count
                       ? g_strdup_printf("--shape gives more inputs than %s has", what.op->name)
                       : set_shape(list->given, &what, params, shapes);
    if (defect) {
      return defect;
    }
    g_array_append_val(next->problems, what);
  }
  return NULL;
}

void assignments_offer(assignments *list, const operation *op, type_pair types,
                       GPtrArray *kernels) {
  const options *given = list->given;
  g_autofree char *text = given->params ? g_strjoinv(",", given->params) : NULL;
  assignment *next = g_new(assignment, 1);
  *next = (assignment){{op, types, g_intern_string(text), .where.threads = (size_t)given->threads,
                        .seed = (uint64_t)given->seed},
                       g_array_new(FALSE, FALSE, sizeof(problem)),
                       kernels ? g_ptr_array_ref(kernels) : NULL};
  parameters params = {0};
  char *defect = text || list->files->len ? operation_parse_params(op, text, types, &params) : NULL;
  if (!defect) {
    defect = list->files->len ? add_files(list, next, &params) : add_shapes(list, next, &params);
  }
  if (!defect && (next->problems->len || !brings_problems(given))) {
    g_ptr_array_add(list->all, next);
    return;
  }
  assignment_free(next);
  // Of an operation's types, the first that the files suit is the one that the user meant.
  if (defect && !g_hash_table_contains(list->defects, op) &&
      (!list->files->len || suits(given, list->files->pdata[0], &op->inputs[0], types))) {
    g_hash_table_insert(list->defects, (void *)op, defect);
  } else {
    g_free(defect);
  }
}

static gboolean is_for(const void *each, const void *op) {
  return ((const assignment *)each)->base.op == op;
}

void assignments_check(const assignments *list) {
  const options *given = list->given;
  for (const operation *const *op = all_operations(); *op; op++) {
    const char *defect = g_hash_table_lookup(list->defects, *op);
    const bool all_failed =
        !list->all->len && (given->params || given->backends || !list->files->len);
    if (defect && (given->ops || all_failed) &&
        !g_ptr_array_find_with_equal_func(list->all, *op, is_for, NULL)) {
      die("%s", defect);
    }
  }
  for (guint i = 0; i < list->files->len; i++) {
    const tensor_file *file = list->files->pdata[i];
    const element_type *used_as = g_hash_table_lookup(list->used, file);
    if (!used_as) {
      die("%s holds %s, which no selected kernel takes here; --types converts it", file->name,
          file->type->name);
    }
    if (used_as != file->type && file->argument) {
      tell("%s holds %s, which is rounded to %s", file->name, file->type->name, used_as->name);
    }
  }
}
