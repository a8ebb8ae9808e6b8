// attention_softmax: the plan, and the way from a call to batches of rows. The row driver's lines
// are all alike, where these each have a length, a mask and a sink of their own.
#include "backends/layout/rows.h"
#include "backends/layout/subnormals.h"
#include "backends/ops/attention/batch.h"
#include "backends/ops/attention/table.h"

_Static_assert(sizeof(attention_plan) <= ULPB_STATE_BYTES, "it is the call's state");

static bool is_causal(const ulpb_call *call) { return call->params[ULPB_CAUSAL] != 0; }

// Returns false if there are no elements.
static bool open_rows(const ulpb_call *call, attention_plan *plan) {
  const ulpb_tensor *x = call->inputs[X];
  const ulpb_tensor absent = {0};
  ulpb_tensor query = {0};
  size_t queries = 1;
  if (x->rank >= 2) {
    query.stride[x->rank - 2] = is_causal(call);
    queries = x->shape[x->rank - 2];
  }
  plan->first_kept = (ptrdiff_t)plan->length + 1 - (is_causal(call) ? (ptrdiff_t)queries : 1);
  ulpb_call all = *call;
  all.inputs =
      (const ulpb_tensor *[]){[X] = x,
                              [MASK] = call->input_count > MASK ? call->inputs[MASK] : &absent,
                              [SINK] = call->input_count > SINK ? call->inputs[SINK] : &absent,
                              [QUERY] = &query};
  return nest_open(&plan->nest, &all, call->axis, Y, 1);
}

static void choose_staging(attention_plan *plan) {
  const ptrdiff_t *strides = plan->nest.along.stride;
  const bool is_short = plan->type != ULPB_F32 && plan->length < v_lanes();
  plan->stages_x = strides[X] != 1 || is_short || (plan->cap.applies && plan->type != ULPB_F32);
  plan->stages_y = strides[Y] != 1 || is_short;
  plan->stages_mask = plan->mask_type != NO_MASK &&
                      (strides[MASK] != 1 || (plan->stages_x && plan->mask_type != ULPB_F32));
}

// An output of 8 MiB will have left the caches before it is read, so it need not enter them.
static bool may_stream(const ulpb_call *call, const attention_plan *plan) {
  ptrdiff_t strides = 0;
  for (size_t level = 0; level < plan->nest.depth; level++) {
    strides |= plan->nest.around[level].stride[Y];
  }
  return V_STREAMS && plan->type == ULPB_F32 && !plan->stages_y && plan->length >= 64 &&
         element_count(call->outputs[0]) >= 1 << 21 && (size_t)strides % v_lanes() == 0;
}

// A long row's scores would compete with its output for the first-level cache.
static bool works_in_y(const attention_plan *plan) {
  return plan->type == ULPB_F32 && plan->length > BATCH_SCORES && plan->length % v_lanes() == 0 &&
         !(plan->stages_x || plan->stages_mask || plan->stages_y || plan->cap.applies ||
           plan->may_stream);
}

// Causal rows grow, so the tasks take turns at them, in about eight rounds to a matrix.
static void choose_tasks(const ulpb_call *call, attention_plan *plan) {
  const size_t rows = line_count(call);
  const bool shared = is_worth_sharing(call, rows * plan->length);
  plan->tasks = shared ? at_most(call->threads, rows) : 1;
  plan->piece = piece_size(rows, plan->tasks, 1);
  const size_t queries = (size_t)((ptrdiff_t)plan->length + 1 - plan->first_kept);
  if (rows / queries % plan->tasks && queries >= 16 * plan->tasks) {
    plan->piece = piece_size(queries, 8 * plan->tasks, 1);
  }
}

const char *attention_prepare(const ulpb_call *call, size_t *scratch_bytes) {
  attention_plan *plan = call->state;
  const double cap = call->params[ULPB_SOFTCAP];
  plan->length = axis_length(call);
  plan->tasks = 0;
  if (!open_rows(call, plan)) {
    return NULL;
  }
  plan->type = call->inputs[X]->type;
  plan->mask_type = call->input_count > MASK ? call->inputs[MASK]->type : NO_MASK;
  plan->sink_type = call->input_count > SINK ? call->inputs[SINK]->type : 0;
  plan->cap = cap != 0 ? softcap_of(call->params[ULPB_ATTENTION_SCALE], cap) : (softcap){0};
  plan->scale = plan->cap.applies ? plan->cap.gain : (float)call->params[ULPB_ATTENTION_SCALE];
  choose_staging(plan);
  choose_tasks(call, plan);
  plan->may_stream = may_stream(call, plan);
  plan->works_in_y = works_in_y(plan);
  plan->pitch = (plan->length + 2 * v_lanes() - 1) & -v_lanes();
  const size_t fit = at_most(BATCH_SCORES / plan->length, BATCH_ROWS);
  plan->batch_rows = fit + !fit;
  const size_t floats = 2 * plan->batch_rows * plan->pitch;
  plan->scratch_per_task = piece_size(floats * sizeof(float), 1, 128);
  *scratch_bytes = plan->tasks * plan->scratch_per_task;
  return NULL;
}

// Adds `count` rows of the nest's current panel to batches, and runs those that fill.
static void take_rows(const ulpb_call *call, const loop_nest *nest, size_t line, size_t count,
                      attention_batch *b) {
  const attention_plan *plan = b->plan;
  const ptrdiff_t *strides = nest->around[0].stride;
  const char *data[Y + 1] = {0};
  ptrdiff_t steps[Y + 1] = {0};
  for (size_t i = 0; i <= Y; i++) {
    const ulpb_tensor *tensor =
        i == Y ? call->outputs[0] : call->inputs[i < call->input_count ? i : X];
    const ptrdiff_t offset = nest->offset[i] + (ptrdiff_t)line * strides[i];
    data[i] = i == QUERY ? NULL : element_of(tensor, offset);
    steps[i] = strides[i] * (ptrdiff_t)type_bytes(tensor->type);
  }
  ptrdiff_t kept = plan->first_kept + nest->offset[QUERY] + (ptrdiff_t)line * strides[QUERY];
  float sink = -V_INFINITY;
  for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++, kept += strides[QUERY]) {
    if (plan->sink_type && (!i || steps[SINK])) {
      sink = read_float(plan->sink_type, data[SINK] + i * steps[SINK]);
    }
    attention_row *row = &b->rows[b->count];
    row->x = data[X] + i * steps[X];
    row->mask = data[MASK] + i * steps[MASK];
    row->y = (char *)data[Y] + i * steps[Y];
    row->w = plan->works_in_y ? row->y : row->w;
    row->kept = kept > 0 ? (size_t)kept : 0;
    b->sink[b->count] = sink;
    if (++b->count == plan->batch_rows) {
      run_batch(b);
    }
  }
}

// A subnormal x may be taken as 0 unless the scale or the cap brings it into view.
static bool may_flush(const ulpb_call *call, const attention_plan *plan) {
  const float size = __builtin_fabsf(plan->scale);
  return !plan->cap.applies && size > 0x1p-60f && size < 0x1p60f &&
         is_worth_flushing(element_count(call->outputs[0]));
}

static void run_task(void *context, size_t task) {
  const ulpb_call *call = context;
  const attention_plan *plan = call->state;
  float *scratch = (float *)((char *)call->scratch + task * plan->scratch_per_task);
  const uint32_t mode = flush_begin(may_flush(call, plan));
  attention_batch b;
  b.plan = plan;
  b.count = 0;
  b.streams =
      plan->may_stream && (uintptr_t)call->outputs[0]->data % (v_lanes() * sizeof(float)) == 0;
  b.fours = scratch + plan->batch_rows * plan->pitch;
  for (size_t i = 0; i < plan->batch_rows; i += v_lanes()) { // for the lanes past the last row
    v_store(b.peak + i, v_set(0));
    v_store(b.sink + i, v_set(0));
  }
  for (size_t i = 0; i < plan->batch_rows; i++) {
    b.rows[i].w = scratch + i * plan->pitch;
  }
  loop_nest nest = plan->nest;
  const size_t lines = nest.around[0].count;
  size_t line = task * plan->piece; // of the next row to take, from the current panel's first
  size_t left = plan->piece;
  do {
    while (line < lines) {
      const size_t count = at_most(lines - line, left);
      take_rows(call, &nest, line, count, &b);
      left -= count;
      line += count + (left ? 0 : (plan->tasks - 1) * plan->piece);
      left = left ? left : plan->piece;
    }
    line -= lines;
  } while (nest_next(&nest));
  run_batch(&b);
  if (b.streams) {
    v_stream_end();
  }
  flush_end(mode);
}

void attention_softmax(const ulpb_call *call) {
  const attention_plan *plan = call->state;
  if (plan->tasks > 1) {
    call->parallel_for(call, run_task, (void *)call, plan->tasks);
  } else if (plan->tasks) {
    run_task((void *)call, 0);
  }
}
