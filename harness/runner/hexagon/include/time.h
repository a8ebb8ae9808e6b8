#pragma once

#include <stdint.h>

enum { CLOCK_MONOTONIC = 1 };

struct timespec {
  int64_t tv_sec, tv_nsec;
};

int clock_gettime(int clock, struct timespec *now);
