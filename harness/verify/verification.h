// Verifies the assigned kernels: on the user's tensors or shapes, on every input, or on generated
// inputs and by a search.
#pragma once

#include <jansson.h>

#include "harness/problems/assignments.h"

void verify_assignments(const options *given, const assignments *list, json_t *results);
