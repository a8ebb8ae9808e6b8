// Reads what QEMU's user mode logs under `-d QEMU_LOG_ITEMS`: the code of each block when it is
// translated, and a line each time that it starts. Memory grows with the code, not with the log.
#pragma once

#include "harness/targets/profile.h"

// Without `nochain`, a block that another jumps to is not logged. `strace` shows signals.
#define QEMU_LOG_ITEMS "in_asm,exec,nochain,strace"

typedef struct qemu_log qemu_log;

qemu_log *qemu_log_new(const architecture *arch);
void qemu_log_free(qemu_log *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(qemu_log, qemu_log_free)

// The text may start and end anywhere in a line.
void qemu_log_read(qemu_log *log, const char *text, size_t bytes);

// Profiles what runs from the next entry to the code at `boundary`, until the entry after that.
void qemu_log_watch(qemu_log *log, uint64_t boundary);

// Fails unless the log held both entries, and the code of every block between them.
call_profile *qemu_log_take_profile(qemu_log *log, GError **error);
