// The walks that take lines as they lie: whole, a batch at a time, or in shares. Within a batch one
// line's reduction overlaps the next line's work, and the work per line is itself vectorised.
#include "backends/layout/subnormals.h"
#include "backends/layout/walks.h"

// Every field is named, which is quicker than clearing the struct first.
INLINE batch batch_of(const panel *p, void *state, guess_record *guesses) {
  return (batch){.x = p->x,
                 .x2 = p->x2,
                 .y = p->y,
                 .kept = p->y,
                 .length = p->length,
                 .count = p->count,
                 .lines_before = 0,
                 .lines_after = 0,
                 .first_line = 0,
                 .first_element = 0,
                 .segment = p->length,
                 .fill = 0,
                 .state = state,
                 .guesses = guesses,
                 .call = p->call,
                 .shares = NULL};
}

// A batch that is emitted while the next is read shares the first-level cache with it.
INLINE uint32_t batch_room(const row_operation *op, strip_kind kind, uint32_t line_elements) {
  if (kind != ROW || !op->emits_earlier || line_elements > BATCH_ELEMENTS / 2) {
    return BATCH_ELEMENTS;
  }
  return op->large_batches ? 2 * BATCH_ELEMENTS : BATCH_ELEMENTS / 2;
}

// How many lines of `length` fit the cache: whole vectors of them, unless they are a few rows.
INLINE size_t lines_that_fit(const row_operation *op, strip_kind kind, size_t length,
                             size_t count) {
  const uint32_t elements = (uint32_t)(at_most(length, BATCH_ELEMENTS + 1) * op->inputs);
  if (is_row(kind) && count == 1) { // spares a division
    return elements <= BATCH_ELEMENTS;
  }
  const size_t lines = at_most(batch_room(op, kind, elements) / elements, BATCH_LINES);
  return is_row(kind) && lines < v_lanes() ? lines : lines & -v_lanes();
}

// Sets b->segment and b->kept, which goes in `buffer` if it fits. Returns the lines per batch.
INLINE size_t plan_batches(const row_operation *op, strip_kind kind, batch *b, float *buffer) {
  const size_t padded = is_row(kind) ? (b->length + v_lanes() - 1) & -v_lanes() : b->length;
  const size_t lines = lines_that_fit(op, kind, padded, b->count);
  size_t least_lines = 1;
  if (!is_row(kind) && op->resumes_columns) {
    // At a long stride, go wide. Near a multiple of 1 KiB a strip's vectors compete for few cache
    // sets, so go only 8 deep.
    const size_t stride = magnitude(b->x.along);
    const bool long_stride = stride >= BATCH_LINES;
    b->segment = !long_stride ? 64 : (stride + 4) % 256 <= 8 ? 8 : 32;
    least_lines = at_most(b->count, long_stride ? 64 : 1);
  }
  if (lines >= least_lines) {
    b->kept = is_row(kind) ? f32_grid(buffer, 1, (ptrdiff_t)padded)
                           : f32_grid(buffer, (ptrdiff_t)lines, 1);
    return lines;
  }
  if (b->y.type != ULPB_F32 || op->streams) {
    b->kept.data = b->call->scratch;
  }
  return is_row(kind) ? 1 : op->resumes_columns ? BATCH_LINES : v_lanes();
}

void walk_batches(const row_operation *op, strip_kind kind, const panel *p) {
  _Alignas(64) float buffer[BATCH_ELEMENTS];
  _Alignas(64) char state[BATCH_STATE_BYTES];
  const row_steps steps = kind == ROW ? op->rows : kind == COLUMNS ? op->columns : op->strided_rows;
  guess_record guesses = {0};
  batch b = batch_of(p, state, &guesses);
  const size_t lines = plan_batches(op, kind, &b, buffer);
  b.count = at_most(p->count, lines);
  b.lines_after = p->count - b.count;
  steps.reduce(&b, NULL);
  for (size_t line = lines; line < p->count; line += lines) {
    const batch earlier = b;
    b.count = at_most(p->count - line, lines);
    b.lines_before = line;
    b.lines_after -= b.count;
    b.x.data = grid_at(p->x, 0, line);
    b.x2.data = op->inputs > 1 ? grid_at(p->x2, 0, line) : NULL;
    b.y.data = grid_at(p->y, 0, line);
    b.kept.data = earlier.kept.data == earlier.y.data ? b.y.data : b.kept.data;
    const bool together = kind == ROW && op->emits_earlier && b.count == lines;
    if (!together) {
      steps.emit(&earlier);
    }
    steps.reduce(&b, together ? &earlier : NULL);
  }
  steps.emit(&b);
  if (op->streams) {
    v_stream_end();
  }
}

typedef struct {
  const batch *shares;
  pass_function *pass;
  bool flushes; // the thread must be made to, as the caller does
} threaded_pass;

static void run_share(void *context, size_t index) {
  const threaded_pass *job = context;
  batch share = *job->shares;
  share.first_line = index;
  share.count = index + 1;
  share.length = at_most(share.shares->length - index * share.length, share.length);
  const uint32_t mode = flush_begin(job->flushes);
  job->pass(&share);
  flush_end(mode);
}

void run_on_shares(const batch *b, pass_function *pass) {
  if (b->shares->remainder) {
    pass(b);
    pass(b->shares->remainder);
  } else {
    run_tasks(b->call, run_share,
              &(threaded_pass){.shares = b, .pass = pass, .flushes = !subnormals_stall()},
              b->count);
  }
}

void run_pass_in_turn(const batch *b, pass_function *pass) {
  if (!b->shares || b->shares->remainder) {
    run_pass(b, pass);
    return;
  }
  for (size_t i = 0; i < b->count; i++) {
    run_share(&(threaded_pass){.shares = b, .pass = pass}, i);
  }
}

// A share per thread. The result does not depend on which thread ran which.
void walk_shared_rows(const row_operation *op, const panel *p) {
  _Alignas(64) char state[BATCH_STATE_BYTES];
  const shared_lines shares = {.count = 1, .length = p->length};
  guess_record guesses = {0};
  for (size_t line = 0; line < p->count; line++) {
    batch b = batch_of(p, state, &guesses);
    b.shares = &shares;
    b.length = piece_size(p->length, at_most(p->call->threads, BATCH_LINES), op->share_grain);
    b.count = (p->length + b.length - 1) / b.length;
    b.x = f32_grid(grid_at(p->x, 0, line), 1, (ptrdiff_t)b.length);
    b.x2 = f32_grid(op->inputs > 1 ? grid_at(p->x2, 0, line) : NULL, 1, (ptrdiff_t)b.length);
    b.kept = b.y = f32_grid(grid_at(p->y, 0, line), 1, (ptrdiff_t)b.length);
    op->rows.reduce(&b, NULL);
    run_on_shares(&b, op->rows.emit);
  }
}

// Element i of a column goes to its share i % fold. The last length % fold elements of each make
// one more element of the first shares.
void walk_folded(const row_operation *op, const panel *p, size_t fold) {
  _Alignas(64) char state[BATCH_STATE_BYTES];
  guess_record guesses = {0};
  batch b = batch_of(p, state, &guesses);
  b.length = p->length / fold;
  b.count = p->count * fold;
  b.x.along = b.y.along = b.kept.along = (ptrdiff_t)b.count;
  b.segment = 64;

  batch remainder = b;
  remainder.first_element = remainder.length++;
  remainder.count = p->length % fold * p->count;
  remainder.fill = op->neutral;

  b.shares = &(shared_lines){.count = p->count, .length = p->length, .remainder = &remainder};
  op->columns.reduce(&b, NULL);
  run_on_shares(&b, op->columns.emit);
}
