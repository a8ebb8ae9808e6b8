// What follows softmax's normalisation: src_scale, the post-ops, dst_scale, and saturation.
#pragma once

#include "reference/operation.h"

extern const char *const SOFTMAX_PARAMS[];
extern const char *const LOG_SOFTMAX_PARAMS[]; // the same without masked_rows

char *epilogue_parse(char *const values[], type_pair types, parameters *result);
char *epilogue_sample(random_source *random, type_pair types);

static inline bool epilogue_zeroes_masked_rows(const parameters *params) {
  return params->count && params->value[ULPB_ZERO_MASKED_ROWS] != 0;
}

// Each takes the normalised value of one element on to its result.
double epilogue_estimate(const line *in, size_t index, double value);
void epilogue_exact(const line *in, size_t index, mpfr_t value);

// How far the result may move if the normalised value is off by `error`, and each step rounds to
// f32. NaN if that is without limit: at a pole, or where f32 may overflow.
double epilogue_error(const line *in, size_t index, double value, double error);
