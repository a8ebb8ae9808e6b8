// A batch is an archive that holds the inputs of many calls. A call's only input has the call's
// name, and each of several has CALL.OPERAND. Outputs are named in the same way.
#pragma once

#include "harness/problems/tensor_names.h"

typedef struct {
  const char *name; // interned
  struct problem problem;
  const tensor_file *outputs[MAX_OUTPUTS]; // if they were saved
} batch_call;

typedef struct {
  struct problem base; // the operation, types, parameters and placement
  int axis;            // negative counts from the end
  bool converts;       // tensors of other types are rounded, and not refused
} batch_settings;

// Whether the tensors of an archive are more than one call's.
bool holds_several_calls(const GPtrArray *files, const operand_names *inputs);

// An array of batch_call, simplest first, which borrows from `files`. Appends a sentence to `notes`
// on each tensor that is skipped.
GArray *batch_read(const GPtrArray *files, const batch_settings *settings, GPtrArray *notes,
                   GError **error);

// A new name for one of a call's `count` inputs, or outputs.
char *batch_tensor_name(const char *call, const char *operand_name, size_t count);

// Orders problems by the length of their lines, and then by size.
int compare_simplicity(const struct problem *a, const struct problem *b);
