// Which variant to use.
#pragma once

#include "reports/tables/sheet.h"

// For each operation, types and problem, the fastest and the most accurate native kernel.
sheet *advice_of(const json_t *results);

// The set of kernels that failed in any of the results, and a test for being in it.
json_t *failed_kernels(const json_t *results);
bool is_among(const json_t *kernels, const json_t *result);
