// The order in which a report shows operations: what needs attention, then what readers look for.
#pragma once

#include "reports/groups.h"

// 0 for a counted failure, then inconclusive, accepted, and the rest.
double urgency_of(const struct result *result);

// How far its problem is from 64 dense rows of 1024 normal values, on one thread.
double distance_from_usual(const struct result *result);

// The results, borrowed. Those of one operation and types stand together, the most urgent first.
GPtrArray *by_importance(const GPtrArray *results);
