// What the name of a bare function tells. docs/functions.md gives the rules.
#pragma once

#include "harness/runner/protocol.h"
#include "reference/operation.h"

// A part that the name leaves open is NULL or 0.
typedef struct {
  const operation *op;
  const char *why_no_op; // if there is more to say than that the name does not tell
  char types[WIRE_NAME_BYTES];
  const char *why_no_types;

  uint32_t signature;
  const char *why_no_signature;
  bool signature_is_certain; // an ABI or a library's own rule fixes it
  unsigned inputs;
  unsigned lanes;           // of WIRE_VECTOR; 0 if it is scalable
  unsigned registers;       // that a scalable vector takes; 0 stands for 1
  unsigned register_bytes;  // the widest vector that one argument can be
  bool vector_convention;   // AArch64's
  const char *architecture; // that `features` are of
  const char *features;
  bool compares;           // as max instructions do, which may drop a NaN or give either zero
  unsigned uniform_inputs; // a bit for each of which it takes one value for all elements
  unsigned unit_params;    // how many elements of 1 XNNPACK's `params` holds
  bool finite_only;        // it takes for granted that its inputs are finite
} function_name;

function_name function_name_parse(const char *symbol);

// For a function that is known to be of the C library's kind, whatever its stem.
function_name function_name_parse_libm(const char *symbol);
