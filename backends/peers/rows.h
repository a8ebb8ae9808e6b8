// The table of a peer.
#pragma once

#include <ulpbench/backend.h>

// No peer states a bound for its whole range, so each is held to the textbook budget.
#define PEER_CLAIM(claimed, bytes_overread)                                                        \
  {sizeof(ulpb_claim), claimed, ULPB_NO_BOUND, 0, 0, 0, bytes_overread, 0}

#define PEER_EXPORT(rows, version)                                                                 \
  const ulpb_backend ulpbench_backend = {sizeof(ulpb_backend), sizeof(ulpb_kernel),                \
                                         sizeof(rows) / sizeof(ulpb_kernel), rows, version}
