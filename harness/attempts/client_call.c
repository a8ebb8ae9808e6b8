#include "harness/attempts/client_call.h"

#include <jansson.h>

#include "harness/client/connection.h"
#include "harness/errors.h"

// Offsets and strides are in bytes. An input keeps its own shape, and weights are a vector.
static json_t *describe_operand(const stage *s, size_t slot, const operand *role,
                                const element_type *type) {
  const region *r = &s->regions[slot];
  const view *elements = &r->elements;
  const uint64_t offset = s->session->slots[slot].offset + r->offset;
  const size_t origin = elements->origin * type->bytes;
  json_t *extents = json_array();
  json_t *strides = json_array();
  for (size_t d = 0; d < elements->extents.rank; d++) {
    if (role->extent != EXTENT_ALONG_AXIS || d == s->data->axis) {
      json_array_append_new(extents, json_integer((json_int_t)elements->extents.extent[d]));
      json_array_append_new(strides, json_integer(elements->stride[d] * (json_int_t)type->bytes));
    }
  }
  return json_pack("{ss ss so so sI sI sI sb}", "name", role->name, "type", type->name, "shape",
                   extents, "strides", strides, "offset", (json_int_t)offset, "bytes",
                   (json_int_t)r->bytes, "origin", (json_int_t)origin, "is_reduced",
                   role->extent == EXTENT_PER_LINE);
}

static json_t *describe_params(const stage *s) {
  const dataset *data = s->data;
  const call_terms *terms = &s->kernel->client->terms;
  const parameters *params = data->params.count ? &data->params : &terms->usual;
  const char *const *names = operation_value_names(data->op);
  json_t *values = json_object();
  for (size_t i = 0; params->count && names && names[i]; i++) {
    json_object_set_new(values, names[i],
                        i < params->count ? json_real(params->value[i])
                                          : json_integer((json_int_t)params->value[i]));
  }
  return values;
}

// An input that is the output's earlier contents lies in the output's slot, which is the next.
static json_t *describe_call(const stage *s) {
  const dataset *data = s->data;
  const operation *op = data->op;
  json_t *inputs = json_array();
  json_t *outputs = json_array();
  for (size_t i = 0; i < data->input_count; i++) {
    json_t *input = describe_operand(s, i, &data->input[i].role, data->input[i].type);
    const bool is_optional = i >= op->input_count && i < op->input_count + op->optional_count;
    json_object_set_new(input, "is_optional", json_boolean(is_optional));
    json_array_append_new(inputs, input);
  }
  for (size_t i = 0; i < op->output_count; i++) {
    json_array_append_new(outputs, describe_operand(s, sent_inputs(data) + i, &op->outputs[i],
                                                    dataset_output_type(data, i)));
  }
  const ulpb_claim *claim = &s->kernel->row->claim;
  return json_pack("{so so so si si sb sb}", "inputs", inputs, "outputs", outputs, "params",
                   describe_params(s), "axis", (int)data->axis, "alignment", (int)claim->alignment,
                   "in_place", (claim->flags & ULPB_IN_PLACE) != 0, "may_decline",
                   !client_function_must_take(s->kernel->client, data));
}

gboolean call_in_client(const stage *s, GError **error) {
  json_auto_t *call = describe_call(s);
  g_autofree char *request = json_dumps(call, JSON_COMPACT);
  return client_call(request, s->session->memory) ||
         fail(error, ERROR_REFUSED, "does not take this shape");
}
