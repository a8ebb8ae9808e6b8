#include "harness/attempts/stage.h"

#include "harness/attempts/admission.h"
#include "harness/attempts/client_call.h"
#include "harness/attempts/conduct.h"
#include "harness/attempts/regions.h"
#include "harness/errors.h"
#include "reference/arrays.h"

// Far slower than any honest kernel, per element.
#define NATIVE_SECONDS 1e-6
#define EMULATED_SECONDS 3e-5
enum { LINE_ELEMENTS = 16 }; // what a line adds, since even the shortest takes whole vectors

gboolean stage_exchange(stage *s, wire_request *request, wire_reply *reply, GError **error) {
  const double per_element = site_is_emulated(s->kernel->site) ? EMULATED_SECONDS : NATIVE_SECONDS;
  const size_t work = shape_elements(&s->data->extents) + LINE_ELEMENTS * s->data->lines;
  const double elements = (double)request->repeat * (double)work;
  request->deadline_seconds = (uint32_t)MIN(s->timeout + per_element * elements, 1e6);
  return checked_exchange(s, request, reply, error);
}

gboolean stage_prepare(stage *s, GError **error) {
  if (!s->kernel->row->prepares || s->request.command == WIRE_COPY) {
    return TRUE;
  }
  wire_request request = s->request;
  request.command = WIRE_PREPARE;
  memset(request.slots, 0, sizeof request.slots);
  wire_reply reply;
  if (!stage_exchange(s, &request, &reply, error)) {
    return FALSE;
  }
  if (reply.value > 16 * MAX_ELEMENTS) {
    return fail(error, ERROR_REFUSED, "refused: it asks for more than 4 GiB of scratch");
  }
  regions_place_scratch(s, reply.value);
  return TRUE;
}

static gboolean lay_out(stage *s, GError **error) {
  const dataset *data = s->data;
  stage_clear(s);
  s->request = (wire_request){.command = WIRE_RUN,
                              .kernel = s->kernel->index,
                              .axis = (uint32_t)data->axis,
                              .input_count = (uint32_t)sent_inputs(data),
                              .output_count = (uint32_t)data->op->output_count,
                              .param_count = (uint32_t)data->params.count,
                              .threads = (uint16_t)s->placement.threads,
                              .schedule = s->placement.in_turn ? WIRE_IN_TURN : WIRE_POOL,
                              .scratch_offset = UINT64_MAX,
                              .repeat = 1};
  G_STATIC_ASSERT((int)MAX_OPERANDS == (int)WIRE_OPERANDS);
  G_STATIC_ASSERT(sizeof s->request.params == sizeof data->params.value);
  memcpy(s->request.params, data->params.value, sizeof s->request.params);
  regions_place_operands(s);
  return stage_prepare(s, error);
}

gboolean stage_set(stage *s, const struct kernel *kernel, struct session *session, dataset *data,
                   struct placement placement, int timeout, GError **error) {
  stage_clear(s);
  *s = (stage){.kernel = kernel,
               .session = session,
               .data = data,
               .timeout = timeout,
               .placement = placement_for(kernel, data, placement)};
  const char *refusal = reason_to_refuse(kernel, data);
  return refusal ? fail(error, ERROR_REFUSED, "%s", refusal) : lay_out(s, error);
}

gboolean stage_set_again(stage *s, filler contents, GError **error) {
  s->placement.contents = contents;
  return lay_out(s, error);
}

void stage_clear(stage *s) {
  for (size_t i = 0; i < WIRE_OPERANDS; i++) {
    g_clear_pointer(&s->gathered[i], array_free);
  }
}

gboolean stage_call(stage *s, GError **error) {
  wire_reply reply = {0};
  const bool returned =
      s->kernel->client ? call_in_client(s, error) : stage_exchange(s, &s->request, &reply, error);
  s->ran_at_once = reply.ran_at_once;
  return returned && regions_inspect(s, error);
}

bool stage_left_unwritten(const stage *s, size_t output, size_t index) {
  const size_t bytes = dataset_output_type(s->data, output)->bytes;
  uint8_t before[sizeof(double)];
  memset(before, FILLER_BYTES[s->placement.contents], sizeof before);
  return memcmp((const uint8_t *)s->outputs[output] + index * bytes, before, bytes) == 0;
}

GBytes *stage_copy_outputs(const stage *s) {
  size_t bytes = 0;
  for (size_t i = 0; i < s->data->op->output_count; i++) {
    bytes += dataset_output_bytes(s->data, i);
  }
  uint8_t *all = array_new(bytes, 1);
  uint8_t *next = all;
  for (size_t i = 0; all && i < s->data->op->output_count; i++) {
    next = mempcpy(next, s->outputs[i], dataset_output_bytes(s->data, i));
  }
  return g_bytes_new_with_free_func(all, bytes, array_free, all);
}

bool stage_has_outputs(const stage *s, GBytes *copy) {
  const uint8_t *next = g_bytes_get_data(copy, NULL);
  for (size_t i = 0; next && i < s->data->op->output_count;
       next += dataset_output_bytes(s->data, i++)) {
    if (memcmp(next, s->outputs[i], dataset_output_bytes(s->data, i)) != 0) {
      return false;
    }
  }
  return true;
}
