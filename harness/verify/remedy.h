// Looks for a claim under which a failing kernel passes: one that leaves out a choice that kernels
// make, such as flushing or a domain, and not one that hides a fault.
#pragma once

#include "harness/verify/remedy_trials.h"

// New options, as in "--claim domain=-87.33:88.72 --claim flushes", or NULL. The kernel has
// passed all its problems under those very words, and fails some problem without each of them.
char *find_remedy(const struct ledger *failed, const remedy_settings *settings);
