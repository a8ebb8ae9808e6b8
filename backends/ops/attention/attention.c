// attention_softmax: the plan, and the way from a call to its rows. The row driver's lines
// are all alike, where these each have a length, a mask and a sink of their own.
#define STRIPS_ARE_ROWS true
#include "backends/layout/rows.h"
#include "backends/layout/subnormals.h"
#include "backends/ops/attention/staging.h"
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

// An output of 8 MiB will have left the caches before it is read, so it need not enter them.
static bool may_stream(const ulpb_call *call, const attention_plan *plan) {
  ptrdiff_t strides = 0;
  for (size_t level = 0; level < plan->nest.depth; level++) {
    strides |= plan->nest.around[level].stride[Y];
  }
  return V_STREAMS && plan->type == ULPB_F32 && !plan->stages_y && plan->length >= 64 &&
         element_count(call->outputs[0]) >= 1 << 21 && (size_t)strides % v_lanes() == 0;
}

// The scores of long rows would compete with their output for the first-level cache, and so take
// its place. A staged row needs its room in the scratch while it waits too.
static size_t plan_scratch(attention_plan *plan, size_t rows) {
  plan->lag = plan->length <= 256 ? LONGEST_LAG : plan->length <= 512 ? 2 : 1;
  plan->works_in_y = plan->type == ULPB_F32 && plan->length > 1024 &&
                     plan->length % v_lanes() == 0 && !is_staged(plan) && !plan->may_stream;
  plan->pitch = (padded(plan->length) + v_lanes()) * (plan->stages_mask ? 2 : 1);
  plan->waiting = is_staged(plan) ? at_most(1024 / plan->length + 1, MOST_WAITING) : MOST_WAITING;
  plan->slots = at_most(2 * plan->lag + (is_staged(plan) ? plan->waiting : 1), rows);
  return piece_size((plan->works_in_y ? 1 : plan->slots * plan->pitch) * sizeof(float), 1, 128);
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
  plan->scratch_per_task = plan_scratch(plan, line_count(call));
  *scratch_bytes = plan->tasks * plan->scratch_per_task;
  return NULL;
}

// The scores of the rows under way take turns at the scratch.
typedef struct {
  row_queue queue;
  float *scratch;
  size_t turn;
} attention_task;

static void run_queue(row_queue *queue) {
  const attention_plan *plan = queue->plan;
  const size_t done = queue->count - 2 * plan->lag;
  advance_queue(queue);
  for (size_t i = 0; plan->stages_y && i < done; i++) {
    unstage_row(plan, &queue->rows[i]);
  }
  queue->count -= done;
  for (size_t i = 0; i < queue->count; i++) {
    queue->rows[i] = queue->rows[done + i];
  }
}

// Queues `count` rows of the nest's current panel.
static void take_rows(const ulpb_call *call, const loop_nest *nest, size_t line, size_t count,
                      attention_task *task) {
  row_queue *queue = &task->queue;
  const attention_plan *plan = queue->plan;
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
  const size_t full = 2 * plan->lag + plan->waiting;
  const bool stages = is_staged(plan);
  float sink = -V_INFINITY;
  for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++, kept += strides[QUERY]) {
    if (plan->sink_type && (!i || steps[SINK])) {
      sink = read_float(plan->sink_type, data[SINK] + i * steps[SINK]);
    }
    attention_row *row = &queue->rows[queue->count];
    row->x = data[X] + i * steps[X];
    row->mask = data[MASK] + i * steps[MASK];
    row->y = (char *)data[Y] + i * steps[Y];
    row->w = plan->works_in_y ? row->y : task->scratch + task->turn * plan->pitch;
    row->kept = kept > 0 ? (size_t)kept : 0;
    row->sink = sink;
    row->length = plan->length;
    if (stages) {
      stage_row(plan, row);
    }
    task->turn = task->turn + 1 == plan->slots ? 0 : task->turn + 1;
    if (++queue->count == full) {
      run_queue(queue);
    }
  }
}

// Absent rows come before the first, and after the last.
static void queue_absent_rows(row_queue *queue) {
  for (size_t i = 0; i < 2 * queue->plan->lag; i++) {
    queue->rows[queue->count++] = (attention_row){0};
  }
}

// A subnormal x may be taken as 0 unless the scale or the cap brings it into view.
static bool may_flush(const ulpb_call *call) {
  const double size = __builtin_fabs(call->params[ULPB_ATTENTION_SCALE]);
  const double cap = call->params[ULPB_SOFTCAP];
  return size > 0x1p-60 && size < 0x1p60 && (cap == 0 || cap > 0x1p-60);
}

static void run_task(void *context, size_t index) {
  const ulpb_call *call = context;
  const attention_plan *plan = call->state;
  const uint32_t mode = flush_begin(may_flush(call));
  attention_task task;
  row_queue *queue = &task.queue;
  task.scratch = (float *)((char *)call->scratch + index * plan->scratch_per_task);
  task.turn = 0;
  queue->plan = plan;
  queue->count = 0;
  queue->turn = 0;
  w_store(queue->lane_sums[0], w_set(1), w_set(1));
  w_store(queue->lane_sums[1], w_set(1), w_set(1));
  queue->streams =
      plan->may_stream && (uintptr_t)call->outputs[0]->data % (v_lanes() * sizeof(float)) == 0;
  queue_absent_rows(queue);
  loop_nest nest = plan->nest;
  const size_t lines = nest.around[0].count;
  size_t line = index * plan->piece; // of the next row to take, from the current panel's first
  size_t left = plan->piece;
  do {
    while (line < lines) {
      const size_t count = at_most(lines - line, left);
      take_rows(call, &nest, line, count, &task);
      left -= count;
      line += count + (left ? 0 : (plan->tasks - 1) * plan->piece);
      left = left ? left : plan->piece;
    }
    line -= lines;
  } while (nest_next(&nest));
  queue_absent_rows(queue);
  run_queue(queue);
  if (queue->streams) {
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
