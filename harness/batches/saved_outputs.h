// Fits the outputs that the user saved to the calls that they are of.
#pragma once

#include "harness/batches/batch.h"

// A comparison gives a mask in u8, whatever its inputs' type.
bool gives_mask(const operation *op);

// Makes `file` output number `output` of the call. A reduction may have been saved without
// keepdims, and any output in a wider type that holds it exactly. A wrong shape gives
// ERROR_REFUSED.
gboolean take_output(batch_call *call, size_t output, tensor_file *file, GError **error);

// Interned texts, each about one tensor.
typedef struct {
  GPtrArray *missing, *misshapen, *extra;
} mismatches;

void mismatches_clear(mismatches *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mismatches, mismatches_clear)

// Gives each batch_call its outputs by name, and removes the calls that do not get all of them.
gboolean pair_outputs(GArray *calls, const GPtrArray *files, mismatches *found, GError **error);
