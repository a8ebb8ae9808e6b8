#include "harness/evidence.h"

#include <math.h>

#include "harness/errors.h"
#include "reports/results.h"

static void put_exact(json_t *object, const char *key, double value) {
  g_autofree char *text = exact_text(value);
  put_text(object, key, text);
}

json_t *evidence_of_problem(const problem *which) {
  json_t *evidence = json_object();
  g_autofree char *text = problem_text(which);
  put_text(evidence, "case", text);
  return evidence;
}

json_t *evidence_of_element(const problem *which, const dataset *data, const finding *element) {
  const operand *output = &data->op->outputs[element->output];
  const shape extents = dataset_shape_of(data, output);
  g_autofree char *position = position_text(&extents, data->axis, element->index);
  // Of a search's many lines, the one that matters is enough.
  problem shown = *which;
  g_autoptr(GArray) one_line = g_array_new(FALSE, FALSE, sizeof(double));
  if (which->values) {
    const size_t start =
        (output->per_line ? element->index : element->index / data->length) * data->length;
    data->types.input->decode((const char *)data->input[0] + start * data->types.input->bytes,
                              (double *)g_array_set_size(one_line, data->length)->data,
                              data->length);
    shown.values = one_line;
  }
  json_t *evidence = evidence_of_problem(&shown);
  put_format(evidence, "element", "%s%s", output->name, position);
  if (!output->per_line) {
    put_exact(evidence, "input", type_value_at(data->types.input, data->input[0], element->index));
  }
  put_exact(evidence, "got", element->got);
  put_exact(evidence, "exact", element->exact);
  put_number(evidence, "ulp", element->ulp);
  put_number(evidence, "allowed_ulp", element->allowed);
  return evidence;
}

GError *explain_violation(const finding *wrong, bool unwritten) {
  GError *error = NULL;
  if (unwritten) {
    fail(&error, FAULT_UNWRITTEN, "left an output unwritten");
  } else if (isinf(wrong->ulp)) {
    fail(&error, FAULT_SPECIAL_VALUE, "gave %.9g where the answer is %.9g",
         isnan(wrong->got) ? NAN : wrong->got, isnan(wrong->exact) ? NAN : wrong->exact);
  } else {
    fail(&error, FAULT_ACCURACY, "is off by %.4g ULP where %.4g are allowed: it gave %.9g for %.9g",
         wrong->ulp, wrong->allowed, wrong->got, wrong->exact);
  }
  return error;
}

void put_problem(json_t *result, const char *input, const problem *which) {
  put_text(result, "input", input);
  if (which) {
    g_autofree char *extents = shape_text(&which->extents);
    put_text(result, "shape", extents);
    if (which->op->along_axis && which->axis != shape_last_axis(&which->extents)) {
      put_count(result, "axis", which->axis);
    }
  }
}
