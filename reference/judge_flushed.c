// Gives a kernel that may take subnormal inputs as 0 a second chance on each wrong element.
#include "reference/judge_inputs.h"
#include "reference/judge_marks.h"

// A new array with a flag for each element of the outputs, one output after the other.
static bool *broken_elements(dataset *data, const judge_request *request,
                             const void *const outputs[]) {
  const size_t count = data->lines * data->length;
  bool *broken = g_new0(bool, data->op->output_count *count);
  element_marks marks = {0};
  for (size_t i = 0; i < data->op->output_count; i++) {
    marks.broken[i] = broken + i * count;
  }
  judge_with_marks(data, request, outputs, marks);
  return broken;
}

// A wrong element is forgiven if it is right once the subnormals of some of the inputs are zeros,
// with their own signs or all positive.
static judgement judge_as_flushed(dataset *data, const judge_request *request,
                                  const void *const outputs[], unsigned subnormal_inputs) {
  const size_t count = data->lines * data->length;
  const size_t all = data->op->output_count * count;
  g_autofree bool *broken = broken_elements(data, request, outputs);
  g_autofree bool *forgiven = g_new0(bool, all);
  for (unsigned some = subnormal_inputs; some; some = (some - 1) & subnormal_inputs) {
    for (int keeps_signs = 0; keeps_signs < 2; keeps_signs++) {
      g_autoptr(dataset) flushed = with_flushed_inputs(data, some, keeps_signs);
      g_autofree bool *still_broken = broken_elements(flushed, request, outputs);
      for (size_t i = 0; i < all; i++) {
        forgiven[i] |= broken[i] && !still_broken[i];
      }
    }
  }
  element_marks marks = {0};
  for (size_t i = 0; i < data->op->output_count; i++) {
    marks.forgiven[i] = forgiven + i * count;
  }
  return judge_with_marks(data, request, outputs, marks);
}

judgement judge_outputs(dataset *data, const judge_request *request, const void *const outputs[]) {
  const judgement plain = judge_with_marks(data, request, outputs, (element_marks){0});
  const unsigned subnormal_inputs =
      plain.violation.found && (request->claim->flags & ULPB_FLUSHES_INPUTS)
          ? inputs_with_subnormals(data)
          : 0;
  return subnormal_inputs ? judge_as_flushed(data, request, outputs, subnormal_inputs) : plain;
}
