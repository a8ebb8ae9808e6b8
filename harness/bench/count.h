// Counts the instructions of one call of an emulated kernel.
#pragma once

#include "harness/attempts/ledger.h"

// Puts the count in the ledger's result, or notes why there is none.
void count_instructions(struct ledger *ledger, const struct problem *problem, dataset *data);
