#pragma once

#include <stddef.h>

typedef struct {
  double median;
  double spread; // half the interquartile range, over the median
} summary;

summary summarise(const double *samples, size_t count);
