// What operations share in reading their parameters.
#pragma once

#include <stdbool.h>

// Kernels compute in f32, so parameters are rounded to it. False unless the result is finite.
bool parse_f32(const char *text, double *number);
