// One headless Bochs process, which cannot outlive this one.
#pragma once

#include <glib.h>

#include "harness/runner/bochs/machine.h"

typedef struct {
  GPid process;
  int output; // a pipe that holds one write, which one read takes whole
  int log;
  mailbox *box;
} emulator;

// Boots the ROM image at `guest_path`.
gboolean emulator_start(emulator *bochs, const char *guest_path, int memory_mib, GError **error);

void emulator_kill(const emulator *bochs);

// Once `output` has ended: waits for Bochs, and says in one line why it stopped.
char *emulator_explain_exit(const emulator *bochs);
