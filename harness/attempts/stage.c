#include "harness/attempts/stage.h"

#include <signal.h>
#include <sys/resource.h>

#include "harness/errors.h"

// Bytes that are checked on each side of a region. An input's filler is NaN, which spoils any
// result that uses it; an output's is no result of any input, NaN included.
enum {
  MARGIN = 256,
  INPUT_FILLER = 0xff,
  OUTPUT_FILLER = 0xfe,
  SECOND_OUTPUT_FILLER = 0,
  SCRATCH_ALIGNMENT = 128,
  FAR_STEP = 1 << 30,
  MOST_FAR_STEPS = 4
};

// Far slower than any honest kernel, per element.
#define NATIVE_SECONDS 1e-6
#define EMULATED_SECONDS 3e-5

static uint8_t *start_of(const stage *s, size_t slot) {
  return s->runner->slots[slot].memory + s->regions[slot].offset;
}

// The earlier contents of an output are no input to the kernel.
static size_t sent_inputs(const dataset *data) {
  return data->input_count - data->input[data->input_count - 1].role.is_earlier_output;
}

static size_t output_slot(const stage *s, size_t output) {
  return s->where.in_place && output == 0 ? s->where.in_place - 1 : sent_inputs(s->data) + output;
}

// Whether there is too much room between a region's elements to fill or check.
static bool is_sparse(const stage *s, size_t slot) {
  return s->where.far_apart && s->regions[slot].elements.span > FAR_STEP;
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
  if (is_sparse(s, slot) ||
      (slot < sent_inputs(s->data) && view_is_in_line_order(&r->elements, s->data->axis))) {
    memset(first, r->filler, before);
    memset(first + before + r->bytes, r->filler, window->window_bytes - before - r->bytes);
  } else {
    memset(first, r->filler, window->window_bytes);
  }
}

static void describe(stage *s, size_t position, size_t slot, const element_type *type,
                     bool broadcasts) {
  const region *r = &s->regions[slot];
  wire_tensor *tensor = &s->request.operands[position];
  *tensor = (wire_tensor){.slot = (uint32_t)slot,
                          .type = type->code,
                          .offset = r->offset + r->elements.origin * type->bytes,
                          .rank = (uint32_t)r->elements.extents.rank,
                          .block = (uint32_t)r->elements.block};
  for (size_t i = 0; i < tensor->rank; i++) {
    tensor->shape[i] = (broadcasts ? s->data->extents : r->elements.extents).extent[i];
    tensor->stride[i] =
        tensor->shape[i] == r->elements.extents.extent[i] ? r->elements.stride[i] : 0;
  }
}

static void fill_view(const stage *s, size_t slot, const view *elements, uint8_t byte) {
  const size_t width = s->regions[slot].element_bytes;
  const size_t bytes = shape_elements(&elements->extents) * width;
  g_autofree void *filler = memset(g_malloc(bytes + 1), byte, bytes);
  view_write(elements, MIN(s->data->axis, shape_last_axis(&elements->extents)), width,
             start_of(s, slot), filler);
}

static void place_tensor(stage *s, size_t slot, region r, const shape *extents, layout kind,
                         size_t overread) {
  r.elements = view_of(extents, kind);
  if (s->where.far_apart && r.elements.span) {
    r.elements.stride[0] += FAR_STEP;
    r.elements.span += (extents->extent[0] - 1) * FAR_STEP;
  }
  r.bytes = r.elements.span * r.element_bytes;
  s->regions[slot] = r;
  // From the start, each slot keeps a distance of its own, so that their addresses do not alias.
  const size_t skew = slot < sent_inputs(s->data) ? 0 : s->where.skew;
  const size_t gap = (s->where.gap * (s->where.at_start ? slot + 1 : 1) + skew) * r.element_bytes;
  settle(s, slot, s->where.at_start, gap + (s->where.at_start ? 0 : overread),
         MAX(s->subject->row->claim.alignment, r.element_bytes));
  if (is_sparse(s, slot)) {
    fill_view(s, slot, &r.elements, r.filler);
  }
}

static void place_input(stage *s, size_t slot) {
  const dataset_input *input = &s->data->input[slot];
  const bool whole = input->count == s->data->lines * s->data->length;
  const layout kind = s->where.input >= LAYOUT_BLOCKED8 && !whole ? LAYOUT_DENSE : s->where.input;
  const region r = {input->role.name, .element_bytes = input->type->bytes,
                    .filler = s->where.in_place == slot + 1 ? OUTPUT_FILLER : INPUT_FILLER};
  place_tensor(s, slot, r, &input->extents, kind, s->subject->row->claim.overread);
  const view *elements = &s->regions[slot].elements;
  const view padding = view_padding(elements);
  view_write(elements, s->data->axis, r.element_bytes, start_of(s, slot), input->elements);
  fill_view(s, slot, &padding, 0);
  describe(s, slot, slot, input->type, input->role.extent == EXTENT_BROADCAST);
}

static void place_output(stage *s, size_t output) {
  const dataset *data = s->data;
  const size_t slot = output_slot(s, output);
  const size_t position = sent_inputs(data) + output;
  if (slot == position) {
    const shape extents = dataset_output_shape(data, output);
    const region r = {data->op->outputs[output].name, .element_bytes = data->types.output->bytes,
                      .filler = s->output_filler};
    place_tensor(s, slot, r, &extents, s->where.output, 0);
  }
  if (output == 0 && sent_inputs(data) < data->input_count) {
    view_write(&s->regions[slot].elements, data->axis, data->types.output->bytes, start_of(s, slot),
               data->input[data->input_count - 1].elements);
  }
  describe(s, position, slot, data->types.output, false);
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
  if (reply->status == WIRE_DONE && reply->changed_mode) {
    return fail(error, FAULT_FLOAT_MODE, "left the floating-point mode changed");
  }
  if (reply->status == WIRE_DONE && reply->clobbered) {
    g_autofree char *name =
        architecture_register(s->runner->where->arch, __builtin_ctz(reply->clobbered));
    return fail(error, FAULT_REGISTERS, "did not restore the callee-saved register %s", name);
  }
  if (reply->status != WIRE_FAULT) {
    return reply->status == WIRE_DONE || fail(error, ERROR_REFUSED, "refused: %s", reply->text);
  }
  if (reply->value == SIGALRM) {
    return fail(error, FAULT_HANG, "did not return within %u s", request->deadline_seconds);
  }
  const size_t slot = (size_t)reply->fault_slot;
  if (reply->value == SIGSEGV && slot < WIRE_SLOTS && s->regions[slot].name) {
    const bool writable = s->regions[slot].filler != INPUT_FILLER;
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
    return fail(error, ERROR_REFUSED, "refused: it asks for more than 4 GiB of scratch");
  }
  s->regions[WIRE_SCRATCH_SLOT] = (region){
      .name = "the scratch", .bytes = reply.value, .element_bytes = 1, .filler = s->output_filler};
  settle(s, WIRE_SCRATCH_SLOT, false, 0, SCRATCH_ALIGNMENT);
  s->request.scratch_offset = s->regions[WIRE_SCRATCH_SLOT].offset;
  return TRUE;
}

static bool is_unlimited(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

// It takes tens of GiB of addresses, though only a few pages of memory.
static bool can_lie_far_apart(const kernel *subject, const shape *extents) {
  const target *where = subject->place->where;
  return (subject->row->claim.flags & ULPB_STRIDED) && where->shares_memory && !where->emulated &&
         extents->rank && extents->extent[0] <= MOST_FAR_STEPS + 1 && is_unlimited(RLIMIT_AS) &&
         is_unlimited(RLIMIT_FSIZE);
}

placement placement_for(const kernel *subject, const dataset *data, placement where) {
  const uint32_t flags = subject->row->claim.flags;
  layout *layouts[] = {&where.input, &where.output};
  for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
    const bool taken = *layouts[i] >= LAYOUT_BLOCKED8 ? data->op->blocked && (flags & ULPB_BLOCKED)
                                                      : flags & ULPB_STRIDED;
    *layouts[i] = taken ? *layouts[i] : LAYOUT_DENSE;
  }
  const dataset_input *replaced = where.in_place && where.in_place <= data->op->input_count
                                      ? &data->input[where.in_place - 1]
                                      : NULL;
  if (!replaced || !(flags & ULPB_IN_PLACE) || sent_inputs(data) < data->input_count ||
      replaced->role.extent == EXTENT_PER_LINE || data->op->outputs[0].extent == EXTENT_PER_LINE ||
      !shape_equal(&replaced->extents, &data->extents) ||
      replaced->type->bytes != data->types.output->bytes) {
    where.in_place = 0;
  }
  where.output = where.in_place ? where.input : where.output;
  where.far_apart &= where.input == LAYOUT_DENSE && where.output == LAYOUT_DENSE &&
                     can_lie_far_apart(subject, &data->extents);
  return where;
}

static const char *reason_to_refuse(const kernel *subject, const dataset *data) {
  const uint32_t flags = subject->row->claim.flags;
  if (data->params.count && !data->op->usual_params && !(flags & ULPB_OPTIONAL_PARAMS)) {
    return "takes only the plain operation, with no parameters";
  }
  for (size_t i = 0; i < data->input_count && !(flags & ULPB_STRIDED); i++) {
    if (data->input[i].role.extent == EXTENT_BROADCAST &&
        !shape_equal(&data->input[i].extents, &data->extents)) {
      return "takes only inputs of one shape";
    }
  }
  return data->axis == shape_last_axis(&data->extents) || (flags & ULPB_STRIDED)
             ? NULL
             : "takes only the last axis";
}

static gboolean lay_out(stage *s, GError **error) {
  const dataset *data = s->data;
  stage_clear(s);
  s->request = (wire_request){.command = WIRE_RUN,
                              .kernel = s->subject->index,
                              .axis = (uint32_t)data->axis,
                              .input_count = (uint32_t)sent_inputs(data),
                              .output_count = (uint32_t)data->op->output_count,
                              .param_count = (uint32_t)data->params.count,
                              .threads = (uint16_t)s->where.threads,
                              .in_turn = s->where.in_turn,
                              .checked = true,
                              .scratch_offset = UINT64_MAX,
                              .repeat = 1};
  G_STATIC_ASSERT(sizeof s->request.params == sizeof data->params.value);
  memcpy(s->request.params, data->params.value, sizeof s->request.params);
  for (size_t i = 0; i < sent_inputs(data); i++) {
    place_input(s, i);
  }
  for (size_t i = 0; i < data->op->output_count; i++) {
    place_output(s, i);
  }
  return prepare(s, error);
}

gboolean stage_set(stage *s, const kernel *subject, session *runner, dataset *data, placement where,
                   int timeout, GError **error) {
  stage_clear(s);
  *s = (stage){subject,
               runner,
               data,
               timeout,
               placement_for(subject, data, where),
               .output_filler = OUTPUT_FILLER};
  const char *refusal = reason_to_refuse(subject, data);
  return refusal ? fail(error, ERROR_REFUSED, "%s", refusal) : lay_out(s, error);
}

gboolean stage_set_again(stage *s, GError **error) {
  s->output_filler = s->output_filler == OUTPUT_FILLER ? SECOND_OUTPUT_FILLER : OUTPUT_FILLER;
  return lay_out(s, error);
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
  s->gathered[slot] = g_malloc(shape_elements(&r->elements.extents) * r->element_bytes + 1);
  view_read(&r->elements, s->data->axis, r->element_bytes, start_of(s, slot), s->gathered[slot]);
  fill_view(s, slot, &r->elements, r->filler);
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

// Also replaces the padding by filler.
static gboolean check_padding(const stage *s, size_t slot, GError **error) {
  const region *r = &s->regions[slot];
  const view padding = view_padding(&r->elements);
  const size_t bytes = shape_elements(&padding.extents) * r->element_bytes;
  g_autofree uint8_t *found = g_malloc0(bytes + 1);
  view_read(&padding, MIN(s->data->axis, shape_last_axis(&padding.extents)), r->element_bytes,
            start_of(s, slot), found);
  fill_view(s, slot, &padding, r->filler);
  return memcmp(found, found + 1, bytes) == 0 ||
         fail(error, FAULT_UNWRITTEN, "left the padding of %s other than 0", r->name);
}

static gboolean check_surroundings(const stage *s, size_t slot, GError **error) {
  const region *r = &s->regions[slot];
  const wire_slot *window = &s->request.slots[slot];
  const bool emptied = slot < WIRE_OPERANDS && s->gathered[slot] && !is_sparse(s, slot);
  return (!r->elements.block || check_padding(s, slot, error)) &&
         check_filler(s, slot, window->window_start, r->offset, error) &&
         check_filler(s, slot, r->offset + (emptied ? 0 : r->bytes),
                      window->window_start + window->window_bytes, error);
}

gboolean stage_call(stage *s, GError **error) {
  const operation *op = s->data->op;
  wire_reply reply;
  if (!send(s, &s->request, &reply, error)) {
    return FALSE;
  }
  for (size_t i = 0; i < sent_inputs(s->data); i++) {
    const dataset_input *input = &s->data->input[i];
    if (input->count && i + 1 != s->where.in_place &&
        memcmp(take_elements(s, i), input->elements, input->count * input->type->bytes) != 0) {
      return fail(error, FAULT_INPUT_MODIFIED, "changed its input %s", input->role.name);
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
  memset(filler, s->output_filler, sizeof filler);
  return memcmp((const uint8_t *)s->outputs[output] + index * bytes, filler, bytes) == 0;
}

gboolean stage_time(stage *s, uint64_t calls, uint64_t *nanoseconds, GError **error) {
  wire_reply reply;
  if (!prepare(s, error)) { // another kernel may have used the state since
    return FALSE;
  }
  for (size_t slot = 0; slot < WIRE_SLOTS; slot++) {
    s->request.slots[slot].fetch = false;
  }
  s->request.repeat = calls;
  s->request.checked = false;
  if (!send(s, &s->request, &reply, error)) {
    return FALSE;
  }
  memset(s->request.slots, 0, sizeof s->request.slots);
  *nanoseconds = reply.value;
  return TRUE;
}

void stage_set_copy(stage *s, const kernel *beside, session *runner, dataset *data, int timeout) {
  enum { DISPLACEMENT = 2048 }; // keeps loads and stores apart within their pages
  const size_t bytes = dataset_bytes_moved(data) / 2;
  *s = (stage){beside, runner, data, timeout,
               .request = {WIRE_COPY, .bytes = bytes, .scratch_offset = DISPLACEMENT}};
  session_reserve(runner, 0, bytes);
  session_reserve(runner, WIRE_SCRATCH_SLOT, bytes + DISPLACEMENT);
  memset(runner->slots[0].memory, 1, bytes);
  s->request.slots[0] = (wire_slot){.window_bytes = bytes, .send = true};
}
