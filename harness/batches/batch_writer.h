// Puts the inputs or the outputs of a batch's calls into an archive.
#pragma once

#include "harness/problems/problem.h"
#include "harness/tensors/tensor_archive.h"

// Generates the inputs of an array of `problem`. A call is named for its number and its pattern, as
// in 0042_wide.
void batch_put_inputs(tensor_archive *archive, tensor_format format, const GArray *problems);

// Copies the outputs, which are line by line.
void batch_put_outputs(tensor_archive *archive, tensor_format format, const char *call,
                       const dataset *data, const void *const outputs[]);
