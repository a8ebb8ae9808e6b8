#include "harness/attempts/pieces.h"

#include <math.h>

#include "harness/io/interrupt.h"
#include "reference/ulp.h"

enum { MOST_WHOLE_ELEMENTS = 1 << 22, PIECE_ELEMENTS = 1 << 16 };

typedef struct {
  dataset *whole;
  const void *const *outputs;
  size_t piece_elements;
  bool may_repeat;

  GMutex lock; // for the rest, and for decoding `whole`
  size_t next_start;
  judge_request request;
  judgement total;
} piecework;

static size_t elements_of(const dataset *data) { return data->lines * data->length; }

bool is_judged_in_pieces(const dataset *whole, size_t period) {
  return (period && period < whole->lines) ||
         (elements_of(whole) > MOST_WHOLE_ELEMENTS && (whole->lines > 1 || !whole->op->along_axis));
}

// Where the problem's element `start` is in an operand that is not broadcast.
static size_t index_in(const dataset *whole, const operand *role, size_t start) {
  if (role->extent == EXTENT_ALONG_AXIS) {
    return 0;
  }
  return role->extent == EXTENT_PER_LINE || role->is_constant_on_axis ? start / whole->length
                                                                      : start;
}

static bool is_broadcast(const dataset *whole, const dataset_input *input) {
  return input->role.extent == EXTENT_BROADCAST &&
         input->count != index_in(whole, &input->role, elements_of(whole));
}

static void copy_input(dataset *whole, size_t which, size_t start, dataset *piece) {
  const dataset_input *from = &whole->input[which];
  const dataset_input *to = &piece->input[which];
  const size_t width = from->type->bytes;
  if (!is_broadcast(whole, from)) {
    memcpy(to->elements, (char *)from->elements + index_in(whole, &from->role, start) * width,
           to->count * width);
    return;
  }
  if (from->role.is_constant_on_axis) {
    for (size_t i = 0; i < to->count; i++) {
      const size_t at = dataset_input_line_start(whole, from, start / whole->length + i);
      memcpy((char *)to->elements + i * width, (char *)from->elements + at * width, width);
    }
    return;
  }
  for (size_t done = 0, count = 0; done < to->count; done += count) {
    const line in = dataset_line(whole, start + done);
    count = MIN(in.length, to->count - done);
    to->type->encode(in.input[which], (char *)to->elements + done * width, count);
  }
}

dataset *piece_of(dataset *whole, size_t start, size_t count) {
  const size_t length = whole->op->along_axis ? whole->length : count;
  dataset *piece = dataset_new(whole->op, whole->types, &whole->params,
                               &(shape){2, {count / length, length}}, 1, NULL);
  piece->causal_rows = whole->causal_rows;
  piece->first_row = whole->first_row + start / length;
  for (size_t i = 0; i < whole->input_count; i++) {
    copy_input(whole, i, start, piece);
  }
  return piece;
}

static bool repeats_first(const piecework *work, size_t start, size_t count) {
  const dataset *whole = work->whole;
  bool same = work->may_repeat && start;
  for (size_t i = 0; same && whole->causal_rows > 1 && i < count / whole->length; i++) {
    same = dataset_dropped(whole, i) == dataset_dropped(whole, start / whole->length + i);
  }
  for (size_t i = 0; same && i < whole->input_count + whole->op->output_count; i++) {
    const bool is_input = i < whole->input_count;
    const operand *role =
        is_input ? &whole->input[i].role : &whole->op->outputs[i - whole->input_count];
    const size_t width =
        (is_input ? whole->input[i].type : dataset_output_type(whole, i - whole->input_count))
            ->bytes;
    const char *first = is_input ? whole->input[i].elements : work->outputs[i - whole->input_count];
    same = !(is_input && is_broadcast(whole, &whole->input[i])) &&
           memcmp(first, first + index_in(whole, role, start) * width,
                  index_in(whole, role, count) * width) == 0;
  }
  return same;
}

static judgement judge_piece(piecework *work, size_t start, size_t count) {
  const dataset *whole = work->whole;
  g_mutex_lock(&work->lock);
  g_autoptr(dataset) piece = piece_of(work->whole, start, count);
  const judge_request request = work->request;
  g_mutex_unlock(&work->lock);
  const void *outputs[MAX_OUTPUTS] = {0};
  for (size_t i = 0; i < whole->op->output_count; i++) {
    outputs[i] = (const char *)work->outputs[i] + index_in(whole, &whole->op->outputs[i], start) *
                                                      dataset_output_type(whole, i)->bytes;
  }
  dataset_estimate(piece);
  return judge_outputs(piece, &request, outputs);
}

static double error_of(const finding *element) { return element->ulp; }
static double raw_error_of(const finding *element) { return element->ulp * element->amplification; }

// Of equals the earlier is kept, so that the threads' timing does not matter.
static void keep_worse(const piecework *work, size_t start, finding *kept, finding element,
                       double (*size)(const finding *)) {
  element.index += index_in(work->whole, &work->whole->op->outputs[element.output], start);
  if (element.found && (!kept->found || size(&element) > size(kept) ||
                        (size(&element) == size(kept) && element.index < kept->index))) {
    *kept = element;
  }
}

static void add_piece(piecework *work, size_t start, const judgement *part) {
  judgement *total = &work->total;
  statistics_merge(&total->statistics, &part->statistics);
  for (size_t i = 0; i < MAX_OUTPUTS; i++) {
    output_errors_merge(&total->outputs[i], &part->outputs[i]);
  }
  keep_worse(work, start, &total->worst, part->worst, error_of);
  keep_worse(work, start, &total->raw_worst, part->raw_worst, raw_error_of);
  keep_worse(work, start, &total->largest, part->largest, error_of);
  keep_worse(work, start, &total->violation, part->violation, gravity_of_violation);
  keep_worse(work, start, &total->closest, part->closest, share_of_bound);
  total->missed_by = MAX(total->missed_by, part->missed_by);
  total->lost = g_strcmp0(part->lost, total->lost) > 0 ? part->lost : total->lost;
  if (total->worst.found) {
    const double margin = filter_margin(work->whole->types.output);
    work->request.known_ulp = nextafter(total->worst.ulp - margin, -INFINITY);
  }
  if (total->raw_worst.found) {
    work->request.known_raw_ulp = raw_error_of(&total->raw_worst);
  }
}

static void *judge_remaining(void *shared) {
  piecework *work = shared;
  g_mutex_lock(&work->lock);
  while (work->next_start < elements_of(work->whole) && !interrupted()) {
    const size_t start = work->next_start;
    const size_t count = MIN(work->piece_elements, elements_of(work->whole) - start);
    work->next_start += count;
    g_mutex_unlock(&work->lock);
    const judgement part =
        repeats_first(work, start, count) ? (judgement){0} : judge_piece(work, start, count);
    g_mutex_lock(&work->lock);
    add_piece(work, start, &part);
  }
  g_mutex_unlock(&work->lock);
  mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
  return NULL;
}

judgement judge_in_pieces(dataset *whole, size_t period, const judge_request *request,
                          const void *const outputs[], int threads) {
  const size_t unit = whole->op->along_axis ? whole->length : 1;
  piecework work = {.whole = whole,
                    .outputs = outputs,
                    .may_repeat = period && period < whole->lines,
                    .request = *request};
  work.piece_elements =
      work.may_repeat ? period * whole->length : MAX(PIECE_ELEMENTS / unit, 1) * unit;
  g_autoptr(GPtrArray) others = g_ptr_array_new();
  for (int i = 1; i < threads && !work.may_repeat && work.piece_elements <= MOST_WHOLE_ELEMENTS;
       i++) {
    g_ptr_array_add(others, g_thread_new("judge", judge_remaining, &work));
  }
  judge_remaining(&work);
  for (guint i = 0; i < others->len; i++) {
    g_thread_join(others->pdata[i]);
  }
  return work.total;
}
