#include "reference/flat_run.h"

static dataset *ends_of(const dataset *run) {
  dataset *ends = dataset_new(run->op, run->types, &run->params, &(shape){1, {2}}, 0, NULL);
  const size_t bytes = run->types.input->bytes;
  const char *inputs = run->input[0].elements;
  memcpy(ends->input[0].elements, inputs, bytes);
  memcpy((char *)ends->input[0].elements + bytes, inputs + (run->input[0].count - 1) * bytes,
         bytes);
  dataset_estimate(ends);
  return ends;
}

static void multiply_counts(error_statistics *statistics, uint64_t times) {
  statistics->count *= times;
  statistics->flushed *= times;
  statistics->sum *= (double)times;
  for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++) {
    statistics->histogram[bin] *= times;
  }
}

bool judge_flat_run(const dataset *run, const judge_request *request, const void *output,
                    judgement *result) {
  const size_t count = run->input[0].count;
  const size_t bytes = dataset_output_type(run, 0)->bytes;
  if (!run->op->direction || run->op->output_count > 1 || count < 2 || count % 2 ||
      memcmp(output, (const char *)output + bytes, (count - 1) * bytes) != 0) {
    return false;
  }
  g_autoptr(dataset) ends = ends_of(run);
  if (ends->estimate[0][0] != ends->estimate[0][1]) {
    return false;
  }
  *result = judge_outputs(ends, request, &output);
  const bool both_judged = result->statistics.count == 2;
  multiply_counts(&result->statistics, count / 2);
  result->outputs[0].count = result->statistics.count;
  result->outputs[0].sum *= (double)count / 2;
  return both_judged && !result->worst.found && !result->violation.found;
}
