#include "harness/attempts/timed_calls.h"

#include <math.h>

#include "harness/attempts/regions.h"
#include "harness/errors.h"
#include "reference/judge_inputs.h"

#define LAP_SECONDS 2e-6 // against which an error in timing the clock itself is small
#define WHEN_TIMED "is right when called once, but when timed it "

// Each call adds to what the one before wrote.
static bool accumulates(const dataset *data) { return sent_inputs(data) < data->input_count; }

// A line's elements may change places; so may whole lines of one element, if nothing goes with
// them.
static size_t varied_axis(const dataset *data) {
  const shape *extents = &data->input[0].extents;
  size_t axis = data->axis;
  for (size_t d = 0; d < extents->rank && shape_extent(extents, data->axis) == 1; d++) {
    axis = extents->extent[d] > extents->extent[axis] ? d : axis;
  }
  for (size_t i = 1; i < data->input_count; i++) {
    axis = data->input[i].role.extent == EXTENT_PER_LINE ? data->axis : axis;
  }
  return axis;
}

typedef struct {
  uint64_t calls, variation;
  uint32_t lap_calls; // 0 to count them
  bool fetches;       // the tensors come back as the last call left them
} call_order;

// Sets *value to the reply's.
static gboolean send_calls(stage *s, call_order order, uint64_t *value, GError **error) {
  if (!stage_prepare(s, error)) { // another kernel may have used the state since
    return FALSE;
  }
  wire_request request = s->request;
  if (request.command != WIRE_COPY) {
    request.command = WIRE_TIME;
    request.varied_axis = (uint16_t)varied_axis(s->data);
    // Any bits are a possible integer result.
    request.marks_output = dataset_output_type(s->data, 0)->digits && !accumulates(s->data);
  }
  request.repeat = order.calls;
  request.lap_calls = order.lap_calls;
  request.variation = order.variation;
  if (!order.lap_calls) { // a pool's threads would add their spinning to the count
    request.schedule = WIRE_IN_TURN;
  }
  s->session->timed_calls += order.calls;
  for (size_t slot = 0; slot < WIRE_SLOTS; slot++) {
    request.slots[slot].fetch &= order.fetches;
    s->request.slots[slot].send = false;
  }
  wire_reply reply;
  if (!stage_exchange(s, &request, &reply, error)) {
    return FALSE;
  }
  *value = reply.value;
  return !reply.unwritten || fail(error, FAULT_UNWRITTEN, WHEN_TIMED "left an output unwritten");
}

static call_order timed_order(const stage *s, batch calls, bool fetches) {
  return (call_order){
      .calls = calls.calls,
      .variation = s->session->timed_calls,
      .lap_calls = calls.call_seconds > 0 ? (uint32_t)MAX(LAP_SECONDS / calls.call_seconds, 1) : 1,
      .fetches = fetches};
}

gboolean time_batch(stage *s, batch calls, double *seconds, GError **error) {
  uint64_t nanoseconds = 0;
  const gboolean timed = send_calls(s, timed_order(s, calls, false), &nanoseconds, error);
  *seconds = (double)MAX(nanoseconds, 1) * 1e-9;
  return timed;
}

static uint64_t sum_of_bytes(const dataset_input *input) {
  uint64_t sum = 0;
  for (size_t i = 0, bytes = input->count * input->type->bytes; i < bytes; i++) {
    sum += ((const uint8_t *)input->elements)[i];
  }
  return sum;
}

// The inputs as the last call had them: the first with its elements in other places.
static dataset *varied_inputs(const stage *s, GError **error) {
  const dataset *data = s->data;
  g_autoptr(dataset) varied = copy_of_inputs(data);
  regions_read_input(s, 0, varied->input[0].elements);
  if (sum_of_bytes(&varied->input[0]) != sum_of_bytes(&data->input[0])) {
    fail(error, FAULT_INPUT_MODIFIED, "changed its input %s", data->input[0].role.name);
    return NULL;
  }
  return g_steal_pointer(&varied);
}

// Then sets the stage again.
static gboolean judge_last_call(stage *s, struct standard *standard, GError **error) {
  dataset *original = s->data;
  GError *wrong = NULL;
  g_autoptr(dataset) varied = varied_inputs(s, &wrong);
  s->data = varied;
  if (varied && regions_inspect(s, &wrong)) {
    wrong =
        appraise(standard, &(struct problem){0}, varied, s->outputs, NO_WORST_CASE_WANTED).error;
  }
  s->data = original;
  if (wrong) {
    wrong->code = MIN(wrong->code, FAULT_HISTORY);
    g_propagate_prefixed_error(error, wrong, WHEN_TIMED);
    return FALSE;
  }
  return stage_set_again(s, s->placement.contents, error);
}

gboolean judge_batch(stage *s, struct standard *standard, batch calls, GError **error) {
  uint64_t unused = 0;
  if (accumulates(s->data)) {
    calls.calls = 1;
  }
  return stage_set_again(s, s->placement.contents, error) &&
         send_calls(s, timed_order(s, calls, true), &unused, error) &&
         judge_last_call(s, standard, error);
}

gboolean judge_timed_calls(stage *s, struct standard *standard, const struct problem *problem,
                           GError **error) {
  for (uint64_t calls = 1; calls < 2 * problem->timed_calls; calls += calls + calls % 3) {
    if (!judge_batch(s, standard, (batch){.calls = calls}, error)) {
      return FALSE;
    }
  }
  return TRUE;
}

static call_profile *profile_calls(stage *s, struct counter *counter, uint64_t boundary,
                                   uint64_t calls, GError **error) {
  const call_order order = {.calls = calls, .variation = calls, .fetches = true};
  counter_watch(counter, boundary);
  return send_calls(s, order, &boundary, error) ? counter_take_profile(counter, error) : NULL;
}

// A first call takes what a kernel does only once. The counted call has other contents than that.
call_profile *profile_call(stage *s, struct counter *counter, struct standard *standard,
                           GError **error) {
  uint64_t boundary = 0;
  if (!send_calls(s, (call_order){.calls = 1}, &boundary, error) ||
      !stage_set_again(s, s->placement.contents, error)) {
    return NULL;
  }
  g_autoptr(call_profile) none = profile_calls(s, counter, boundary, 0, error);
  g_autoptr(call_profile) one = none ? profile_calls(s, counter, boundary, 1, error) : NULL;
  if (!one || !judge_last_call(s, standard, error)) {
    return NULL;
  }
  one->count -= none->count - none->count_on_other_threads;
  return g_steal_pointer(&one);
}

void stage_set_copy(stage *s, const struct kernel *beside, struct session *session, dataset *data,
                    size_t threads, int timeout) {
  enum { DISPLACEMENT = 2048 };   // keeps loads and stores apart within their pages
  enum { LEAST_SHARE = 1 << 16 }; // bytes that repay a thread
  const size_t bytes = dataset_bytes_moved(data) / 2;
  threads = MAX(MIN(threads, bytes / LEAST_SHARE), 1);
  const wire_tensor source = {
      .type = ULPB_F32, .rank = 1, .shape = {MAX(bytes / sizeof(float), 1)}, .stride = {1}};
  *s = (stage){.kernel = beside,
               .session = session,
               .data = data,
               .timeout = timeout,
               .request = {.command = WIRE_COPY,
                           .input_count = 1,
                           .threads = (uint16_t)threads,
                           .bytes = bytes / threads,
                           .scratch_offset = DISPLACEMENT,
                           .slots = {{.window_bytes = bytes, .send = true}},
                           .operands = {source}}};
  session_reserve(session, 0, bytes);
  session_reserve(session, WIRE_SCRATCH_SLOT, bytes + DISPLACEMENT);
  memset(session->slots[0].memory, 1, bytes);
}
