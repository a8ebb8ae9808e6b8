// Writes a recipe as an ONNX model, with a node for each step.
#pragma once

#include "backends/peers/adapter.h"

typedef struct {
  size_t length;
  uint8_t bytes[4096]; // several times what the largest model takes
} onnx_message;

// A tensor that the caller binds.
struct onnx_port {
  char name[16];
  int type; // a TensorProto.DataType
  struct peer_view view;
  const ulpb_tensor *tensor;
};

struct onnx_ports {
  size_t count;
  struct onnx_port all[PEER_MOST_TENSORS]; // the inputs, and then the one output
};

onnx_message onnx_model(const struct peer_recipe *recipe, struct onnx_ports *ports);
