// What the files of rms_norm and layer_norm share.
#pragma once

#include "reference/operation.h"

enum { NORM_X, NORM_GAMMA, NORM_BETA };

// Only layer_norm has a beta, and subtracts the mean.
static inline bool is_centred(const line *in) { return in->input[NORM_BETA]; }

typedef struct {
  double mean;     // 0 for rms_norm
  double variance; // the mean square of the deviations
  double epsilon;
  double scale;       // 1 / sqrt(variance + epsilon)
  double *deviations; // x - mean
  double *squares;
  const double *gamma, *beta; // zeros for rms_norm's beta
} norm_row;

norm_row norm_row_of(const line *in);
void norm_row_clear(norm_row *row);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(norm_row, norm_row_clear)

// y = gamma z + beta, with z = scale deviation.
void norm_estimate(const line *in, const norm_row *row, double *y);

extern pattern NORM_PATTERNS[];
extern const pattern NORM_TIMING_PATTERNS[], GAMMA_PATTERNS[], BETA_PATTERNS[];

// Whether the textbook formula's sums may overflow f32.
bool norm_sum_may_overflow(const line *in, const norm_row *row);

bool norm_allow(const line *in, const line_bounds *bounds);
const char *norm_diagnose(const line *in, size_t index, double got, double truth);
const char *norm_loss(const line *in, size_t index, double got, double truth);
