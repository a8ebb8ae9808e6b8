#include "harness/batches/saved_outputs.h"

#include "harness/errors.h"
#include "reports/lists.h"

enum { MASK_TRUE = 255 };

bool gives_mask(const operation *op) {
  const element_type *f32 = type_named("f32");
  return !op->along_axis && op->takes((type_pair){f32, type_named("u8")}) &&
         !op->takes((type_pair){f32, f32});
}

// Frameworks give a comparison as bool, or as 0 and 1, so 1 becomes MASK_TRUE. If the file has a
// MASK_TRUE already, a 1 is an error and stays.
static void make_mask(tensor_file *file) {
  size_t count = 0;
  tensor_file_convert(file, type_named("u8"));
  guint8 *mask = g_bytes_unref_to_data(file->data, &count);
  const bool is_mask_already = count && memchr(mask, MASK_TRUE, count);
  for (size_t i = 0; !is_mask_already && i < count; i++) {
    mask[i] = mask[i] == 1 ? MASK_TRUE : mask[i];
  }
  file->data = g_bytes_new_take(mask, count);
}

static gboolean fit_shape(const struct problem *whole, const operand *role, tensor_file *file,
                          GError **error) {
  shape expected = whole->extents;
  shape without_axis = {0};
  for (size_t d = 0; d < expected.rank && role->extent == EXTENT_PER_LINE; d++) {
    expected.extent[d] = d == whole->axis ? 1 : expected.extent[d];
    without_axis.extent[without_axis.rank] = expected.extent[d];
    without_axis.rank += d != whole->axis;
  }
  if (role->extent == EXTENT_PER_LINE && shape_equal(&file->extents, &without_axis)) {
    file->extents = expected;
  }
  g_autofree char *has = shape_text(&file->extents);
  g_autofree char *needs = shape_text(&expected);
  return shape_equal(&file->extents, &expected) ||
         fail(error, ERROR_REFUSED, "%s has the shape %s, where %s needs %s", file->name, has,
              role->name, needs);
}

// Rounding a wider value here would hide its error.
gboolean take_output(batch_call *call, size_t output, tensor_file *file, GError **error) {
  const struct problem *whole = &call->problem;
  if (!fit_shape(whole, &whole->op->outputs[output], file, error) ||
      !tensor_file_fits(file, operation_output_type(whole->op, whole->types, output), error)) {
    return FALSE;
  }
  if (gives_mask(whole->op)) {
    make_mask(file);
  }
  call->outputs[output] = file;
  return TRUE;
}

void mismatches_clear(mismatches *found) {
  g_clear_pointer(&found->missing, g_ptr_array_unref);
  g_clear_pointer(&found->misshapen, g_ptr_array_unref);
  g_clear_pointer(&found->extra, g_ptr_array_unref);
}

// Removes it from `unpaired`. An only output may have the name of an only input, or of the call.
static tensor_file *find_output(GHashTable *unpaired, const batch_call *call, size_t output) {
  const operation *op = call->problem.op;
  g_autofree char *in_full = batch_tensor_name(call->name, op->outputs[output].name, MAX_OUTPUTS);
  const char *const names[] = {call->problem.files[0]->member, call->name, in_full};
  void *file = NULL;
  for (size_t i = op->output_count > 1 ? 2 : call->problem.files[1] != NULL;
       !file && i < G_N_ELEMENTS(names); i++) {
    g_hash_table_steal_extended(unpaired, names[i], NULL, &file);
  }
  return file;
}

static gboolean pair_call(batch_call *call, GHashTable *unpaired, mismatches *found,
                          GError **error) {
  const operation *op = call->problem.op;
  for (size_t i = 0; i < op->output_count; i++) {
    tensor_file *file = find_output(unpaired, call, i);
    g_autoptr(GError) cause = NULL;
    if (!file) {
      g_autofree char *name = batch_tensor_name(call->name, op->outputs[i].name, op->output_count);
      add_text(found->missing, "%s", name);
    } else if (strcmp(file->argument, call->problem.files[0]->argument) == 0) {
      return fail(error, ERROR_BAD_INPUT,
                  "%s is both an input and its output; save a batch's outputs in another file",
                  file->name);
    } else if (!take_output(call, i, file, &cause) && cause->code == ERROR_REFUSED) {
      add_text(found->misshapen, "%s", cause->message);
    } else if (cause) {
      return fail(error, ERROR_BAD_INPUT, "%s; save outputs as the kernel gave them",
                  cause->message);
    }
  }
  return TRUE;
}

static bool has_all_outputs(const batch_call *call) {
  bool has_all = true;
  for (size_t i = 0; i < call->problem.op->output_count; i++) {
    has_all &= call->outputs[i] != NULL;
  }
  return has_all;
}

gboolean pair_outputs(GArray *calls, const GPtrArray *files, mismatches *found, GError **error) {
  *found = (mismatches){g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
  g_autoptr(GHashTable) unpaired = g_hash_table_new(g_str_hash, g_str_equal);
  EACH_POINTER(tensor_file, file, files) { g_hash_table_insert(unpaired, file->member, file); }
  guint kept = 0;
  EACH_STRUCT(batch_call, call, calls) {
    if (!pair_call(call, unpaired, found, error)) {
      return FALSE;
    }
    if (has_all_outputs(call)) {
      g_array_index(calls, batch_call, kept++) = *call;
    }
  }
  g_array_set_size(calls, kept);
  EACH_POINTER(const tensor_file, file, files) {
    if (g_hash_table_contains(unpaired, file->member)) {
      add_text(found->extra, "%s", file->member);
    }
  }
  return TRUE;
}
