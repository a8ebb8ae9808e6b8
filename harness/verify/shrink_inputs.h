// Removes rows and elements from a failing problem, and rounds its values.
#pragma once

#include "harness/verify/shrinker.h"

// Adds to `needs` what the failure turned out to depend on, as in "with several rows".
void shrink_inputs(shrinker *s, GStrvBuilder *needs);
