// The distribution of a kernel's errors.
#pragma once

#include "reference/dataset.h"

enum { HISTOGRAM_BINS = 10, INPUT_BINS = 278 };

// Bin i counts errors above the edge before it, up to and including HISTOGRAM_EDGES[i].
extern const double HISTOGRAM_EDGES[HISTOGRAM_BINS];

typedef struct {
  uint64_t count;
  uint64_t flushed; // subnormal results that became 0 as they may; they count as no error
  double sum;
  uint64_t histogram[HISTOGRAM_BINS];

  // Largest errors. Infinite ones are left out, and 0 stands for none.
  double largest;
  double by_input[INPUT_BINS];
  double figures[MAX_FIGURES];
} error_statistics;

void statistics_merge(error_statistics *total, const error_statistics *more);

// Adds errors of which `largest` is the largest. Returns their sum.
double statistics_count(error_statistics *statistics, const double *errors, size_t count,
                        double largest);

// A new array with each element's value of the operation's `error_input`. NULL if it has none, or
// if the problem is large or has parameters.
double *statistics_places(dataset *data);

// Keeps the largest error in each bin of `places`. Along an axis the bins are of one width. For an
// elementwise operation they cover every double, and are finest from 1/4 to 128.
void statistics_by_input(error_statistics *statistics, const operation *op, const double *errors,
                         const double *places, size_t count);

// Its middle. Bins are in the order of their inputs.
double statistics_input_of_bin(const operation *op, size_t bin);

// Adds the operation's own figures for its first output.
void statistics_figures(error_statistics *statistics, dataset *data, const void *output);
