#include "harness/batches/batch.h"

#include "harness/errors.h"
#include "harness/problems/user_shapes.h"
#include "reports/lists.h"

// The name of the call that a tensor belongs to. One that names no operand is the first input.
static const char *call_of(const tensor_file *file, const operand_names *inputs, size_t *input) {
  size_t length = 0;
  *input = operand_of_name(inputs, file->member, &length) % inputs->count;
  g_autofree char *name = g_strndup(file->member, length);
  return g_intern_string(name);
}

bool holds_several_calls(const GPtrArray *files, const operand_names *inputs) {
  size_t tensors = 0;
  size_t named_firsts = 0;
  EACH_POINTER(const tensor_file, file, files) {
    tensors += !is_integer_among_floats(file);
    named_firsts += operand_of_name(inputs, file->member, &(size_t){0}) == 0;
  }
  return tensors > inputs->count || named_firsts > 1;
}

char *batch_tensor_name(const char *call, const char *operand_name, size_t count) {
  return count == 1 && *call ? g_strdup(call)
                             : g_strconcat(call, *call ? "." : "", operand_name, NULL);
}

int compare_simplicity(const struct problem *a, const struct problem *b) {
  const size_t a_length = a->op->along_axis ? shape_extent(&a->extents, a->axis) : 0;
  const size_t b_length = a->op->along_axis ? shape_extent(&b->extents, b->axis) : 0;
  const size_t a_size = a_length == b_length ? shape_elements(&a->extents) : a_length;
  const size_t b_size = a_length == b_length ? shape_elements(&b->extents) : b_length;
  return (a_size > b_size) - (a_size < b_size);
}

static int by_simplicity(const void *a, const void *b) {
  return compare_simplicity(&((const batch_call *)a)->problem, &((const batch_call *)b)->problem);
}

// Such as token ids beside logits.
static bool is_bystander(const tensor_file *file, size_t input, const struct problem *base) {
  return !input && base->types.input->digits && is_integer_among_floats(file);
}

static gboolean group_inputs(const GPtrArray *files, const struct problem *base, GArray *calls,
                             GPtrArray *notes, GError **error) {
  const operand_names inputs = input_names(base->op, base->params, base->types);
  g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL); // of the calls, from 1
  EACH_POINTER(const tensor_file, file, files) {
    size_t input = 0;
    const char *name = call_of(file, &inputs, &input);
    if (is_bystander(file, input, base)) {
      g_ptr_array_add(
          notes, g_strdup_printf("%s holds %s, so it is skipped", file->name, file->type->name));
      continue;
    }
    if (!g_hash_table_contains(numbers, name)) {
      g_array_append_vals(calls, &(batch_call){.name = name, .problem = *base}, 1);
      g_hash_table_insert(numbers, (void *)name, GUINT_TO_POINTER(calls->len));
    }
    const guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
    const tensor_file **place = &g_array_index(calls, batch_call, number - 1).problem.files[input];
    if (*place) {
      return fail(error, ERROR_BAD_INPUT, "%s and %s are both the %s of one call", (*place)->name,
                  file->name, inputs.name[input]);
    }
    *place = file;
  }
  return TRUE;
}

// An optional input that is there brings in its parameter.
static gboolean set_params(struct problem *problem, parameters *params, GError **error) {
  const element_type *given[MAX_INPUTS] = {0};
  size_t count = 0;
  for (size_t i = 0; i < MAX_INPUTS; i++) {
    given[i] = problem->files[i] ? problem->files[i]->type : NULL;
    count = given[i] ? i + 1 : count;
  }
  g_autofree char *text =
      operation_params_for_inputs(problem->op, problem->params, problem->types, given, count);
  problem->params = g_intern_string(text);
  g_autofree char *defect = operation_parse_params(problem->op, text, problem->types, params);
  return !defect || fail(error, ERROR_BAD_INPUT, "%s", defect);
}

static gboolean pose_call(batch_call *call, const batch_settings *settings, GError **error) {
  struct problem *problem = &call->problem;
  parameters params;
  if (!set_params(problem, &params, error)) {
    return FALSE;
  }
  user_shape shapes = {.axis = settings->axis};
  for (size_t i = 0; i < problem->op->input_count + params.input_count; i++) {
    const operand *role = input_role(problem->op, &params, i);
    const element_type *type = role->type ? role->type : problem->types.input;
    const tensor_file *file = problem->files[i];
    if (!file && !operation_derives(problem->op, role)) {
      return fail(error, ERROR_BAD_INPUT, "the inputs lack the tensor '%s.%s'", call->name,
                  input_names(problem->op, problem->params, problem->types).name[i]);
    }
    if (file && file->type != type && !settings->converts) {
      return fail(error, ERROR_BAD_INPUT,
                  "%s holds %s, where the batch is of %s; --types converts it", file->name,
                  file->type->name, type->name);
    }
    if (file && shapes.count == i) {
      shapes.extents[shapes.count++] = file->extents;
    }
  }
  if (!user_shape_apply(problem, &params, &shapes, error)) {
    g_prefix_error(error, "%s: ", problem->files[0]->name);
    return FALSE;
  }
  return TRUE;
}

GArray *batch_read(const GPtrArray *files, const batch_settings *settings, GPtrArray *notes,
                   GError **error) {
  g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(batch_call));
  if (!group_inputs(files, &settings->base, calls, notes, error)) {
    return NULL;
  }
  EACH_STRUCT(batch_call, call, calls) {
    if (!pose_call(call, settings, error)) {
      return NULL;
    }
  }
  g_array_sort(calls, by_simplicity);
  return g_steal_pointer(&calls);
}
