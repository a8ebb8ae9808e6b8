// What the binary operations share.
#pragma once

#include "reference/operation.h"

enum { LEFT, RIGHT };

extern const pattern BINARY_PATTERNS[], BINARY_TIMING_PATTERNS[];
extern const pattern POW_PATTERNS[], POW_TIMING_PATTERNS[];

#define BINARY_FIELDS                                                                              \
  .signed_zeros = true, .input_count = 2, .output_count = 1,                                       \
  .inputs = {{.name = "a", .extent = EXTENT_BROADCAST},                                            \
             {.name = "b", .extent = EXTENT_BROADCAST}},                                           \
  .outputs = {{.name = "y"}}

// The arguments after the name are further fields of the operation.
#define DEFINE_BINARY_OPERATION(op, ...)                                                           \
  static const operation BINARY_##op = {.name = #op, BINARY_FIELDS, __VA_ARGS__};                  \
  REGISTER_OPERATION(BINARY_##op)
