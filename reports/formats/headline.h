// The answer in one sentence.
#pragma once

#include "reports/document.h"

// As in "Failed: 2 of 16 kernels" or "Passed: 3 kernels, with a largest error of 3.080 ULP". A new
// string.
char *headline_of(const struct document *document);
