// What --isa names.
#pragma once

#include "harness/targets/architecture.h"

typedef struct {
  const char *name;
  const char *architecture; // NULL for this machine's
  const char *flags;        // the compiler's, with spaces between them
  const char *features;     // that its code needs
} instruction_set;

// In any letter case. Fails with the names that there are.
const instruction_set *instruction_set_named(const char *name, GError **error);

// Whether this CPU runs it.
bool instruction_set_is_native(const instruction_set *isa);

// The widest of an architecture that this CPU runs; of another architecture, the narrowest.
const instruction_set *instruction_set_usual(const architecture *arch);

const architecture *instruction_set_architecture(const instruction_set *isa);
