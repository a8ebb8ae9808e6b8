// The instructions that ran in one call, how often, and which followed which.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "harness/targets/architecture.h"

// On Hexagon, a packet.
typedef struct {
  uint64_t address;
  uint64_t size;
  uint8_t bytes[MOST_INSTRUCTION_BYTES]; // zeros past `size`
} machine_instruction;

typedef struct {
  machine_instruction code;
  uint64_t count;
  GArray *predecessors; // of guint: the indices of those that ran just before it
} profiled_instruction;

typedef struct {
  uint64_t count;
  uint64_t count_on_other_threads; // a part of it
  bool met_fault;          // a signal cut a block short, and the log does not say at what point
  GPtrArray *instructions; // of profiled_instruction, in the order in which they first ran
  GHashTable *indices;     // by machine_instruction
} call_profile;

call_profile *profile_new(void);
void profile_free(call_profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(call_profile, profile_free)

// `block` is an array of machine_instruction, which ran from first to last `runs` times.
void profile_add_block(call_profile *profile, const GArray *block, uint64_t runs);

// Both blocks have been added.
void profile_add_jump(call_profile *profile, const GArray *from, const GArray *to);
