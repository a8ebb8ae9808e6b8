// Joins the partial results that shards have for one kernel.
#pragma once

#include <jansson.h>

// The result that one run would have given, as a new object. `parts` is an array.
json_t *join_partial_results(const json_t *parts);
