// What the CPU under the runner can execute. Behind a launcher, only the runner can tell.
#pragma once

#include "harness/runner/protocol.h"

// Fills `features` and `vector_bits`.
void cpu_describe(wire_hello *hello);

// The rest is in watch_*.S.

// The control bits of floating-point arithmetic: rounding, flushing and traps.
uint32_t cpu_float_mode(void);
void cpu_set_float_mode(uint32_t mode);

// Stands in for cpu_watched, whatever its signature. It fills the callee-saved registers with
// known values, and sets a bit of cpu_clobbered for each that comes back changed.
void cpu_watch(void);
extern void (*cpu_watched)(void);
extern uint32_t cpu_clobbered;
