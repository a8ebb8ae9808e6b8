// A row of scalable vectors runs at several sites, one for each vector length and treatment of
// agnostic lanes. Its kernels there are siblings.
#pragma once

#include "harness/attempts/ledger.h"
#include "harness/verify/plan.h"

// Whether its siblings and it share out the generated problems.
bool shares_problems(const struct kernel *kernel);

// If so, whether this turn is the kernel's.
bool has_turn(const struct kernel *kernel, size_t turn);

// Likewise for a problem. Each sibling gets every tail that its vectors can have.
bool has_share(const struct kernel *kernel, const planned *task);

// Shrinks the failures of ledgers that had the same plan, and tries each on the siblings that have
// no earlier one. Each then says what it needs to show. Nothing else may be using their sites.
void explain_failures(const GPtrArray *ledgers);

// Says that a launcher gave a scalable kernel only one kind of vectors.
void note_untried_vectors(struct ledger *ledger);
