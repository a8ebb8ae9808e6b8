// The inputs on which a function of one value is timed. They stay within its domain.
#pragma once

#include "reference/generator.h"

extern const pattern TIMED_ON_REALS[];
extern const pattern TIMED_ON_POSITIVES[];
extern const pattern TIMED_ON_UNIT_INTERVAL[]; // from -1 to 1
