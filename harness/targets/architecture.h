// The architectures that have a runner, and how each is emulated.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// What the search for scalable code needs to know of one.
typedef struct {
  bool is_scalable;
  bool is_indirect; // a branch or a call through a register
  bool is_call;
  bool ends_path; // the next one does not follow it
  int64_t branch; // the distance in bytes to where it may go, or 0
} instruction;

typedef struct {
  const char *name; // of its runner
  uint16_t elf_machine;
  const char *emulator;
  const char *qemu; // the command
  const char *cpu;  // its -cpu, with {bits} or {bytes} for the vector length; or NULL
  const char *packages;
  const char *scalable;       // the feature whose vector length varies
  unsigned vector_lengths[5]; // in bits, at which scalable kernels are verified; ends with 0
  const char *count_unit;
  const char *older_cpu;                // for a QEMU that does not know `cpu`, or the runner's own
  uint32_t xnnpack_overread;            // XNN_EXTRA_BYTES
  instruction (*decode)(uint32_t word); // if it is `scalable`

  // For building sources.
  const char *triple, *cflags;
  const char *c_packages, *cxx_packages; // for a cross build; NULL if there is no C library
  bool emulator_has_libc;
} architecture;

// The architecture that a shared object was built for.
const architecture *architecture_of(GBytes *library, GError **error);
const architecture *architecture_named(const char *name);
const architecture *architecture_of_host(void);
bool architecture_is_host(const architecture *arch);

// Whether these features name its scalable vectors.
bool architecture_is_scalable_with(const architecture *arch, const char *features);
