// Runs a kernel on dense matrices, for the plain calls. Those are in a file per family, so that a
// static program links only the families that it calls.
#pragma once

#include <stdbool.h>

#include "backends/library/dispatch.h"

// The dimensions along which an input repeats.
enum { ALONG_COLS = 1, ALONG_ROWS = 2, ALONG_HEADS = 4 };

typedef struct {
  const void *data;
  uint32_t type;
  bool is_per_row; // it has one element to a row, and not `cols`
  unsigned repeats;
} plain_operand;

typedef struct {
  kernel_function *run;
  prepare_function *prepare; // or NULL
  size_t rows, cols;
  const size_t *heads; // how many such matrices there are, or NULL for one of rank 2
  uint32_t inputs, outputs;
  plain_operand operands[4]; // the inputs, then the outputs
  const double *params;
  uint32_t param_count;
} plain_call;

ulpb_status run_plain(const plain_call *plain) SYMBOL_FOR("library", run_plain);

#define F32(pointer) {.data = (pointer), .type = ULPB_F32}
#define F32_PER_ROW(pointer) {.data = (pointer), .type = ULPB_F32, .is_per_row = true}
#define F32_REPEATED(pointer, along) {.data = (pointer), .type = ULPB_F32, .repeats = (along)}
