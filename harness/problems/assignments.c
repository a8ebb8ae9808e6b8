#include "harness/problems/assignments.h"

#include "harness/errors.h"
#include "harness/problems/user_shapes.h"

static void assignment_free(void *pointer) {
  assignment *each = pointer;
  g_array_unref(each->problems);
  g_clear_pointer(&each->kernels, g_ptr_array_unref);
  g_free(each);
}

static layout layout_or_die(const char *name) {
  const layout kind = layout_named(name);
  if (kind == LAYOUT_COUNT) {
    die("unknown layout '%s'; see ulpbench bench --help", name);
  }
  return kind;
}

static placement placement_asked(const options *given) {
  const char *names = given->layout ? given->layout : LAYOUT_NAMES[LAYOUT_DENSE];
  g_autofree char *input = g_strndup(names, strcspn(names, ":"));
  const char *colon = strchr(names, ':');
  return (placement){layout_or_die(input), layout_or_die(colon ? colon + 1 : input),
                     .offset = (size_t)given->offset, .threads = (size_t)given->threads};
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
                        given->params ? g_strjoinv(",", given->params) : NULL,
                        g_ptr_array_new_with_free_func((GDestroyNotify)tensor_file_free),
                        user_shapes_read(given),
                        g_ptr_array_new_with_free_func(assignment_free),
                        g_hash_table_new_full(NULL, NULL, NULL, g_free),
                        g_hash_table_new(NULL, NULL),
                        one_call};
  tensor_files_read(given->inputs, list->files);
  for (guint i = 0; i < count_of(given->values); i++) {
    g_ptr_array_add(list->files, tensor_from_text(given->values[i]));
  }
  return list;
}

void assignments_free(assignments *list) {
  g_ptr_array_unref(list->all);
  g_ptr_array_unref(list->files);
  g_array_unref(list->shapes);
  g_hash_table_unref(list->defects);
  g_hash_table_unref(list->used);
  g_free(list->params);
  g_free(list);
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
  while (least < most && input_role(op, params, least)->extent != EXTENT_PER_LINE) {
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
      suited &= suits(list->given, what.files[i], input_role(op, params, i), what.types);
    }
    char *defect = suited ? user_shape_apply(list->given, &what, params, &shapes) : NULL;
    if (defect) {
      return defect;
    }
    for (size_t i = 0; suited && i < group; i++) {
      const element_type *own = input_role(op, params, i)->type;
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
                       : user_shape_apply(list->given, &what, params, shapes);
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
  assignment *next = g_new(assignment, 1);
  *next = (assignment){
      {op, types, list->params, .where = placement_asked(given), .seed = (uint64_t)given->seed},
      g_array_new(FALSE, FALSE, sizeof(problem)),
      kernels ? g_ptr_array_ref(kernels) : NULL};
  parameters params = {0};
  char *defect = list->params || list->files->len
                     ? operation_parse_params(op, list->params, types, &params)
                     : NULL;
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

void assignments_withdraw(assignments *list) {
  g_ptr_array_set_size(list->all, 0);
  g_hash_table_remove_all(list->defects);
  g_hash_table_remove_all(list->used);
}

static gboolean is_for(const void *each, const void *op) {
  return ((const assignment *)each)->base.op == op;
}

void assignments_check(assignments *list) {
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
    if (used_as != file->type && file->argument && !list->was_checked) {
      tell("%s holds %s, which is rounded to %s", file->name, file->type->name, used_as->name);
    }
  }
  list->was_checked = true;
}
