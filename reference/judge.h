// Holds a kernel's outputs to its claim. The filter screens; MPFR decides every close call, and
// every figure that is reported as a worst case.
#pragma once

#include "reference/dataset.h"

enum { HISTOGRAM_BINS = 10 };

// Bin i counts errors above the edge before it, up to and including HISTOGRAM_EDGES[i].
extern const double HISTOGRAM_EDGES[HISTOGRAM_BINS];

typedef struct {
  uint64_t count;
  uint64_t flushed; // subnormal results that became 0 as claimed; they count as no error
  double sum;
  uint64_t histogram[HISTOGRAM_BINS];
} error_tally;

void error_tally_add(error_tally *total, const error_tally *part);

// One element of one output.
typedef struct {
  bool found;
  size_t output, index;
  double ulp, allowed;
  double got, exact;
} finding;

typedef struct {
  error_tally tally;
  finding worst;     // the largest error, if it exceeds `known_ulp`
  finding violation; // the error that is furthest past its bound, if any is
  finding
      closest; // the largest share of its bound, by the filter alone; needs a negative `known_ulp`
} judgement;

// `outputs` are line by line, as the dataset's estimates. A negative `known_ulp` asks for the worst
// error however small it is.
judgement judge_outputs(dataset *data, const ulpb_claim *claim, const void *const outputs[],
                        double known_ulp);
