// Writes an ONNX model of one node.
#pragma once

#include "backends/peers/adapter.h"

typedef struct {
  size_t length;
  uint8_t bytes[2048]; // several times what the largest model takes
} onnx_message;

// Of the inputs in order, and of the output.
extern const char *const ONNX_INPUTS[2];
extern const char *const ONNX_OUTPUT;

// The TensorProto.DataType of operand `index`.
int onnx_type(enum peer_op op, const ulpb_call *call, size_t index);

onnx_message onnx_model(enum peer_op op, const ulpb_call *call);
