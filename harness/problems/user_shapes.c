#include "harness/problems/user_shapes.h"

#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/io/shape_list.h"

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

GArray *user_shapes_read(const options *given) {
  GArray *shapes = g_array_new(FALSE, FALSE, sizeof(user_shape));
  for (guint i = 0; i < count_of(given->shapes); i++) {
    read_shape(given->shapes[i], shapes);
  }
  if (given->shape_file) {
    read_shape_file(given->shape_file, shapes);
  }
  return shapes;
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

// The operation's own inputs broadcast against each other; those of parameters must fit into that.
char *user_shape_apply(const options *given, problem *what, const parameters *params,
                       const user_shape *shapes) {
  what->extents = shapes->extents[0];
  for (size_t i = 1; i < MIN(shapes->count, what->op->input_count); i++) {
    if (input_role(what->op, params, i)->extent == EXTENT_BROADCAST &&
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
    const operand *role = input_role(what->op, params, i);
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
