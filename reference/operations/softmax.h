// The parts of softmax and log_softmax that span files.
#pragma once

#include "reference/operation.h"

// The filter's values before the epilogue.
void normalise_line(const line *in, double *y);

bool softmax_allow(const line *in, const allowance *bounds);
const char *softmax_diagnose(const line *in, size_t index, double got, double truth);
