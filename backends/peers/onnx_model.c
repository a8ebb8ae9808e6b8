#include "backends/peers/onnx_model.h"

#include <string.h>

// Field numbers and constants of onnx.proto.
enum { MODEL_IR_VERSION = 1, MODEL_GRAPH = 7, MODEL_OPSET = 8 };
enum { OPSET_DOMAIN = 1, OPSET_VERSION = 2 };
enum { GRAPH_NODE = 1, GRAPH_NAME = 2, GRAPH_INITIALIZER = 5, GRAPH_INPUT = 11, GRAPH_OUTPUT = 12 };
enum { NODE_INPUT = 1, NODE_OUTPUT = 2, NODE_OP_TYPE = 4, NODE_ATTRIBUTE = 5, NODE_DOMAIN = 7 };
enum { ATTRIBUTE_NAME = 1, ATTRIBUTE_INTEGER = 3, ATTRIBUTE_TYPE = 20, ATTRIBUTE_TYPE_INT = 2 };
enum { TENSOR_DATA_TYPE = 2, TENSOR_NAME = 8, TENSOR_RAW_DATA = 9 };
enum { VALUE_NAME = 1, VALUE_TYPE = 2, TYPE_TENSOR = 1, TYPE_ELEMENT = 1, TYPE_SHAPE = 2 };
enum { SHAPE_DIMENSION = 1, DIMENSION_VALUE = 1 };
enum { FLOAT = 1, UINT8 = 2, INT8 = 3, INT16 = 5, INT32 = 6, BOOL = 9, FLOAT16 = 10, DOUBLE = 11 };
enum { IR_VERSION = 8, OPSET = 17 };

static const char *const CONTRIB_DOMAIN = "com.microsoft";

const char *const ONNX_INPUTS[2] = {"a", "b"};
const char *const ONNX_OUTPUT = "y";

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

int onnx_type(enum peer_op op, const ulpb_call *call, size_t index) {
  static const int TYPES[] = {
      [ULPB_F64] = DOUBLE, [ULPB_F32] = FLOAT, [ULPB_F16] = FLOAT16, [ULPB_S32] = INT32,
      [ULPB_S16] = INT16,  [ULPB_S8] = INT8,   [ULPB_U8] = UINT8};
  return peer_compares(op) && index == call->input_count ? BOOL
                                                         : TYPES[peer_operand(call, index)->type];
}

static void put_operand(onnx_message *graph, enum peer_op op, const ulpb_call *call, size_t index) {
  const struct peer_view view = peer_view_of(peer_operand(call, index));
  onnx_message shape = {0};
  for (int i = 0; i < view.rank; i++) {
    onnx_message dimension = {0};
    put_integer(&dimension, DIMENSION_VALUE, (uint64_t)view.shape[i]);
    put_message(&shape, SHAPE_DIMENSION, &dimension);
  }
  onnx_message tensor = {0};
  put_integer(&tensor, TYPE_ELEMENT, (uint64_t)onnx_type(op, call, index));
  put_message(&tensor, TYPE_SHAPE, &shape);
  onnx_message type = {0};
  put_message(&type, TYPE_TENSOR, &tensor);
  const bool is_input = index < call->input_count;
  onnx_message value = {0};
  put_text(&value, VALUE_NAME, is_input ? ONNX_INPUTS[index != 0] : ONNX_OUTPUT);
  put_message(&value, VALUE_TYPE, &type);
  put_message(graph, is_input ? GRAPH_INPUT : GRAPH_OUTPUT, &value);
}

static void put_attribute(onnx_message *node, const char *name, uint64_t value) {
  onnx_message attribute = {0};
  put_text(&attribute, ATTRIBUTE_NAME, name);
  put_integer(&attribute, ATTRIBUTE_INTEGER, value);
  put_integer(&attribute, ATTRIBUTE_TYPE, ATTRIBUTE_TYPE_INT);
  put_message(node, NODE_ATTRIBUTE, &attribute);
}

static void put_constant_input(onnx_message *graph, onnx_message *node, const char *name, int type,
                               const void *value) {
  onnx_message tensor = {0};
  put_integer(&tensor, TENSOR_DATA_TYPE, (uint64_t)type);
  put_text(&tensor, TENSOR_NAME, name);
  put_bytes(&tensor, TENSOR_RAW_DATA, value, type == FLOAT ? sizeof(float) : 1);
  put_message(graph, GRAPH_INITIALIZER, &tensor);
  put_text(node, NODE_INPUT, name);
}

// With a constant scale, QLinearSoftmax makes its table when the model is loaded.
static void put_quantization(onnx_message *graph, onnx_message *node, const ulpb_call *call) {
  const int type = onnx_type(OP_quantized_softmax, call, 0);
  const float scale = (float)(call->params[ULPB_INPUT_SCALE] * call->params[ULPB_BETA]);
  put_constant_input(graph, node, "x_scale", FLOAT, &scale);
  put_constant_input(graph, node, "x_zero_point", type, &(int8_t){0});
  put_constant_input(graph, node, "y_scale", FLOAT, &(float){0x1p-8f});
  put_constant_input(graph, node, "y_zero_point", type, &(int8_t){type == INT8 ? INT8_MIN : 0});
  put_attribute(node, "opset", OPSET);
  put_text(node, NODE_DOMAIN, CONTRIB_DOMAIN);
}

static void put_opset(onnx_message *model, const char *domain, uint64_t version) {
  onnx_message opset = {0};
  put_text(&opset, OPSET_DOMAIN, domain);
  put_integer(&opset, OPSET_VERSION, version);
  put_message(model, MODEL_OPSET, &opset);
}

onnx_message onnx_model(enum peer_op op, const ulpb_call *call) {
  static const char *const NAMES[PEER_OP_COUNT] = {[OP_softmax] = "Softmax",
                                                   [OP_log_softmax] = "LogSoftmax",
                                                   [OP_quantized_softmax] = "QLinearSoftmax",
                                                   [OP_exp] = "Exp",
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
                                                   [OP_less_equal] = "LessOrEqual"};
  onnx_message graph = {0};
  onnx_message node = {0};
  for (size_t i = 0; i < call->input_count; i++) {
    put_text(&node, NODE_INPUT, ONNX_INPUTS[i != 0]);
    put_operand(&graph, op, call, i);
  }
  put_text(&node, NODE_OUTPUT, ONNX_OUTPUT);
  put_operand(&graph, op, call, call->input_count);
  put_text(&node, NODE_OP_TYPE, NAMES[op]);
  if (op == OP_softmax || op == OP_log_softmax || op == OP_quantized_softmax) {
    put_attribute(&node, "axis", call->axis);
  }
  if (op == OP_quantized_softmax) {
    put_quantization(&graph, &node, call);
  }
  put_message(&graph, GRAPH_NODE, &node);
  put_text(&graph, GRAPH_NAME, NAMES[op]);

  onnx_message model = {0};
  put_integer(&model, MODEL_IR_VERSION, IR_VERSION);
  put_message(&model, MODEL_GRAPH, &graph);
  put_opset(&model, "", OPSET);
  put_opset(&model, CONTRIB_DOMAIN, 1);
  return model;
}
