// What a result tells. A skip is of no other kind.
#pragma once

#include "reports/results.h"

bool is_skipped(const json_t *result);
bool is_listed(const json_t *result); // has no verdict
bool is_pick(const json_t *result);
bool is_gated(const json_t *result);
bool is_verified(const json_t *result);
bool is_timed(const json_t *result);
bool is_counted(const json_t *result);

// Nanoseconds or instructions per element, or NaN.
double cost_of(const json_t *result);
