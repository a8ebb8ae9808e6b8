// The answer of `pick`.
#pragma once

#include "reports/document.h"

// Appends, for each problem that was timed or counted, the cheapest kernel within the budget of
// those that were verified on it and failed nowhere; and a note on each that was passed over.
// Where none is within the budget, it appends the most accurate as a failure. That is the one that
// passed on the most problems, then has the least error over all, is native, and costs the least.
void pick_kernels(const GPtrArray *timed, const GPtrArray *verified, double budget,
                  struct document *document);
