// What the runner's freestanding core needs from the machine under it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "harness/runner/protocol.h"

// Move exactly `bytes` from or to the harness, and end the runner once it is gone.
void platform_read(void *data, size_t bytes);
void platform_write(const void *data, size_t bytes);

// Writable memory between two inaccessible WIRE_PAGEs, or NULL. `bytes` is a multiple of WIRE_PAGE.
// The memory is WIRE_SHARED_FD's at *shared_offset, or private zeros if that is NULL.
void *platform_map(size_t bytes, const uint64_t *shared_offset);
void platform_unmap(void *memory, size_t bytes);
bool platform_allow_execution(void *memory, size_t bytes);

// Makes the WIRE_PAGE after such memory readable, or inaccessible again.
void platform_allow_reading(void *guard, bool allowed);

// Runs the tasks on `threads` threads. False, having run none, where there are no threads.
bool platform_parallel_for(uint32_t threads, ulpb_task *task, void *context, size_t count);

// One call whose tasks are to run in lockstep. It lies on the stack, above the kernel's frames.
typedef struct {
  ulpb_call call;
  uintptr_t code; // an address in the kernel
  uint32_t round;
  size_t pairs; // of tasks so far
  size_t buffer_count;
  struct {
    void *start;
    size_t bytes;
  } buffers[WIRE_SLOTS + 1]; // that the kernel may write: outputs, scratch and state
} lockstep_call;

// Runs the tasks two at a time. False, having run none, where it cannot.
bool platform_in_lockstep(lockstep_call *call, ulpb_task *task, void *context, size_t count);

// Whether the library has ever started a thread. glibc tells only whether anything has, so the
// runner calls platform_starts_threads before it starts one itself, which fixes the answer.
bool platform_has_own_threads(void);
void platform_starts_threads(void);

// The harness may have pinned the runner to one processor, which new threads inherit. This unpins
// every thread.
void platform_use_all_processors(void);

// Gives the calling thread its processor to itself. The process's other threads,
// a library's too, keep off it: two that spin on one processor would take turns of milliseconds.
// False if there is no other processor.
bool platform_spread_threads(void);

// Idle threads spin for a while, which would take a core from whatever runs next.
void platform_rest_threads(void);

uint64_t platform_nanoseconds(void);

// From `seconds` on, ends the runner once its input has closed, where it can. 0 cancels.
void platform_watch_harness(uint32_t seconds);

// Fills the fields that describe the machine, which start as zeros.
void platform_describe(wire_hello *hello);

_Noreturn void platform_exit(void);
