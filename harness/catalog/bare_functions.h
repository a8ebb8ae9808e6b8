// Works out what a function without a table is, from the options and from its name.
#pragma once

#include "harness/options.h"
#include "harness/runner/protocol.h"

// Fills in how to call it, and the row that it would have. Dies if that cannot be told.
void describe_bare_function(const options *given, const char *symbol, wire_function *function,
                            wire_row *row);
