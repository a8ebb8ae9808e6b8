// What `judge` and `run` share in taking a batch. Each function dies on a wrong call or file.
#pragma once

#include "harness/batches/batch.h"
#include "harness/batches/manifest.h"
#include "harness/options.h"

// The command line, and what the manifest of its --input adds. It must not move.
typedef struct {
  struct options options; // borrows
  manifest made;
  char *ops[2], *types[2];
  GStrv params;
} completed_options;

// Takes the operation, types, parameters and seed from the manifest, if `inputs` have one. Those
// that the command line gives must agree with it.
void complete_options(completed_options *all, const struct options *given, const GPtrArray *inputs);
void completed_options_clear(completed_options *all);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(completed_options, completed_options_clear)

bool is_batch(const completed_options *all, const GPtrArray *inputs, const operation *op,
              type_pair types);

// The type of the first tensor, passing over integers among floats; NULL if it was typed out with
// none.
const element_type *own_input_type(const GPtrArray *inputs);

// An array of batch_call.
GArray *read_batch(const completed_options *all, const GPtrArray *inputs, const operation *op,
                   type_pair types);

// The interned name of the archive that a tensor was read from, whole.
const char *archive_name(const tensor_file *member);

// Dies unless the one --output names an archive, and no tensor in it.
const char *batch_output_path(const struct options *options);
