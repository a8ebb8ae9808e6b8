// Asks for memory that a loop will need later.
#pragma once

#include "backends/simd/simd.h"

// As many cache lines as four vectors of floats cover. With one lane, that would cost too much.
INLINE void prefetch_four(const void *p) {
  for (size_t at = 0; v_lanes() > 1 && at < 4 * v_lanes() * sizeof(float); at += 64) {
    __builtin_prefetch((const char *)p + at);
  }
}
