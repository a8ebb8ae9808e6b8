#include "reference/tally.h"

#include <math.h>

const double HISTOGRAM_EDGES[HISTOGRAM_BINS] = {0.5, 1, 2, 4, 8, 16, 64, 256, 4096, INFINITY};

static void keep_larger(double *kept, const double *others, size_t count) {
  for (size_t i = 0; i < count; i++) {
    kept[i] = MAX(kept[i], others[i]);
  }
}

void tally_merge(error_tally *total, const error_tally *part) {
  total->count += part->count;
  total->flushed += part->flushed;
  total->sum += part->sum;
  for (size_t i = 0; i < HISTOGRAM_BINS; i++) {
    total->histogram[i] += part->histogram[i];
  }
  keep_larger(&total->largest, &part->largest, 1);
  keep_larger(total->by_input, part->by_input, INPUT_BINS);
  keep_larger(total->figures, part->figures, MAX_FIGURES);
}

VECTORISED static void count_errors(error_tally *tally, const double *errors, size_t count,
                                    double largest) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < count; i++) {
    sum += errors[i];
  }
  tally->sum += sum;
  tally->count += count;
  uint64_t remaining = count;
  for (size_t bin = 0; remaining; bin++) {
    const double edge = HISTOGRAM_EDGES[bin];
    uint64_t above = 0;
    if (largest > edge) {
#pragma omp simd reduction(+ : above)
      for (size_t i = 0; i < count; i++) {
        above += errors[i] > edge;
      }
    }
    tally->histogram[bin] += remaining - above;
    remaining = above;
  }
}

void tally_count(error_tally *tally, const double *errors, size_t count, double largest) {
  count_errors(tally, errors, count, largest);
  tally->largest = isfinite(largest) ? MAX(tally->largest, largest) : tally->largest;
}

void tally_by_input(error_tally *tally, const double *errors, const double *inputs, double shift,
                    size_t count) {
  for (size_t i = 0; i < count; i++) {
    const double place = (inputs[i] - shift) / INPUT_BIN_WIDTH + (INPUT_BINS + 1) / 2.0;
    if (place >= 0 && place < INPUT_BINS && errors[i] > tally->by_input[(int)place] &&
        errors[i] < INFINITY) {
      tally->by_input[(int)place] = errors[i];
    }
  }
}

double tally_input_of_bin(size_t bin) { return ((double)bin - INPUT_BINS / 2.0) * INPUT_BIN_WIDTH; }
