// The table of a peer.
#pragma once

#include <ulpbench/backend.h>

// No peer states a bound for its whole range, so each is held to the textbook budget.
#define PEER_CLAIM(claimed)                                                                        \
  {.size = sizeof(ulpb_claim), .flags = (claimed), .max_ulp = ULPB_NO_BOUND}

#define PEER_EXPORT(rows, version)                                                                 \
  const ulpb_backend ulpbench_backend = {.size = sizeof(ulpb_backend),                             \
                                         .kernel_size = sizeof(ulpb_kernel),                       \
                                         .kernel_count = sizeof(rows) / sizeof(ulpb_kernel),       \
                                         .kernels = (rows),                                        \
                                         .compiler = (version)}
