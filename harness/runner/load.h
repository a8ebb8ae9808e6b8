// Loads a runner's one library, and tells the harness of its kernels.
#pragma once

#include <stdbool.h>

#include "harness/runner/protocol.h"

// Serves WIRE_LOAD_PATH and WIRE_LOAD_IMAGE.
void load_library(const wire_request *request);

const ulpb_kernel *loaded_kernel(uint32_t index);

typedef void kernel_function(const ulpb_call *call);

// A row's `run`. If watched, it and its tasks are held to the calling convention, at some cost in
// time. Valid until another row is asked for.
kernel_function *loaded_run(uint32_t index, bool watched);

// Calls a row's `prepare`, watched.
const char *loaded_prepare(uint32_t index, const ulpb_call *call, size_t *scratch_bytes);

// As runner_report_fault, unless the target only lacks an instruction, which is no fault of the
// kernel's. For SIGILL, `address` is the instruction's.
_Noreturn void report_signal(int signal, uintptr_t address);

// Tells the harness that the target cannot execute this, and ends the runner.
_Noreturn void report_lack(const char *instruction);
