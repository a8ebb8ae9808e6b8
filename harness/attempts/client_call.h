// The call of a function in the client's process. python/ulpbench/_calls.py is the other side.
#pragma once

#include "harness/attempts/stage.h"

// The client copies the inputs from the stage's slots, and then puts back all operands.
gboolean call_in_client(const stage *s, GError **error);
