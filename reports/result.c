#include "reports/result.h"

#include "reports/schema.h"

char *extents_text(const struct extents *shape) {
  GString *text = g_string_new(NULL);
  for (size_t i = 0; i < shape->operands; i++) {
    g_string_append_printf(text, "%s%s", i ? ":" : "", shape->rank ? "" : "scalar");
    for (size_t d = 0; d < shape->rank; d++) {
      g_string_append_printf(text, "%s%zu", d ? "x" : "",
                             shape->broadcast[i] >> d & 1 ? 1 : shape->extent[d]);
    }
  }
  return g_string_free(text, FALSE);
}

int compare_parts(const void *first, const void *second) {
  const struct part *a = first;
  const struct part *b = second;
  const int by_output = g_strcmp0(a->output, b->output);
  const int by_inputs = g_strcmp0(a->inputs, b->inputs);
  return by_output   ? by_output
         : by_inputs ? by_inputs
                     : (a->length > b->length) - (a->length < b->length);
}

struct result *result_new(enum kind kind) {
  struct result *result = g_new(struct result, 1);
  record_init(&RESULT_RECORD, result);
  result->kind = kind;
  return result;
}

struct result *result_copy(const struct result *result) {
  struct result *copy = g_memdup2(result, sizeof *result);
  record_unshare(&RESULT_RECORD, copy, NULL);
  return copy;
}

void result_free(struct result *result) {
  if (result) {
    record_clear(&RESULT_RECORD, result);
    g_free(result);
  }
}

GPtrArray *results_new(void) { return g_ptr_array_new_with_free_func((GDestroyNotify)result_free); }

void witness_reset(struct witness *witness) {
  record_clear(&WITNESS_RECORD, witness);
  record_init(&WITNESS_RECORD, witness);
}

void witness_assign(struct witness *witness, const struct witness *source) {
  struct witness copy = *source;
  record_unshare(&WITNESS_RECORD, &copy, NULL);
  record_clear(&WITNESS_RECORD, witness);
  *witness = copy;
}

struct result *conclude(struct result *result, enum verdict verdict, enum reason_code code,
                        const char *reason) {
  result->verdict = verdict;
  result->reason_code = code;
  result->code_is_derived = false;
  result->reason = intern(reason);
  return result;
}
