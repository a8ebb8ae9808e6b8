// Finds the loop in which a call ran the most instructions.
#pragma once

#include "harness/targets/profile.h"

// Returns its profiled_instructions, which the profile owns; none if there is no loop. Those of the
// loops inside it are neither counted nor listed, but those of the functions that it calls are.
// Neighbours in memory stay together, and such stretches come in the order in which they first ran.
GPtrArray *hottest_loop(const call_profile *profile);
