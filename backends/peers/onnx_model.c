#include "backends/peers/onnx_model.h"

#include <stdio.h>
#include <string.h>

// Field numbers and constants of onnx.proto.
enum { MODEL_IR_VERSION = 1, MODEL_GRAPH = 7, MODEL_OPSET = 8 };
enum { OPSET_DOMAIN = 1, OPSET_VERSION = 2 };
enum { GRAPH_NODE = 1, GRAPH_NAME = 2, GRAPH_INITIALIZER = 5, GRAPH_INPUT = 11, GRAPH_OUTPUT = 12 };
enum { NODE_INPUT = 1, NODE_OUTPUT = 2, NODE_OP_TYPE = 4, NODE_ATTRIBUTE = 5, NODE_DOMAIN = 7 };
enum { ATTRIBUTE_NAME = 1, ATTRIBUTE_FLOAT = 2, ATTRIBUTE_INTEGER = 3, ATTRIBUTE_STRING = 4 };
enum {
  ATTRIBUTE_TYPE = 20,
  ATTRIBUTE_TYPE_FLOAT = 1,
  ATTRIBUTE_TYPE_INT = 2,
  ATTRIBUTE_TYPE_STRING = 3
};
enum { TENSOR_DIMENSIONS = 1, TENSOR_DATA_TYPE = 2, TENSOR_NAME = 8, TENSOR_RAW_DATA = 9 };
enum { VALUE_NAME = 1, VALUE_TYPE = 2, TYPE_TENSOR = 1, TYPE_ELEMENT = 1, TYPE_SHAPE = 2 };
enum { SHAPE_DIMENSION = 1, DIMENSION_VALUE = 1 };
enum { FLOAT = 1, UINT8 = 2, INT8 = 3, INT16 = 5, INT32 = 6, INT64 = 7, BOOL = 9 };
enum { FLOAT16 = 10, DOUBLE = 11 };
enum { IR_VERSION = 11, OPSET = 23 };

static const char *const CONTRIB_DOMAIN = "com.microsoft";

static const char *const NODE_TYPES[PEER_OP_COUNT] = {[OP_softmax] = "Softmax",
                                                      [OP_log_softmax] = "LogSoftmax",
                                                      [OP_quantized_softmax] = "QLinearSoftmax",
                                                      [OP_logsumexp] = "ReduceLogSumExp",
                                                      [OP_rms_norm] = "RMSNormalization",
                                                      [OP_layer_norm] = "LayerNormalization",
                                                      [OP_exp] = "Exp",
                                                      [OP_log] = "Log",
                                                      [OP_tanh] = "Tanh",
                                                      [OP_sigmoid] = "Sigmoid",
                                                      [OP_gelu] = "Gelu",
                                                      [OP_gelu_tanh] = "Gelu",
                                                      [OP_add] = "Add",
                                                      [OP_sub] = "Sub",
                                                      [OP_mul] = "Mul",
                                                      [OP_div] = "Div",
                                                      [OP_max] = "Max",
                                                      [OP_min] = "Min",
                                                      [OP_prelu] = "PRelu",
                                                      [OP_pow] = "Pow",
                                                      [OP_equal] = "Equal",
                                                      [OP_greater] = "Greater",
                                                      [OP_greater_equal] = "GreaterOrEqual",
                                                      [OP_less] = "Less",
                                                      [OP_less_equal] = "LessOrEqual",
                                                      [OP_reduce_max] = "ReduceMax",
                                                      [OP_reduce_sum] = "ReduceSum"};

static void put_varint(onnx_message *to, uint64_t value) {
  for (; value > 127; value >>= 7) {
    to->bytes[to->length++] = (uint8_t)(value | 128);
  }
  to->bytes[to->length++] = (uint8_t)value;
}

static void put_integer(onnx_message *to, unsigned field, uint64_t value) {
  put_varint(to, field << 3);
  put_varint(to, value);
}

static void put_bytes(onnx_message *to, unsigned field, const void *bytes, size_t length) {
  put_varint(to, field << 3 | 2);
  put_varint(to, length);
  memcpy(to->bytes + to->length, bytes, length);
  to->length += length;
}

static void put_text(onnx_message *to, unsigned field, const char *text) {
  put_bytes(to, field, text, strlen(text));
}

static void put_message(onnx_message *to, unsigned field, const onnx_message *inner) {
  put_bytes(to, field, inner->bytes, inner->length);
}

static int type_of(const ulpb_tensor *tensor) {
  static const int TYPES[] = {
      [ULPB_F64] = DOUBLE, [ULPB_F32] = FLOAT, [ULPB_F16] = FLOAT16, [ULPB_S32] = INT32,
      [ULPB_S16] = INT16,  [ULPB_S8] = INT8,   [ULPB_U8] = UINT8};
  return TYPES[tensor->type];
}

static void put_port(onnx_message *graph, unsigned field, const struct onnx_port *port) {
  onnx_message shape = {0};
  for (int i = 0; i < port->view.rank; i++) {
    onnx_message dimension = {0};
    put_integer(&dimension, DIMENSION_VALUE, (uint64_t)port->view.shape[i]);
    put_message(&shape, SHAPE_DIMENSION, &dimension);
  }
  onnx_message tensor = {0};
  put_integer(&tensor, TYPE_ELEMENT, (uint64_t)port->type);
  put_message(&tensor, TYPE_SHAPE, &shape);
  onnx_message type = {0};
  put_message(&type, TYPE_TENSOR, &tensor);
  onnx_message value = {0};
  put_text(&value, VALUE_NAME, port->name);
  put_message(&value, VALUE_TYPE, &type);
  put_message(graph, field, &value);
}

// `attribute` holds the value.
static void put_attribute(onnx_message *node, const char *name, uint64_t type,
                          onnx_message *attribute) {
  put_text(attribute, ATTRIBUTE_NAME, name);
  put_integer(attribute, ATTRIBUTE_TYPE, type);
  put_message(node, NODE_ATTRIBUTE, attribute);
}

static void put_integer_attribute(onnx_message *node, const char *name, uint64_t value) {
  onnx_message attribute = {0};
  put_integer(&attribute, ATTRIBUTE_INTEGER, value);
  put_attribute(node, name, ATTRIBUTE_TYPE_INT, &attribute);
}

static void put_float_attribute(onnx_message *node, const char *name, float value) {
  onnx_message attribute = {0};
  put_varint(&attribute, ATTRIBUTE_FLOAT << 3 | 5); // four bytes follow
  memcpy(attribute.bytes + attribute.length, &value, sizeof value);
  attribute.length += sizeof value;
  put_attribute(node, name, ATTRIBUTE_TYPE_FLOAT, &attribute);
}

static void put_text_attribute(onnx_message *node, const char *name, const char *value) {
  onnx_message attribute = {0};
  put_text(&attribute, ATTRIBUTE_STRING, value);
  put_attribute(node, name, ATTRIBUTE_TYPE_STRING, &attribute);
}

// A scalar, or for INT64 a list of one.
static void put_constant_input(onnx_message *graph, onnx_message *node, const char *name, int type,
                               const void *value) {
  onnx_message tensor = {0};
  if (type == INT64) {
    put_integer(&tensor, TENSOR_DIMENSIONS, 1);
  }
  put_integer(&tensor, TENSOR_DATA_TYPE, (uint64_t)type);
  put_text(&tensor, TENSOR_NAME, name);
  put_bytes(&tensor, TENSOR_RAW_DATA, value,
            type == INT64 ? sizeof(int64_t) : (type == FLOAT ? sizeof(float) : 1));
  put_message(graph, GRAPH_INITIALIZER, &tensor);
  put_text(node, NODE_INPUT, name);
}

// With a constant scale, QLinearSoftmax makes its table when the model is loaded.
static void put_quantization(onnx_message *graph, onnx_message *node,
                             const struct peer_step *step) {
  const int type = type_of(step->operands[0]);
  const float scale = (float)(step->params[ULPB_INPUT_SCALE] * step->params[ULPB_BETA]);
  put_constant_input(graph, node, "x_scale", FLOAT, &scale);
  put_constant_input(graph, node, "x_zero_point", type, &(int8_t){0});
  put_constant_input(graph, node, "y_scale", FLOAT, &(float){0x1p-8f});
  put_constant_input(graph, node, "y_zero_point", type, &(int8_t){type == INT8 ? INT8_MIN : 0});
  put_integer_attribute(node, "opset", OPSET);
  put_text(node, NODE_DOMAIN, CONTRIB_DOMAIN);
}

static void put_settings(onnx_message *graph, onnx_message *node, const struct peer_step *step) {
  switch (step->op) {
  case OP_quantized_softmax:
    put_quantization(graph, node, step);
    __attribute__((fallthrough));
  case OP_softmax:
  case OP_log_softmax:
    put_integer_attribute(node, "axis", step->axis);
    break;
  case OP_rms_norm:
  case OP_layer_norm:
    put_float_attribute(node, "epsilon", (float)step->params[ULPB_EPSILON]);
    break;
  case OP_logsumexp:
  case OP_reduce_max:
  case OP_reduce_sum:
    put_constant_input(graph, node, step->op == OP_reduce_max ? "max_axes" : "sum_axes", INT64,
                       &(int64_t){step->axis});
    break;
  case OP_gelu_tanh:
    put_text_attribute(node, "approximate", "tanh");
    break;
  default:
    break;
  }
}

// A graph gives each value one name. A tensor's comes from the last of the first `steps` steps that
// wrote it. Returns whether any did.
static bool name_value(struct onnx_port *port, const struct peer_recipe *recipe, size_t steps) {
  while (steps && peer_output(&recipe->steps[steps - 1]) != port->tensor) {
    steps--;
  }
  snprintf(port->name, sizeof port->name, "t%d_%d", (int)(port->tensor - recipe->tensors),
           (int)steps);
  return steps;
}

static struct onnx_port port_of(const struct peer_step *step, size_t index) {
  const ulpb_tensor *tensor = step->operands[index];
  const bool is_truth = peer_compares(step->op) && index == step->input_count;
  return (struct onnx_port){
      .type = is_truth ? BOOL : type_of(tensor), .view = peer_view_of(tensor), .tensor = tensor};
}

static bool is_port(const struct onnx_ports *ports, const ulpb_tensor *tensor) {
  bool found = false;
  for (size_t i = 0; i < ports->count; i++) {
    found |= ports->all[i].tensor == tensor;
  }
  return found;
}

static void put_node(onnx_message *graph, const struct peer_recipe *recipe, size_t index,
                     struct onnx_ports *ports) {
  const struct peer_step *step = &recipe->steps[index];
  onnx_message node = {0};
  for (size_t i = 0; i < step->input_count; i++) {
    struct onnx_port input = port_of(step, i);
    if (!name_value(&input, recipe, index) && !is_port(ports, input.tensor)) {
      ports->all[ports->count++] = input;
      put_port(graph, GRAPH_INPUT, &input);
    }
    put_text(&node, NODE_INPUT, input.name);
  }
  struct onnx_port output = port_of(step, step->input_count);
  name_value(&output, recipe, index + 1);
  if (index + 1 == recipe->step_count) {
    ports->all[ports->count++] = output;
    put_port(graph, GRAPH_OUTPUT, &output);
  }
  put_text(&node, NODE_OUTPUT, output.name);
  put_text(&node, NODE_OP_TYPE, NODE_TYPES[step->op]);
  put_settings(graph, &node, step);
  put_message(graph, GRAPH_NODE, &node);
}

static void put_opset(onnx_message *model, const char *domain, uint64_t version) {
  onnx_message opset = {0};
  put_text(&opset, OPSET_DOMAIN, domain);
  put_integer(&opset, OPSET_VERSION, version);
  put_message(model, MODEL_OPSET, &opset);
}

onnx_message onnx_model(const struct peer_recipe *recipe, struct onnx_ports *ports) {
  onnx_message graph = {0};
  for (size_t i = 0; i < recipe->step_count; i++) {
    put_node(&graph, recipe, i, ports);
  }
  put_text(&graph, GRAPH_NAME, "peer");

  onnx_message model = {0};
  put_integer(&model, MODEL_IR_VERSION, IR_VERSION);
  put_message(&model, MODEL_GRAPH, &graph);
  put_opset(&model, "", OPSET);
  put_opset(&model, CONTRIB_DOMAIN, 1);
  return model;
}
