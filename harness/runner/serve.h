// The runner's core, the same on every platform.
#pragma once

#include <stddef.h>

#include "harness/runner/protocol.h"

_Noreturn void runner_serve(void);

// Call it before the library's code runs. Behind a launcher, the harness cannot kill a hung runner.
void runner_watch_harness(const wire_request *request);

// Completes the message with what the call or the loading did to the CPU's state, and sends it.
void runner_reply(wire_reply message, const char *text);

// As platform_map, but it tells the harness and exits if there is no memory.
uint8_t *runner_map(uint64_t bytes, const uint64_t *shared_offset);

// For the platform's fault handler: tells the harness, and exits. `signal` has Linux's numbering.
_Noreturn void runner_report_fault(int signal, uintptr_t address);

// Appends to the string in `buffer` as much of `text` as fits. NULL is as "".
void runner_append(char *buffer, size_t capacity, const char *text);

static inline size_t element_bytes(const ulpb_tensor *tensor) {
  static const uint8_t BYTES[] = {[ULPB_F64] = 8, [ULPB_F32] = 4, [ULPB_F16] = 2, [ULPB_BF16] = 2,
                                  [ULPB_S32] = 4, [ULPB_S16] = 2, [ULPB_S8] = 1,  [ULPB_U8] = 1};
  return BYTES[tensor->type];
}
