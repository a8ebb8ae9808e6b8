#include "harness/attempts/symptom.h"

symptom symptom_of(const outcome *result, dataset *data) {
  if (!is_fault(result->error)) {
    return (symptom){0};
  }
  symptom seen = {.code = (error_code)result->error->code, .overrun = result->overrun};
  if (result->culprit.found && seen.code >= FAULT_SPECIAL_VALUE) {
    const size_t start = dataset_line_start(data, result->culprit.output, result->culprit.index);
    const line in = dataset_line(data, start);
    seen.culprit = result->culprit;
    seen.inputs = summarise_inputs(data, &in, result->culprit.index - start);
    seen.missed_by = result->verdict.missed_by;
  }
  return seen;
}
