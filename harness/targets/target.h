// Where code runs. A target is data: a launcher, a runner, and what its execution counts as.
#pragma once

#include "harness/targets/architecture.h"

struct target {
  const architecture *arch;
  char *name;           // "this CPU", "qemu-aarch64", or the user's launcher
  GStrv launcher;       // the words before the runner
  char *runner;         // NULL if the launcher brings its own
  GStrv environment;    // NULL for our own
  const char *packages; // Debian's, that provide an emulator
  bool emulated;
  bool shares_memory; // the runner is our own child, and dies with us
  bool users_launcher;
  const char *count_unit; // NULL unless a counter can be opened on it
  char *cpu, *older_cpu;  // QEMU's -cpu, and that for a second try; or NULL
  bool starts_small;      // the launcher takes --small, and then starts sooner with less memory
  bool has_no_runner;     // its sessions only hold memory: see harness/client
};

struct target *target_native(const architecture *arch);

struct target *target_emulator(const architecture *arch, wire_vectors vectors);

struct target *target_behind_launcher(const architecture *arch, const char *command, bool emulated,
                                      GError **error);

void target_free(struct target *target);
