#include "reference/judge.h"

#include "reference/arrays.h"
#include "reference/judging.h"

enum { SPAN = 4096 }; // bounds are set for whole lines, about this many elements at a time

// `bounds` is NULL if the base bound serves.
static void judge_span(judging *j, size_t first, size_t count, const double *got,
                       const line_bounds *bounds) {
  block b;
  for (size_t done = 0; done < count; done += BLOCK) {
    b.start = first + done;
    b.count = MIN(BLOCK, count - done);
    b.estimates = j->data->estimate[j->output] + b.start;
    b.got = got + done;
    b.allowed = bounds ? bounds->ulps + done : NULL;
    b.amplifications = bounds && bounds->amplifications ? bounds->amplifications + done : NULL;
    examine_block(j, &b, measure_block(j, &b));
  }
}

static void judge_spans(judging *j) {
  dataset *data = j->data;
  const size_t count = dataset_output_count(data, j->output);
  line_bounds bounds = {.claim = j->request->claim, .lenient = j->lenient, .output = j->output};
  const bool varies = count && bounds_may_vary(data, &bounds);
  const size_t length = dataset_longest_line(data);
  const size_t span = MIN(count, varies ? MAX(SPAN / length, 1) * length : BLOCK);
  AUTO_ARRAY double *got = array_new(span, sizeof(double));
  AUTO_ARRAY double *room =
      varies ? array_new((1 + data->op->amplifies) * span, sizeof(double)) : NULL;
  bounds.ulps = room;
  bounds.amplifications = room && data->op->amplifies ? room + span : NULL;
  for (size_t first = 0; first < count; first += span) {
    const size_t piece = MIN(span, count - first);
    decode_output(j, j->output, first, piece, got);
    const bool changed = varies && element_bounds(data, bounds, first, piece, got);
    judge_span(j, first, piece, got, changed ? &bounds : NULL);
  }
}

// Each end is rounded, so that a correctly rounded result is within it. Optional parameters, such
// as a scale, may move the results anywhere.
static value_range range_of_output(const judging *j) {
  const operation *op = j->data->op;
  if (j->output || !(op->range.lowest < op->range.highest) || !j->type->digits ||
      (j->data->params.count && !op->usual_params)) {
    return (value_range){.lowest = -INFINITY, .highest = INFINITY};
  }
  return (value_range){.lowest = type_round(j->type, op->range.lowest),
                       .highest = type_round(j->type, op->range.highest)};
}

// The inputs of a run of 32-bit neighbours all lie in one bin of the statistics.
static bool is_in_one_bin(const judging *j) {
  return j->request->is_sweep && j->data->types.input->bytes > 2;
}

static void judge_output(judging *j, size_t output) {
  const operation *op = j->data->op;
  j->output = output;
  j->type = dataset_output_type(j->data, output);
  j->least_normal = type_least_normal(j->type);
  j->margin = op->exact ? filter_margin(j->type) : 0;
  j->may_flush = j->type->digits && (j->lenient || op->flushes ||
                                     (j->request->claim->flags & ULPB_FLUSHES_SUBNORMALS));
  j->signed_zeros = j->type->digits && op->signed_zeros && !j->data->params.count &&
                    !(j->request->claim->max_absolute > 0);
  j->range = range_of_output(j);
  g_autofree double *places = j->places =
      output || is_in_one_bin(j) ? NULL : statistics_places(j->data);
  const uint64_t counted_before = j->result.statistics.count;
  judge_spans(j);
  j->result.outputs[output].count = j->result.statistics.count - counted_before;
}

judgement judge_with_marks(dataset *data, const judge_request *request, const void *const outputs[],
                           element_marks marks) {
  const ulpb_claim *claim = request->claim;
  judging j = {.data = data,
               .request = request,
               .base = base_bound(data, claim),
               .lenient = is_textbook(claim) || request->bound_is_imposed,
               .outputs = outputs,
               .marks = marks,
               .result = {.worst.ulp = request->known_ulp,
                          .raw_worst = {.ulp = request->known_raw_ulp, .amplification = 1}}};
  for (size_t output = 0; output < data->op->output_count; output++) {
    judge_output(&j, output);
  }
  error_statistics *statistics = &j.result.statistics;
  statistics_figures(statistics, data, outputs[0]);
  if (is_in_one_bin(&j)) {
    const dataset_input *input = &data->input[0];
    const double last = type_value_at(input->type, input->elements, input->count - 1);
    statistics_by_input(statistics, data->op, &statistics->largest, &last, 1);
  }
  settle_findings(&j);
  return j.result;
}
