#include "harness/stage.h"

#include <signal.h>

#include "harness/errors.h"

// Bytes that are checked on each side of a region. An input's filler is NaN, which spoils any
// result that uses it; an output's is no result of any input, NaN included.
enum { MARGIN = 256, INPUT_FILLER = 0xff, OUTPUT_FILLER = 0xfe, SCRATCH_ALIGNMENT = 128 };

// Far slower than any honest kernel, per element.
#define NATIVE_SECONDS 1e-6
#define EMULATED_SECONDS 3e-5

static uint8_t *start_of(const stage *s, size_t slot) {
  return s->runner->slots[slot].memory + s->regions[slot].offset;
}

static size_t output_slot(const stage *s, size_t output) {
  return s->in_place && output == 0 ? 0 : s->data->op->input_count + output;
}

// Finds the region its place, and fills the window around it.
static void settle(stage *s, size_t slot, bool at_start, size_t gap, size_t alignment) {
  region *r = &s->regions[slot];
  session_reserve(s->runner, slot, r->bytes + gap + alignment);
  const size_t room = s->runner->slots[slot].bytes;
  r->offset = (at_start ? gap + alignment - 1 : room - gap - r->bytes) / alignment * alignment;
  wire_slot *window = &s->request.slots[slot];
  window->window_start = r->offset - MIN(r->offset, MARGIN);
  window->window_bytes = MIN(room, r->offset + r->bytes + MARGIN) - window->window_start;
  window->send = window->fetch = true;

  uint8_t *first = s->runner->slots[slot].memory + window->window_start;
  const size_t before = r->offset - window->window_start;
  if (slot < s->data->op->input_count && view_is_in_line_order(&r->elements, s->data->axis)) {
    memset(first, r->filler, before);
    memset(first + before + r->bytes, r->filler, window->window_bytes - before - r->bytes);
  } else {
    memset(first, r->filler, window->window_bytes);
  }
}

static void describe(stage *s, size_t position, size_t slot, const element_type *type) {
  const region *r = &s->regions[slot];
  wire_tensor *tensor = &s->request.operands[position];
  *tensor = (wire_tensor){.slot = (uint32_t)slot,
                          .type = type->code,
                          .offset = r->offset + r->elements.origin * type->bytes,
                          .rank = r->elements.extents.rank};
  for (size_t i = 0; i < tensor->rank; i++) {
    tensor->shape[i] = r->elements.extents.extent[i];
    tensor->stride[i] = r->elements.stride[i];
  }
}

static void place_operand(stage *s, size_t position, placement where) {
  const operation *op = s->data->op;
  const ulpb_claim *claim = &s->subject->row->claim;
  const bool is_input = position < op->input_count;
  const operand *which =
      is_input ? &op->inputs[position] : &op->outputs[position - op->input_count];
  const element_type *type = is_input ? s->data->types.input : s->data->types.output;
  const size_t slot = is_input ? position : output_slot(s, position - op->input_count);
  if (slot == position) {
    const shape extents = dataset_shape_of(s->data, which);
    region *r = &s->regions[slot];
    *r = (region){.name = which->name, .element_bytes = type->bytes};
    r->elements = view_of(&extents, is_input ? where.input : where.output);
    r->bytes = r->elements.span * type->bytes;
    r->filler = is_input && !(s->in_place && slot == 0) ? INPUT_FILLER : OUTPUT_FILLER;
    // From the start, each slot keeps a distance of its own, so that their addresses do not alias.
    const size_t gap = where.gap * type->bytes * (where.at_start ? slot + 1 : 1);
    settle(s, slot, where.at_start, gap + (is_input && !where.at_start ? claim->overread : 0),
           MAX(claim->alignment, type->bytes));
  }
  if (is_input) {
    view_write(&s->regions[slot].elements, s->data->axis, type->bytes, start_of(s, slot),
               s->data->input[position]);
  }
  describe(s, position, slot, type);
}

static gboolean fail_out_of_bounds(const stage *s, size_t slot, int64_t offset, const char *verb,
                                   GError **error) {
  const region *r = &s->regions[slot];
  const int64_t from_start = offset - (int64_t)r->offset;
  const int64_t size = (int64_t)r->element_bytes;
  const char *unit = size == 1 ? "byte" : "element";
  if (from_start < 0) {
    return fail(error, FAULT_OUT_OF_BOUNDS, "%s before the start of %s, at %s %" G_GINT64_FORMAT,
                verb, r->name, unit, (from_start - size + 1) / size);
  }
  return fail(error, FAULT_OUT_OF_BOUNDS, "%s %s %s, at %s %" G_GINT64_FORMAT " of %zu", verb,
              from_start < (int64_t)r->bytes ? "between the elements of" : "past the end of",
              r->name, unit, from_start / size, r->bytes / r->element_bytes);
}

static gboolean send(stage *s, wire_request *request, wire_reply *reply, GError **error) {
  const double per_element =
      site_is_emulated(s->subject->place) ? EMULATED_SECONDS : NATIVE_SECONDS;
  const double elements = (double)request->repeat * (double)shape_elements(&s->data->extents);
  request->deadline_seconds = (uint32_t)MIN(s->timeout + per_element * elements, 1e6);
  if (!session_exchange(s->runner, request, reply, error)) {
    return FALSE;
  }
  if (reply->status != WIRE_FAULT) {
    return reply->status == WIRE_DONE || fail(error, ERROR_REFUSED, "refused: %s", reply->text);
  }
  if (reply->value == SIGALRM) {
    return fail(error, FAULT_HANG, "did not return within %u s", request->deadline_seconds);
  }
  const size_t slot = (size_t)reply->fault_slot;
  if (reply->value == SIGSEGV && slot < WIRE_SLOTS && s->regions[slot].name) {
    const bool writable = s->regions[slot].filler == OUTPUT_FILLER;
    return fail_out_of_bounds(s, slot, reply->fault_offset, writable ? "wrote or read" : "read",
                              error);
  }
  return fail(error, FAULT_CRASH, "crashed (%s)", g_strsignal((int)(reply->value & 127)));
}

static gboolean prepare(stage *s, GError **error) {
  if (!s->subject->row->prepares || s->request.command != WIRE_RUN) {
    return TRUE;
  }
  wire_request request = s->request;
  request.command = WIRE_PREPARE;
  memset(request.slots, 0, sizeof request.slots);
  wire_reply reply;
  if (!send(s, &request, &reply, error)) {
    return FALSE;
  }
  if (reply.value > 16 * MAX_ELEMENTS) {
    return fail(error, ERROR_REFUSED, "asks for more than 4 GiB of scratch");
  }
  s->regions[WIRE_SCRATCH_SLOT] = (region){
      .name = "the scratch", .bytes = reply.value, .element_bytes = 1, .filler = OUTPUT_FILLER};
  settle(s, WIRE_SCRATCH_SLOT, false, 0, SCRATCH_ALIGNMENT);
  s->request.scratch_offset = s->regions[WIRE_SCRATCH_SLOT].offset;
  return TRUE;
}

gboolean stage_set(stage *s, const kernel *subject, session *runner, dataset *data, placement where,
                   int timeout, GError **error) {
  const ulpb_claim *claim = &subject->row->claim;
  stage_clear(s);
  *s = (stage){.subject = subject, .runner = runner, .data = data, .timeout = timeout};
  if (!(claim->flags & ULPB_STRIDED)) {
    if (data->axis != shape_last_axis(&data->extents)) {
      return fail(error, ERROR_REFUSED, "takes only the last axis");
    }
    where.input = where.output = LAYOUT_DENSE;
  }
  s->in_place = where.in_place && (claim->flags & ULPB_IN_PLACE) &&
                !data->op->outputs[0].per_line &&
                data->types.input->bytes == data->types.output->bytes;
  s->request = (wire_request){.command = WIRE_RUN,
                              .kernel = subject->index,
                              .axis = (uint32_t)data->axis,
                              .input_count = (uint32_t)data->op->input_count,
                              .output_count = (uint32_t)data->op->output_count,
                              .repeat = 1};
  for (size_t i = 0; i < data->op->input_count + data->op->output_count; i++) {
    place_operand(s, i, where);
  }
  return prepare(s, error);
}

void stage_clear(stage *s) {
  for (size_t i = 0; i < WIRE_OPERANDS; i++) {
    g_clear_pointer(&s->gathered[i], g_free);
  }
}

// Returns a tensor's elements line by line. If that takes a copy, filler replaces them.
static const void *take_elements(stage *s, size_t slot) {
  const region *r = &s->regions[slot];
  if (view_is_in_line_order(&r->elements, s->data->axis)) {
    return start_of(s, slot);
  }
  const size_t bytes = shape_elements(&r->elements.extents) * r->element_bytes;
  g_autofree void *filler = memset(g_malloc(bytes + 1), r->filler, bytes);
  s->gathered[slot] = g_malloc(bytes + 1);
  view_read(&r->elements, s->data->axis, r->element_bytes, start_of(s, slot), s->gathered[slot]);
  view_write(&r->elements, s->data->axis, r->element_bytes, start_of(s, slot), filler);
  return s->gathered[slot];
}

static gboolean check_filler(const stage *s, size_t slot, size_t from, size_t to, GError **error) {
  const uint8_t *memory = s->runner->slots[slot].memory;
  for (size_t at = from; at < to; at++) {
    if (memory[at] != s->regions[slot].filler) {
      return fail_out_of_bounds(s, slot, (int64_t)at, "wrote", error);
    }
  }
  return TRUE;
}

static gboolean check_surroundings(const stage *s, size_t slot, GError **error) {
  const region *r = &s->regions[slot];
  const wire_slot *window = &s->request.slots[slot];
  const bool emptied = slot < WIRE_OPERANDS && s->gathered[slot];
  return check_filler(s, slot, window->window_start, r->offset, error) &&
         check_filler(s, slot, r->offset + (emptied ? 0 : r->bytes),
                      window->window_start + window->window_bytes, error);
}

gboolean stage_call(stage *s, GError **error) {
  const operation *op = s->data->op;
  wire_reply reply;
  if (!send(s, &s->request, &reply, error)) {
    return FALSE;
  }
  for (size_t i = s->in_place; i < op->input_count; i++) {
    const size_t bytes = dataset_count_of(s->data, &op->inputs[i]) * s->data->types.input->bytes;
    if (bytes && memcmp(take_elements(s, i), s->data->input[i], bytes) != 0) {
      return fail(error, FAULT_INPUT_MODIFIED, "changed its input %s", op->inputs[i].name);
    }
  }
  for (size_t i = 0; i < op->output_count; i++) {
    s->outputs[i] = take_elements(s, output_slot(s, i));
  }
  for (size_t slot = 0; slot < WIRE_SLOTS; slot++) {
    if (s->regions[slot].name && !check_surroundings(s, slot, error)) {
      return FALSE;
    }
  }
  return TRUE;
}

bool stage_left_unwritten(const stage *s, size_t output, size_t index) {
  const size_t bytes = s->data->types.output->bytes;
  uint8_t filler[sizeof(double)];
  memset(filler, OUTPUT_FILLER, sizeof filler);
  return memcmp((const uint8_t *)s->outputs[output] + index * bytes, filler, bytes) == 0;
}

gboolean stage_time(stage *s, uint64_t calls, uint64_t *nanoseconds, GError **error) {
  wire_reply reply;
  if (!prepare(s, error)) { // another kernel may have used the state since
    return FALSE;
  }
  if (s->request.command == WIRE_COPY) {
    session_reserve(s->runner, WIRE_SCRATCH_SLOT, s->request.scratch_offset + s->request.bytes);
  }
  for (size_t slot = 0; slot < WIRE_SLOTS; slot++) {
    s->request.slots[slot].fetch = false;
  }
  s->request.repeat = calls;
  if (!send(s, &s->request, &reply, error)) {
    return FALSE;
  }
  memset(s->request.slots, 0, sizeof s->request.slots);
  *nanoseconds = reply.value;
  return TRUE;
}

void stage_become_copy(stage *s) {
  s->request.command = WIRE_COPY;
  s->request.bytes = MIN(dataset_bytes_moved(s->data) / 2, s->regions[0].bytes);
  s->request.scratch_offset = s->regions[0].offset + 2048;
  s->request.slots[WIRE_SCRATCH_SLOT].send = false;
}
