// The inputs on which a function of one value is verified.
#pragma once

#include "reference/operation.h"

// UNARY_PATTERNS, and others at the function's landmarks, which are found when first needed. The
// first stays within the domain. The list is never freed.
const pattern *patterns_of_function(const operation *op);
