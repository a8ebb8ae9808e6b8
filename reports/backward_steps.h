// A result's backward steps, and the note that tells of them.
#pragma once

#include "reports/result.h"

// Interned; empty if there are none.
const char *backward_steps_note(const struct backward_steps *steps);

// Adds to the result's own, and rewrites its note.
void backward_steps_add(struct result *result, const struct backward_steps *more);
