#pragma once

#include <stdint.h>

enum { RLIMIT_CORE = 4 };

struct rlimit {
  uint64_t rlim_cur, rlim_max;
};

int setrlimit(int resource, const struct rlimit *limit);
