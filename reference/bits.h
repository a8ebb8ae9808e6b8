// A double and its bit pattern.
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint64_t bits_of_double(double x) {
  uint64_t bits = 0;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

static inline double double_of_bits(uint64_t bits) {
  double x = 0;
  memcpy(&x, &bits, sizeof x);
  return x;
}
