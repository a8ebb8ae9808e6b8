// What is left of a plan for a function in the client's process. It gets copies of the tensors and
// none of our threads, so where they lie and how work is split mean nothing to it.
#pragma once

#include "harness/catalog/kernel.h"
#include "harness/verify/plan.h"

// Changes an array of `planned`. Shapes that the user gave stay as they are.
void plan_fit_client(GArray *plan, const struct kernel *kernel, bool shapes_are_given);
