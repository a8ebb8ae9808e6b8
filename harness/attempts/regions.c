#include "harness/attempts/regions.h"

#include <sys/mman.h>

#include "harness/errors.h"
#include "reference/arrays.h"

enum {
  MARGIN = 256, // bytes that are checked on each side of a region
  SCRATCH_ALIGNMENT = 128,
  LEAST_POPULATED_BYTES = 1 << 21,
  FAR_STEP = 1 << 30
};

static uint8_t *start_of(const stage *s, size_t slot) {
  return s->session->slots[slot].memory + s->regions[slot].offset;
}

static size_t output_slot(const stage *s, size_t output) {
  return s->placement.in_place && output == 0 ? s->placement.in_place - 1
                                              : sent_inputs(s->data) + output;
}

// Whether there is too much room between a region's elements to fill or check.
static bool is_sparse(const stage *s, size_t slot) {
  return s->placement.far_apart && s->regions[slot].elements.span > FAR_STEP;
}

// Cheaper than a fault per page. Pages that are there already still cost a visit each, so a piece
// is passed over if it has its first and its last.
static void populate(uint8_t *first, size_t bytes) {
  for (size_t at = 0; at < bytes; at += LEAST_POPULATED_BYTES) {
    const size_t piece = MIN(LEAST_POPULATED_BYTES, bytes - at);
    unsigned char resident[2] = {0};
    mincore(first + at, 1, &resident[0]);
    mincore(first + at + (piece - 1) / WIRE_PAGE * WIRE_PAGE, 1, &resident[1]);
    if (!(resident[0] & resident[1] & 1)) {
      madvise(first + at, piece, MADV_POPULATE_WRITE);
    }
  }
}

// Finds the region its place, and fills the window around it, and all that may be over-read.
static void settle(stage *s, size_t slot, bool at_start, size_t gap, size_t alignment) {
  region *r = &s->regions[slot];
  gap += at_start || s->request.slots[slot].end_is_readable ? 0 : r->overread;
  session_reserve(s->session, slot, r->bytes + gap + alignment + r->overread);
  const size_t room = s->session->slots[slot].bytes;
  r->offset = (at_start ? gap + alignment - 1 : room - gap - r->bytes) / alignment * alignment;
  wire_slot *window = &s->request.slots[slot];
  window->window_start = r->offset - MIN(r->offset, MARGIN);
  window->window_bytes =
      MIN(room, r->offset + r->bytes + r->overread + MARGIN) - window->window_start;
  window->send = window->fetch = true;

  uint8_t *first = s->session->slots[slot].memory + window->window_start;
  if (window->window_bytes > LEAST_POPULATED_BYTES && !is_sparse(s, slot)) {
    const size_t lead = window->window_start % WIRE_PAGE;
    populate(first - lead, window->window_bytes + lead);
  }
  const size_t before = r->offset - window->window_start;
  if (is_sparse(s, slot) || view_is_in_line_order(&r->elements, s->data->axis)) {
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
  uint8_t element[sizeof(double)];
  view_fill(elements, s->regions[slot].element_bytes, start_of(s, slot),
            memset(element, byte, sizeof element));
}

// As x[:, :n] of a tensor that is one longer in each dimension of `sliced`.
static view sliced_view(const shape *extents, layout kind, unsigned sliced) {
  if (!sliced || !shape_elements(extents)) {
    return view_of(extents, kind);
  }
  shape longer = *extents;
  for (size_t d = 0; d < longer.rank; d++) {
    longer.extent[d] += sliced >> d & 1;
  }
  view slice = view_of(&longer, kind);
  slice.extents = *extents;
  slice.span = 1;
  for (size_t d = 0; d < longer.rank; d++) {
    slice.span += (extents->extent[d] - 1) * (size_t)labs(slice.stride[d]);
  }
  slice.origin = slice.origin ? slice.span - 1 : 0;
  return slice;
}

static void place_tensor(stage *s, size_t slot, region r, const shape *extents, layout kind) {
  r.elements = sliced_view(extents, kind, s->placement.sliced[slot >= sent_inputs(s->data)]);
  if (s->placement.far_apart && r.elements.span) {
    r.elements.stride[0] += FAR_STEP;
    r.elements.span += (extents->extent[0] - 1) * FAR_STEP;
  }
  r.bytes = r.elements.span * r.element_bytes;
  s->regions[slot] = r;
  // From the start, each slot keeps a distance of its own, so that their addresses do not alias.
  const size_t skew = s->placement.offset + (slot < sent_inputs(s->data) ? 0 : s->placement.skew);
  const size_t gap =
      (s->placement.gap * (s->placement.at_start ? slot + 1 : 1) + skew) * r.element_bytes;
  const bool ends_at_page = s->forbids_only_writes && r.filler == OUTPUT_FILLER;
  s->request.slots[slot].end_is_readable = ends_at_page;
  settle(s, slot, s->placement.at_start, ends_at_page ? 0 : gap,
         MAX(s->kernel->row->claim.alignment, r.element_bytes));
}

static void place_input(stage *s, size_t slot) {
  const dataset_input *input = &s->data->input[slot];
  const bool whole = input->count == s->data->lines * s->data->length;
  const layout kind =
      s->placement.input >= LAYOUT_BLOCKED8 && !whole ? LAYOUT_DENSE : s->placement.input;
  const ulpb_claim *claim = &s->kernel->row->claim;
  const bool is_output = s->placement.in_place == slot + 1;
  const region r = {input->role.name, .element_bytes = input->type->bytes,
                    .overread = MAX(claim->overread, is_output ? claim->output_overread : 0),
                    .filler = is_output ? OUTPUT_FILLER : INPUT_FILLER};
  place_tensor(s, slot, r, &input->extents, kind);
  const view *elements = &s->regions[slot].elements;
  const view padding = view_padding(elements);
  view_write(elements, s->data->axis, r.element_bytes, start_of(s, slot), input->elements);
  fill_view(s, slot, &padding, 0);
  describe(s, slot, slot, input->type, input->role.extent == EXTENT_BROADCAST);
}

static void place_output(stage *s, size_t output) {
  const dataset *data = s->data;
  const size_t slot = output_slot(s, output);
  const element_type *type = dataset_output_type(data, output);
  const size_t position = sent_inputs(data) + output;
  if (slot == position) {
    const shape extents = dataset_output_shape(data, output);
    const region r = {data->op->outputs[output].name, .element_bytes = type->bytes,
                      .overread = s->kernel->row->claim.output_overread, .filler = OUTPUT_FILLER};
    place_tensor(s, slot, r, &extents, s->placement.output);
    fill_view(s, slot, &s->regions[slot].elements, FILLER_BYTES[s->placement.contents]);
  }
  if (output == 0 && sent_inputs(data) < data->input_count) {
    view_write(&s->regions[slot].elements, data->axis, type->bytes, start_of(s, slot),
               data->input[data->input_count - 1].elements);
  }
  describe(s, position, slot, type, false);
}

void regions_place_operands(stage *s) {
  for (size_t i = 0; i < sent_inputs(s->data); i++) {
    place_input(s, i);
  }
  for (size_t i = 0; i < s->data->op->output_count; i++) {
    place_output(s, i);
  }
}

void regions_place_scratch(stage *s, size_t bytes) {
  s->regions[WIRE_SCRATCH_SLOT] =
      (region){.name = "the scratch", .bytes = bytes, .element_bytes = 1, .filler = OUTPUT_FILLER};
  settle(s, WIRE_SCRATCH_SLOT, false, 0, SCRATCH_ALIGNMENT);
  memset(start_of(s, WIRE_SCRATCH_SLOT), FILLER_BYTES[s->placement.contents], bytes);
  s->request.scratch_offset = s->regions[WIRE_SCRATCH_SLOT].offset;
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

gboolean regions_explain_guard_fault(stage *s, size_t slot, int64_t offset, GError **error) {
  if (offset > 0 && s->request.slots[slot].end_is_readable) {
    return fail_out_of_bounds(s, slot, offset, "wrote", error);
  }
  if (offset > 0 && slot != WIRE_SCRATCH_SLOT) {
    s->overrun = slot < sent_inputs(s->data) ? OVERRUN_INPUT : OVERRUN_OUTPUT;
  }
  const bool writable = s->regions[slot].filler != INPUT_FILLER;
  return fail_out_of_bounds(s, slot, offset, writable ? "wrote or read" : "read", error);
}

void regions_read_input(const stage *s, size_t input, void *elements) {
  const region *r = &s->regions[input];
  view_read(&r->elements, s->data->axis, r->element_bytes, start_of(s, input), elements);
}

// Returns a tensor's elements line by line. If that takes a copy, filler replaces them.
static const void *take_elements(stage *s, size_t slot) {
  const region *r = &s->regions[slot];
  if (view_is_in_line_order(&r->elements, s->data->axis)) {
    return start_of(s, slot);
  }
  s->gathered[slot] = array_new(shape_elements(&r->elements.extents) + 1, r->element_bytes);
  view_read(&r->elements, s->data->axis, r->element_bytes, start_of(s, slot), s->gathered[slot]);
  fill_view(s, slot, &r->elements, r->filler);
  return s->gathered[slot];
}

static gboolean check_filler(const stage *s, size_t slot, size_t from, size_t to, GError **error) {
  const uint8_t *memory = s->session->slots[slot].memory;
  const uint8_t expected = s->regions[slot].filler;
  if (from >= to ||
      (memory[from] == expected && memcmp(memory + from, memory + from + 1, to - from - 1) == 0)) {
    return TRUE;
  }
  while (memory[from] == expected) {
    from++;
  }
  return fail_out_of_bounds(s, slot, (int64_t)from, "wrote", error);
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

gboolean regions_inspect(stage *s, GError **error) {
  for (size_t i = 0; i < sent_inputs(s->data); i++) {
    const dataset_input *input = &s->data->input[i];
    if (input->count && i + 1 != s->placement.in_place &&
        memcmp(take_elements(s, i), input->elements, input->count * input->type->bytes) != 0) {
      return fail(error, FAULT_INPUT_MODIFIED, "changed its input %s", input->role.name);
    }
  }
  for (size_t i = 0; i < s->data->op->output_count; i++) {
    s->outputs[i] = take_elements(s, output_slot(s, i));
  }
  for (size_t slot = 0; slot < WIRE_SLOTS; slot++) {
    if (s->regions[slot].name && !check_surroundings(s, slot, error)) {
      return FALSE;
    }
  }
  return TRUE;
}
