// What the CPU under the runner can execute. Behind a launcher, only the runner can tell.
#pragma once

#include "harness/runner/protocol.h"

// Fills `features` and `vector_bits`.
void cpu_describe(wire_hello *hello);
