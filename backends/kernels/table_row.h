// One row of a backend's table. FEATURES is the including table's.
#pragma once

#include <ulpbench/backend.h>

// The last arguments are fields of the claim.
#define TABLE_ROW(operation, type_names, name, function, preparation, ...)                         \
  {.op = (operation),                                                                              \
   .types = (type_names),                                                                          \
   .variant = (name),                                                                              \
   .features = FEATURES,                                                                           \
   .claim = &(const ulpb_claim){.size = sizeof(ulpb_claim), __VA_ARGS__},                          \
   .run = (function),                                                                              \
   .prepare = (preparation)},

#define ANY_LAYOUT (ULPB_IN_PLACE | ULPB_STRIDED)
