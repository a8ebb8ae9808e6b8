#include "reference/error_statistics.h"

#include <math.h>

#include "reference/arrays.h"
#include "reference/exponentials.h"
#include "reference/vectorised.h"

enum { MOST_PLACED_ELEMENTS = 1 << 16, EVEN_BINS = 64, EVEN_BIN_WIDTH = 4 };

// A size is counted in eighths of a binade from 1. Each band has bins of 2^shift eighths, up to
// where the next band starts.
static const struct band {
  int start, shift, first_bin;
} BANDS[] = {
    {-1054 * 8, 10, 0}, {-158 * 8, 6, 7}, {-14 * 8, 3, 25},   {-2 * 8, 0, 37},
    {7 * 8, 3, 109},    {16 * 8, 6, 118}, {128 * 8, 10, 132}, {1024 * 8, 0, INPUT_BINS / 2}};

const double HISTOGRAM_EDGES[HISTOGRAM_BINS] = {0.5, 1, 2, 4, 8, 16, 64, 256, 4096, INFINITY};

static void keep_larger(double *kept, const double *others, size_t count) {
  for (size_t i = 0; i < count; i++) {
    kept[i] = MAX(kept[i], others[i]);
  }
}

void statistics_merge(error_statistics *total, const error_statistics *more) {
  total->count += more->count;
  total->flushed += more->flushed;
  total->sum += more->sum;
  for (size_t i = 0; i < HISTOGRAM_BINS; i++) {
    total->histogram[i] += more->histogram[i];
  }
  keep_larger(&total->largest, &more->largest, 1);
  keep_larger(total->by_input, more->by_input, INPUT_BINS);
  keep_larger(total->figures, more->figures, MAX_FIGURES);
}

VECTORISED static double count_errors(error_statistics *statistics, const double *errors,
                                      size_t count, double largest) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < count; i++) {
    sum += errors[i];
  }
  statistics->sum += sum;
  statistics->count += count;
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
    statistics->histogram[bin] += remaining - above;
    remaining = above;
  }
  return sum;
}

double statistics_count(error_statistics *statistics, const double *errors, size_t count,
                        double largest) {
  statistics->largest = isfinite(largest) ? MAX(statistics->largest, largest) : statistics->largest;
  return count_errors(statistics, errors, count, largest);
}

double *statistics_places(dataset *data) {
  const size_t count = data->lines * data->length;
  if (!data->op->error_input || data->params.count || count > MOST_PLACED_ELEMENTS) {
    return NULL;
  }
  double *places = g_new(double, count);
  for (size_t start = 0; start < count;) {
    const line in = dataset_line(data, start);
    const double shift = data->op->along_axis ? line_maximum(in.input[0], in.length) : 0;
    for (size_t i = 0; i < in.length; i++) {
      places[start++] = in.input[0][i] - shift;
    }
  }
  return places;
}

// -1 if there is none. A power of two goes with the sizes below it, as the end of a domain does.
static int bin_of(const operation *op, double x) {
  if (op->along_axis) {
    const double bin = x / EVEN_BIN_WIDTH + (EVEN_BINS + 1) / 2.0;
    return bin >= 0 && bin < EVEN_BINS ? (int)bin : -1;
  }
  if (x == 0 || !isfinite(x)) {
    return -1;
  }
  const int eighths = (int)((bits_of_double(fabs(x)) - 1) >> 49) - 1023 * 8;
  const struct band *band = BANDS;
  while (eighths >= band[1].start) {
    band++;
  }
  const int by_size = band->first_bin + ((eighths - band->start) >> band->shift);
  return INPUT_BINS / 2 + (x < 0 ? -1 - by_size : by_size);
}

void statistics_by_input(error_statistics *statistics, const operation *op, const double *errors,
                         const double *places, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const int bin = bin_of(op, places[i]);
    if (bin >= 0 && errors[i] > statistics->by_input[bin] && errors[i] < INFINITY) {
      statistics->by_input[bin] = errors[i];
    }
  }
}

double statistics_input_of_bin(const operation *op, size_t bin) {
  if (op->along_axis) {
    return ((double)bin - EVEN_BINS / 2.0) * EVEN_BIN_WIDTH;
  }
  const int from_zero = (int)bin - INPUT_BINS / 2;
  const int by_size = from_zero < 0 ? -1 - from_zero : from_zero;
  const struct band *band = BANDS;
  while (by_size >= band[1].first_bin) {
    band++;
  }
  const double binades = (band->start + ldexp(by_size - band->first_bin + 0.5, band->shift)) / 8;
  return copysign(ldexp(1 + binades - floor(binades), (int)floor(binades)), from_zero);
}

void statistics_figures(error_statistics *statistics, dataset *data, const void *output) {
  const element_type *type = dataset_output_type(data, 0);
  for (size_t start = 0; data->op->measure && start < data->lines * data->length;) {
    line in = dataset_line(data, start);
    AUTO_ARRAY double *got = array_new(in.length, sizeof(double));
    double measured[MAX_FIGURES] = {0};
    type->decode((const char *)output + start * type->bytes, got, in.length);
    in.got = got;
    data->op->measure(&in, measured);
    keep_larger(statistics->figures, measured, MAX_FIGURES);
    start += in.length;
  }
}
