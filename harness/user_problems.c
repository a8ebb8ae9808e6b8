#include "harness/user_problems.h"

#include "harness/errors.h"
#include "harness/io/files.h"

size_t axis_of(const options *given, const shape *extents) {
  const gint64 rank = (gint64)MAX(extents->rank, 1);
  gint64 axis = -1;
  if (given->axis && !g_ascii_string_to_signed(given->axis, 10, -rank, rank - 1, &axis, NULL)) {
    die("axis '%s' is out of range for the shape %s, whose axes are %d to %d", given->axis,
        shape_text(extents), (int)-rank, (int)rank - 1);
  }
  return (size_t)(axis < 0 ? axis + rank : axis);
}

user_problems *user_problems_read(const options *given) {
  if (given->inputs && given->shapes) {
    die("--shape is for generated inputs, so it cannot go with --input");
  }
  if (given->axis && !given->inputs && !given->shapes) {
    die("--axis needs --shape or --input");
  }
  user_problems *read = g_new(user_problems, 1);
  read->files = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_file_free);
  read->shapes = g_array_new(FALSE, FALSE, sizeof(shape));
  for (guint i = 0; i < count_of(given->inputs); i++) {
    GError *error = NULL;
    tensor_file *file = npy_read(given->inputs[i], &error);
    if (!file) {
      die("%s: %s", given->inputs[i], error->message);
    }
    file->name = distinct_ending(given->inputs, i);
    axis_of(given, &file->elements.extents);
    g_ptr_array_add(read->files, file);
  }
  for (guint i = 0; i < count_of(given->shapes); i++) {
    shape extents;
    const char *defect = shape_parse(given->shapes[i], &extents);
    if (defect) {
      die("the shape '%s' is refused: %s", given->shapes[i], defect);
    }
    axis_of(given, &extents);
    g_array_append_val(read->shapes, extents);
  }
  return read;
}

void user_problems_free(user_problems *read) {
  g_ptr_array_unref(read->files);
  g_array_unref(read->shapes);
  g_free(read);
}

bool file_suits(const options *given, const tensor_file *file, type_pair types) {
  return file->type == types.input || given->types;
}

void check_file_types(const options *given, const user_problems *read, const catalog *selected) {
  g_autoptr(GPtrArray) families = catalog_families(selected);
  for (guint i = 0; i < read->files->len && families->len; i++) {
    const tensor_file *file = read->files->pdata[i];
    const element_type *offered = NULL;
    bool suits = false;
    for (guint family = 0; family < families->len; family++) {
      const kernel *k = ((GPtrArray *)families->pdata[family])->pdata[0];
      suits |= file_suits(given, file, k->types);
      if (given->types && k->types.input != file->type && k->types.input != offered) {
        tell("%s holds %s, which is rounded to %s", file->name, file->type->name,
             k->types.input->name);
      }
      offered = k->types.input;
    }
    if (!suits) {
      die("%s holds %s, which no selected kernel takes; --types %s converts it", file->name,
          file->type->name, offered->name);
    }
  }
}
