// The runner's core, the same on every platform.
#pragma once

#include <stddef.h>
#include <stdint.h>

_Noreturn void runner_serve(void);

// For the platform's fault handler: tells the harness, and exits. `signal` has Linux's numbering.
_Noreturn void runner_report_fault(int signal, uintptr_t address);

// Appends to the string in `buffer` as much of `text` as fits. NULL is as "".
void runner_append(char *buffer, size_t capacity, const char *text);
