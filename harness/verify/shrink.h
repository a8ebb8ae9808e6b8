// Makes a failure as small and plain as it will go, and says what it needs to show.
#pragma once

#include "harness/attempts/ledger.h"

// Returns what it needs, as in "in place". Nothing else may be using the kernel's site.
GStrv shrink_failure(struct ledger *ledger);
