#include "harness/catalog/probe.h"

#include <math.h>

#include "harness/errors.h"
#include "reference/dataset.h"

enum {
  FILLER = 0x3c,  // a small number in every type, so that even y += f(x) changes it
  MARGIN = 16384, // bytes on either side of a tensor, so that a mere overrun does not crash
};

// One of whole vectors, and a small one with a tail. A faulty kernel of the right signature may
// survive only one of them.
static const shape SHAPES[] = {{.rank = 2, .extent = {40, 64}}, {.rank = 2, .extent = {3, 11}}};

static dataset *plain_dataset(const bare_function *function, shape extents) {
  const wire_row *row = &function->row;
  const operation *op = operation_named(row->op);
  type_pair types;
  type_pair_parse(row->types, &types);
  parameters params;
  g_free(operation_parse_params(op, call_terms_usual_params(&function->terms, op), types, &params));
  const unsigned uniform = function->terms.uniform_inputs;
  const uint8_t broadcast[MAX_INPUTS] = {uniform & 1 ? 2 : 0, uniform & 2};
  dataset *data = dataset_new(op, types, &params, &extents, 1, broadcast);
  dataset_generate(data, 0, NULL, 0);
  return data;
}

static uint8_t *place_operand(struct session *session, wire_request *request, uint32_t slot,
                              const element_type *type, shape extents) {
  const size_t bytes = shape_elements(&extents) * type->bytes + 2 * MARGIN;
  session_reserve(session, slot, bytes);
  request->slots[slot] = (wire_slot){.window_bytes = bytes, .send = true, .fetch = true};
  request->operands[slot] = (wire_tensor){.slot = slot,
                                          .type = type->code,
                                          .offset = MARGIN,
                                          .rank = 2,
                                          .shape = {extents.extent[0], extents.extent[1]},
                                          .stride = {(int64_t)extents.extent[1], 1}};
  return (uint8_t *)memset(session->slots[slot].memory, FILLER, bytes) + MARGIN;
}

// Returns the first output. A crash or a hang is an error.
static const uint8_t *call(struct session *session, const dataset *data, int timeout,
                           GError **error) {
  wire_request request = {.command = WIRE_RUN,
                          .deadline_seconds = (uint32_t)timeout,
                          .axis = 1,
                          .input_count = (uint32_t)data->input_count,
                          .output_count = (uint32_t)data->op->output_count,
                          .param_count = (uint32_t)data->params.count,
                          .repeat = 1,
                          .scratch_offset = UINT64_MAX};
  memcpy(request.params, data->params.value, sizeof request.params);
  for (uint32_t i = 0; i < request.input_count; i++) {
    const dataset_input *input = &data->input[i];
    memcpy(place_operand(session, &request, i, input->type, input->extents), input->elements,
           input->count * input->type->bytes);
    if (input->role.extent == EXTENT_BROADCAST && input->extents.extent[1] == 1) {
      request.operands[i].shape[1] = data->length;
      request.operands[i].stride[1] = 0;
    }
  }
  for (uint32_t i = 0; i < request.output_count; i++) {
    place_operand(session, &request, request.input_count + i, dataset_output_type(data, i),
                  dataset_output_shape(data, i));
  }
  wire_reply reply;
  if (!session_exchange(session, &request, &reply, error)) {
    return NULL;
  }
  if (reply.status == WIRE_FAULT) {
    fail(error, FAULT_CRASH, "crashed (%s)", g_strsignal((int)reply.value & 127));
    return NULL;
  }
  return session->slots[request.input_count].memory + MARGIN;
}

// How many elements reach as far as the last byte that changed.
static size_t elements_written(const dataset *data, const uint8_t *output) {
  const size_t width = data->types.output->bytes;
  size_t end = dataset_output_count(data, 0) * width + MARGIN;
  while (end && output[end - 1] == FILLER) {
    end--;
  }
  return (end + width - 1) / width;
}

static bool is_roughly_right(dataset *data, const uint8_t *output, size_t count) {
  dataset_estimate(data);
  for (size_t i = 0; i < MIN(count, dataset_output_count(data, 0)); i++) {
    const double truth = data->estimate[0][i];
    if (fabs(type_value_at(data->types.output, output, i) - truth) > 0.02 * fabs(truth)) {
      return false;
    }
  }
  return true;
}

static bool swaps_rows_and_columns(const bare_function *function, const dataset *data,
                                   const uint8_t *output, size_t written) {
  const shape swapped = {.rank = 2, .extent = {data->length, data->lines}};
  g_autoptr(dataset) other = plain_dataset(function, swapped);
  for (size_t i = 0; i < data->input_count; i++) {
    if (other->input[i].count != data->input[i].count) {
      return false;
    }
    memcpy(other->input[i].elements, data->input[i].elements,
           data->input[i].count * data->input[i].type->bytes);
  }
  return written == dataset_output_count(other, 0) && is_roughly_right(other, output, written) &&
         !isnan(type_value_at(data->types.output, output, 0));
}

// What the output shows of another signature, or NULL.
static const char *symptom_in(const bare_function *function, dataset *data, const uint8_t *output) {
  const size_t count = dataset_output_count(data, 0);
  const size_t written = elements_written(data, output);
  if (!written) {
    return "wrote nothing to its output";
  }
  if (written >= 2 * count) {
    return "wrote twice its output or more, as for a wider type";
  }
  const bool is_right = is_roughly_right(data, output, written);
  const bool counts_bytes = written < count && written == count / data->types.output->bytes;
  if (counts_bytes || (written <= (count + 1) / 2 && !is_right)) {
    return "wrote half its output or less, as for a narrower type or other sizes";
  }
  return data->op->along_axis && !is_right &&
                 swaps_rows_and_columns(function, data, output, written)
             ? "took the rows for the columns"
             : NULL;
}

static gboolean try_in(struct session *session, const bare_function *function, shape extents,
                       int timeout, GError **error) {
  g_autoptr(dataset) data = plain_dataset(function, extents);
  const uint8_t *output = call(session, data, timeout, error);
  const bool returns_value = wire_passes_values(function->call.signature);
  const char *symptom = output && !returns_value ? symptom_in(function, data, output) : NULL;
  return symptom ? fail(error, FAULT_UNWRITTEN, "%s", symptom) : output != NULL;
}

typedef struct {
  const shape *shapes;
  size_t count;
  bool hides_params;
} trial;

// In a process of its own, so that the kernel's later calls find no trace of it.
static gboolean try_shapes(const struct site *site, const bare_function *function, trial plan,
                           int timeout, GError **error) {
  library code = *site->code;
  wire_function alone = function->call;
  alone.hides_params = plan.hides_params;
  g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof alone);
  code.functions = g_array_append_val(functions, alone);
  struct session *session = session_open(site->target, &code, error);
  gboolean passes = session != NULL;
  for (size_t i = 0; passes && i < plan.count; i++) {
    passes = try_in(session, function, plan.shapes[i], timeout, error);
  }
  g_clear_pointer(&session, session_close);
  return passes;
}

static gboolean try_shape(const struct site *site, const bare_function *function, shape extents,
                          bool hides_params, int timeout, GError **error) {
  const trial plan = {.shapes = &extents, .count = 1, .hides_params = hides_params};
  return try_shapes(site, function, plan, timeout, error);
}

static bool passes_zero_params(const bare_function *function) {
  return strcmp(function->signature, "xnnpack") == 0 && !function->call.has_constants;
}

// XNNPACK's older microkernels load constants and masks from `params`, where we pass zeros. Such a
// one crashes if `params` is unmapped, and only then.
static bool reads_params(const struct site *site, const bare_function *function, int timeout) {
  bool reads = false;
  for (size_t i = 0; i < G_N_ELEMENTS(SHAPES) && !reads && passes_zero_params(function); i++) {
    g_autoptr(GError) cause = NULL;
    try_shape(site, function, SHAPES[i], true, timeout, &cause);
    reads = g_error_matches(cause, HARNESS_ERROR, FAULT_CRASH) &&
            try_shape(site, function, SHAPES[i], false, timeout, NULL);
  }
  return reads;
}

gboolean probe_signature(const struct site *site, const bare_function *function, int timeout,
                         GError **error) {
  // Most pass all at once, which saves starting an emulator twice more.
  const trial all = {.shapes = SHAPES, .count = G_N_ELEMENTS(SHAPES), .hides_params = true};
  if (passes_zero_params(function) && try_shapes(site, function, all, timeout, NULL)) {
    return TRUE;
  }
  g_autoptr(GError) first = NULL;
  if (try_shape(site, function, SHAPES[0], false, timeout, &first) ||
      (is_fault(first) && first->code != FAULT_HANG &&
       try_shape(site, function, SHAPES[1], false, timeout, NULL))) {
    return !reads_params(site, function, timeout) ||
           fail(error, ERROR_BAD_INPUT, "read its params, which we cannot fill in");
  }
  return fail(error, is_fault(first) ? ERROR_BAD_INPUT : ERROR_UNAVAILABLE, "%s", first->message);
}

bool probe_lacks_instruction(const struct site *site, const bare_function *function) {
  g_autoptr(GError) error = NULL;
  try_shape(site, function, SHAPES[0], false, 1, &error);
  return error && site_reason_code(error) == REASON_UNSUPPORTED;
}
