// The architectures that have a runner, and how each is emulated.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "harness/runner/wire_load.h"
#include "harness/targets/decode.h"

enum { MOST_INSTRUCTION_BYTES = 16 };

typedef struct {
  const char *name; // of its runner
  uint16_t elf_machine;
  const char *emulator;
  const char *qemu; // the command
  // Its -cpu, or NULL. {bits} and {bytes} are the vector length, and {ones} is true or false.
  const char *cpu;
  const char *packages;
  const char *scalable; // the feature whose vector length varies
  const char *count_unit;
  const char *older_cpu;     // for a QEMU that does not know `cpu`, or the runner's own
  uint32_t xnnpack_overread; // XNN_EXTRA_BYTES

  // If it is `scalable`.
  const char *scalable_features; // matches those that imply it
  wire_vectors verified[7];      // that kernels get, from the usual to the longest; zeros end them
  bool shares_problems;          // these are so many that they share out most generated problems
  decoder *decode;
  unsigned most_registers;   // in the group that one vector argument is
  const char *vector_advice; // for a function that clobbers a vector register; or NULL

  // For counting. The first reads the size of an instruction, or a packet, from its start.
  size_t (*instruction_bytes)(const uint8_t code[MOST_INSTRUCTION_BYTES]);
  const char *mc_flags; // with which llvm-mc disassembles its extensions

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

// How many of `verified` there are.
size_t architecture_verified_count(const architecture *arch);

static inline bool vectors_equal(wire_vectors a, wire_vectors b) {
  return a.bits == b.bits && a.agnostic_lanes == b.agnostic_lanes;
}

// By WIRE_LANES_*, as results and cases spell them.
extern const char *const AGNOSTIC_LANES_NAMES[WIRE_LANES_COUNT];

// As in "256 bits with agnostic lanes kept".
char *vectors_text(wire_vectors vectors);

// As in "with agnostic lanes kept"; NULL for WIRE_LANES_DEFINED.
const char *agnostic_lanes_text(uint32_t agnostic_lanes);
