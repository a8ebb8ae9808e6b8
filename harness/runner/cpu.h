// What the CPU under the runner can execute. Behind a launcher, only the runner can tell.
#pragma once

#include <stdbool.h>

#include "harness/runner/protocol.h"
#include "harness/runner/watch.h"

// Fills `features` and `vectors`, which start as zeros. The harness links it too.
void cpu_describe(wire_hello *hello);

// For cpu_describe.
static inline void hello_add_feature(wire_hello *hello, const char *name) {
  size_t length = 0;
  while (hello->features[length]) {
    length++;
  }
  if (length) {
    hello->features[length++] = ' ';
  }
  while (*name) {
    hello->features[length++] = *name++;
  }
}

// The extension whose encodings hold an instruction that was refused as illegal. NULL if there is
// none: it is a deliberate trap, or no instruction at all.
const char *cpu_extension_of(const uint8_t *instruction);

// In vectors_*.S, where vectors are scalable: the bytes of a register, and a call of a function of
// one or two vectors, each of `registers` registers. Its first `lanes` lanes count.
size_t cpu_scalable_bytes(void);
void cpu_call_scalable(const char *a, const char *b, char *y, void (*function)(void), size_t lanes,
                       size_t lane_bytes, size_t registers);

// The rest is in watch_*.S.

// The control bits of floating-point arithmetic: rounding, flushing and traps.
uint32_t cpu_float_mode(void);
void cpu_set_float_mode(uint32_t mode);

// Calls function(first, second), and checks all that the base calling convention promises. It
// restores what the function did not. Calls may nest, and come from any thread.
void *cpu_watch_call(const void *first, uintptr_t second, void (*function)(void));

// The same for any signature of up to seven arguments: call it as if it were cpu_watched.
void cpu_watch(void);
extern void (*cpu_watched)(void);
extern uint32_t cpu_watch_checks; // WATCH_*

// As wire_promise: one that a watched call broke, or 0.
extern uint64_t cpu_clobbered;
