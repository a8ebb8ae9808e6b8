// The parts of softmax and log_softmax that span files.
#pragma once

#include "reference/operation.h"

// The filter's values before the epilogue.
void normalise_line(const line *in, bool logarithm, double *y);

bool softmax_allow(const line *in, bool logarithm, const allowance *bounds);
const char *softmax_diagnose(const line *in, bool logarithm, size_t index, double got,
                             double truth);
