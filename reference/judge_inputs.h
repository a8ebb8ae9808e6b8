// What a claim says of the inputs: which of them count, and what they may be taken for.
#pragma once

#include "reference/dataset.h"

// True too if the claim has no domain.
bool in_domain(const ulpb_claim *claim, const double *x, size_t count);

static inline bool claim_leaves_inputs_out(const ulpb_claim *claim) {
  return claim->flags & (ULPB_BOUNDED_DOMAIN | ULPB_NO_NAN);
}

// The inputs that one result depends on: a line, or one element of each input if the operation is
// elementwise.
typedef struct {
  double lowest, highest; // of the first input, NaN apart
  bool has_nan, has_subnormal;
} input_summary;

input_summary summarise_inputs(const dataset *data, const line *in, size_t index);

// Whether the claim promises anything of the result at `index` in the line.
bool claim_covers(const ulpb_claim *claim, const dataset *data, const line *in, size_t index);

// A bit for each input that has a subnormal element.
unsigned inputs_with_subnormals(const dataset *data);

// With no estimates.
dataset *copy_of_inputs(const dataset *data);

// A copy with its estimates, in which the subnormals of those inputs are zeros.
dataset *with_flushed_inputs(const dataset *data, unsigned inputs, bool keeps_signs);
