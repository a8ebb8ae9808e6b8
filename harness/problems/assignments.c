#include "harness/problems/assignments.h"

#include "harness/errors.h"
#include "harness/problems/tensor_names.h"
#include "harness/problems/user_shapes.h"
#include "harness/tensors/tensor_reader.h"
#include "harness/tensors/typed_values.h"

static void assignment_free(void *pointer) {
  struct assignment *each = pointer;
  g_array_unref(each->problems);
  g_clear_pointer(&each->kernels, g_ptr_array_unref);
  g_free(each);
}

static gboolean read_values(GStrv texts, GPtrArray *files, GError **error) {
  for (; texts && *texts; texts++) {
    tensor_file *file = typed_values_parse(*texts, error);
    if (!file) {
      g_prefix_error(error, "--values: ");
      return FALSE;
    }
    g_ptr_array_add(files, file);
  }
  return TRUE;
}

struct assignments *assignments_read(const problem_settings *settings, GError **error) {
  g_autoptr(owned_assignments) assignments = g_new(struct assignments, 1);
  *assignments = (struct assignments){
      .settings = *settings,
      .params = settings->params ? g_strjoinv(",", settings->params) : NULL,
      .files = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_file_free),
      .shapes = g_array_new(FALSE, FALSE, sizeof(user_shape)),
      .notes = g_ptr_array_new_with_free_func(g_free),
      .all = g_ptr_array_new_with_free_func(assignment_free),
      .unsuited = g_ptr_array_new_with_free_func(assignment_free),
      .refusals = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_error_free),
      .used = g_hash_table_new(NULL, NULL)};
  return user_shapes_read(settings, assignments->shapes, assignments->notes, error) &&
                 tensors_read(settings->inputs, (read_settings){.notes = assignments->notes},
                              assignments->files, error) &&
                 read_values(settings->values, assignments->files, error)
             ? g_steal_pointer(&assignments)
             : NULL;
}

void assignments_free(struct assignments *assignments) {
  g_ptr_array_unref(assignments->all);
  g_ptr_array_unref(assignments->unsuited);
  g_ptr_array_unref(assignments->files);
  g_ptr_array_unref(assignments->notes);
  g_array_unref(assignments->shapes);
  g_hash_table_unref(assignments->refusals);
  g_hash_table_unref(assignments->used);
  g_clear_error(&assignments->error);
  g_free(assignments->params);
  g_free(assignments);
}

// With --types, every tensor is converted. Otherwise a tensor suits only an input of its own type,
// which for typed-out values without a dtype is f32.
static bool suits(const struct assignments *assignments, const struct assignment *offer,
                  const tensor_file *file, const operand *role) {
  const element_type *type = role->type ? role->type : offer->base.types.input;
  const element_type *own = tensor_file_own_type(file);
  if (assignments->settings.names_types || own) {
    return assignments->settings.names_types || own == type;
  }
  return role->type || type->code == ULPB_F32 ||
         (offer->converts_values && (type->digits || tensor_file_fits(file, type, NULL)));
}

static bool has_input_of_type(const operation *op, const element_type *type) {
  for (size_t i = 0; i < op->input_count + op->optional_count; i++) {
    if (op->inputs[i].type == type) {
      return true;
    }
  }
  return false;
}

// For a kernel of floats, leaves out a file's integer tensors, such as token ids beside logits.
static GPtrArray *files_for(const struct assignments *assignments, const struct problem *base) {
  GPtrArray *files = g_ptr_array_new();
  for (guint i = 0; i < assignments->files->len; i++) {
    tensor_file *file = assignments->files->pdata[i];
    if (!base->types.input->digits || !is_integer_among_floats(file) ||
        has_input_of_type(base->op, file->type)) {
      g_ptr_array_add(files, file);
    }
  }
  const operand_names inputs = input_names(base->op, assignments->params, base->types);
  order_by_names(files, &inputs);
  return files;
}

// Tensors or shapes past an operation's required inputs are its optional ones, if they fit in one
// call. `files` is empty for shapes.
static const char *params_for(const struct assignments *assignments, const struct problem *base,
                              const GPtrArray *files, size_t count) {
  const operation *op = base->op;
  if (!op->optional_count || count > op->input_count + op->optional_count) {
    return assignments->params;
  }
  const element_type *types[MAX_INPUTS] = {0};
  for (guint i = 0; i < files->len; i++) {
    types[i] = tensor_file_own_type(files->pdata[i]);
  }
  g_autofree char *text =
      operation_params_for_inputs(op, assignments->params, base->types, types, count);
  return g_intern_string(text);
}

static gboolean read_params(const struct problem *problem, parameters *params, GError **error) {
  g_autofree char *defect =
      operation_parse_params(problem->op, problem->params, problem->types, params);
  return !defect || fail(error, ERROR_REFUSED, "%s", defect);
}

static user_shape shapes_of(const problem_settings *settings, const GPtrArray *files, size_t first,
                            size_t count) {
  user_shape shapes = {.count = count, .axis = settings->has_axis ? settings->axis : -1};
  for (size_t i = 0; i < count; i++) {
    shapes.extents[i] = ((const tensor_file *)files->pdata[first + i])->extents;
  }
  return shapes;
}

// Whether the tensors come in groups of all the inputs, such as x and its rows' max. Two of one
// shape are rather two x.
static bool include_derived_inputs(const problem_settings *settings, const struct problem *base,
                                   const parameters *params, const GPtrArray *files) {
  const size_t all = base->op->input_count + params->input_count;
  bool fit = files->len % all == 0;
  for (size_t first = 0; fit && first < files->len; first += all) {
    const user_shape shapes = shapes_of(settings, files, first, all);
    struct problem problem = *base;
    fit = !shape_equal(&shapes.extents[0], &shapes.extents[all - 1]) &&
          user_shape_apply(&problem, params, &shapes, NULL);
  }
  return fit;
}

// How many of the tensors go to each call; 0 if they cannot be shared out.
static size_t inputs_per_call(const problem_settings *settings, const struct problem *base,
                              const parameters *params, const GPtrArray *files, GError **error) {
  const operation *op = base->op;
  const size_t count = files->len;
  const size_t most = op->input_count + params->input_count;
  size_t least = 0; // the inputs after these can be derived from them
  while (least < most && !operation_derives(op, input_role(op, params, least))) {
    least++;
  }
  // Two files are the inputs of one call only if the user has asked for such an operation.
  const bool may_group = settings->names_ops || settings->params || settings->names_backends;
  const bool has_all =
      may_group && least < most && include_derived_inputs(settings, base, params, files);
  const size_t group = settings->one_call ? count : (has_all ? most : least);
  if (group < MAX(least, 1) || group > most || count % group || (group > 1 && !may_group)) {
    return fail(error, ERROR_REFUSED, "%s takes %zu input%s to a call, but %zu %s given", op->name,
                least, least == 1 ? "" : "s", count, count == 1 ? "is" : "are");
  }
  return group;
}

static gboolean add_files(struct assignments *assignments, struct assignment *next,
                          const parameters *params, const GPtrArray *files, GError **error) {
  const operation *op = next->base.op;
  const size_t group = inputs_per_call(&assignments->settings, &next->base, params, files, error);
  for (size_t first = 0; group && first < files->len; first += group) {
    struct problem problem = next->base;
    const user_shape shapes = shapes_of(&assignments->settings, files, first, group);
    bool suited = true;
    for (size_t i = 0; i < group; i++) {
      problem.files[i] = files->pdata[first + i];
      suited &= suits(assignments, next, problem.files[i], input_role(op, params, i));
    }
    if (!suited) {
      continue;
    }
    if (!user_shape_apply(&problem, params, &shapes, error)) {
      return FALSE;
    }
    for (size_t i = 0; i < group; i++) {
      const element_type *own = input_role(op, params, i)->type;
      g_hash_table_insert(assignments->used, (void *)problem.files[i],
                          (void *)(own ? own : problem.types.input));
    }
    g_array_append_val(next->problems, problem);
  }
  return group > 0;
}

static gboolean add_shapes(const struct assignments *assignments, struct assignment *next,
                           const GPtrArray *no_files, GError **error) {
  for (guint i = 0; i < assignments->shapes->len; i++) {
    const user_shape *shapes = &g_array_index(assignments->shapes, user_shape, i);
    struct problem problem = next->base;
    problem.params = params_for(assignments, &problem, no_files, shapes->count);
    parameters params = {0};
    if (problem.params && !read_params(&problem, &params, error)) {
      return FALSE;
    }
    if (shapes->count > problem.op->input_count + params.input_count) {
      return fail(error, ERROR_REFUSED, "--shape gives more inputs than %s has", problem.op->name);
    }
    if (!user_shape_apply(&problem, &params, shapes, error)) {
      return FALSE;
    }
    g_array_append_val(next->problems, problem);
  }
  return TRUE;
}

static gboolean add_problems(struct assignments *assignments, struct assignment *next,
                             const GPtrArray *files, GError **error) {
  struct problem *base = &next->base;
  base->params = params_for(assignments, base, files, files->len);
  if (!files->len && assignments->shapes->len) {
    return add_shapes(assignments, next, files, error);
  }
  parameters params = {0};
  return (!(base->params || files->len) || read_params(base, &params, error)) &&
         (!files->len || add_files(assignments, next, &params, files, error));
}

void assignments_offer(struct assignments *assignments, const operation *op, type_pair types,
                       GPtrArray *kernels, bool converts_values) {
  struct assignment *next = g_new(struct assignment, 1);
  *next = (struct assignment){.base = {.op = op,
                                       .types = types,
                                       .placement = assignments->settings.placement,
                                       .seed = assignments->settings.seed},
                              .problems = g_array_new(FALSE, FALSE, sizeof(struct problem)),
                              .kernels = kernels ? g_ptr_array_ref(kernels) : NULL,
                              .converts_values = converts_values};
  g_autoptr(GPtrArray) files = files_for(assignments, &next->base);
  g_autoptr(GError) error = NULL;
  if (add_problems(assignments, next, files, &error) &&
      (next->problems->len || !(assignments->files->len || assignments->shapes->len))) {
    g_ptr_array_add(assignments->all, next);
    return;
  }
  // An operation is offered once for each pair of types. Its refusal is kept only from a pair that
  // the tensors suit, since the user meant no other.
  const bool is_meant = !files->len || next->problems->len ||
                        suits(assignments, next, files->pdata[0], &op->inputs[0]);
  if (error && error->code != ERROR_REFUSED && !assignments->error) {
    assignments->error = g_steal_pointer(&error);
  } else if (error && is_meant && !g_hash_table_contains(assignments->refusals, op)) {
    g_hash_table_insert(assignments->refusals, (void *)op, g_steal_pointer(&error));
  }
  if (is_meant) {
    assignment_free(next);
  } else {
    g_ptr_array_add(assignments->unsuited, next);
  }
}

void assignments_withdraw(struct assignments *assignments) {
  g_ptr_array_set_size(assignments->all, 0);
  g_ptr_array_set_size(assignments->unsuited, 0);
  g_hash_table_remove_all(assignments->refusals);
  g_hash_table_remove_all(assignments->used);
}

// For when no selected kernel takes f32.
static void offer_values_to_other_types(struct assignments *assignments) {
  g_autoptr(GPtrArray) offers = assignments->unsuited;
  assignments->unsuited = g_ptr_array_new_with_free_func(assignment_free);
  for (guint i = 0; i < offers->len; i++) {
    const struct assignment *offer = offers->pdata[i];
    assignments_offer(assignments, offer->base.op, offer->base.types, offer->kernels, true);
  }
}

static gboolean is_for(const void *each, const void *op) {
  return ((const struct assignment *)each)->base.op == op;
}

// A refusal counts if the user named the operation, or if nothing else will run.
static const GError *first_refusal(const struct assignments *assignments) {
  const problem_settings *settings = &assignments->settings;
  const bool all_failed = !assignments->all->len && (settings->params || settings->names_backends ||
                                                     !assignments->files->len);
  for (const operation *const *op = all_operations(); *op; op++) {
    const GError *refusal = g_hash_table_lookup(assignments->refusals, *op);
    if (refusal && (settings->names_ops || all_failed) &&
        !g_ptr_array_find_with_equal_func(assignments->all, *op, is_for, NULL)) {
      return refusal;
    }
  }
  return NULL;
}

static GHashTable *used_bundles(const struct assignments *assignments) {
  GHashTable *bundles = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < assignments->files->len; i++) {
    const tensor_file *file = assignments->files->pdata[i];
    if (file->bundle && g_hash_table_contains(assignments->used, file)) {
      g_hash_table_add(bundles, GSIZE_TO_POINTER(file->bundle));
    }
  }
  return bundles;
}

// A tensor may go unused only if another from its file is used.
static gboolean check_files(const struct assignments *assignments, GPtrArray *notes,
                            GError **error) {
  g_autoptr(GHashTable) bundles = used_bundles(assignments);
  for (guint i = 0; i < assignments->files->len; i++) {
    const tensor_file *file = assignments->files->pdata[i];
    const element_type *own = tensor_file_own_type(file);
    const element_type *used_as = g_hash_table_lookup(assignments->used, file);
    if (!used_as && !g_hash_table_contains(bundles, GSIZE_TO_POINTER(file->bundle))) {
      return fail(error, ERROR_BAD_INPUT,
                  "%s holds %s, which no selected kernel takes here; --types converts it",
                  file->name, own ? own->name : "f32");
    }
    if (!used_as) {
      g_ptr_array_add(notes, g_strdup_printf("%s holds %s, which no selected kernel takes here, so "
                                             "it is skipped",
                                             file->name, file->type->name));
    } else if (own && used_as != own) {
      g_ptr_array_add(notes, g_strdup_printf("%s holds %s, which is rounded to %s", file->name,
                                             own->name, used_as->name));
    }
  }
  return TRUE;
}

gboolean assignments_finish(struct assignments *assignments, GError **error) {
  if (assignments->settings.values && !assignments->all->len &&
      !g_hash_table_size(assignments->refusals)) {
    offer_values_to_other_types(assignments);
  }
  const GError *cause = assignments->error ? assignments->error : first_refusal(assignments);
  if (cause) {
    return fail(error, ERROR_BAD_INPUT, "%s", cause->message);
  }
  g_autoptr(GPtrArray) repeated = g_ptr_array_new_with_free_func(g_free);
  GPtrArray *notes = assignments->was_finished ? repeated : assignments->notes;
  assignments->was_finished = true;
  return check_files(assignments, notes, error);
}
