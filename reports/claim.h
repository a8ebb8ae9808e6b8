// A claim's fields and flags, by the names that --claim, result files and the gate use.
#pragma once

#include <stdint.h>

#include <ulpbench/backend.h>

#include "reports/lists.h"

// As a result holds it.
struct claim {
  struct json_t *unknown;
  bool exists;
  uint32_t flags;
  double max_ulp, max_absolute;
  double input_min, input_max; // with ULPB_BOUNDED_DOMAIN
  bool domain_is_rounded;      // to 6 digits, as the first release stored it
  uint64_t alignment, overread, output_overread, sum_depth;
};

struct claim claim_of(const ulpb_claim *claim);

// The list ends with a flag of 0.
extern const struct claim_flag {
  uint32_t flag;
  const char *name;
  const char *words; // in `list`; NULL if it is not shown there
  enum {
    FLAG_NEUTRAL,
    FLAG_ABILITY,      // a claim without it promises less
    FLAG_EXCUSE,       // a claim with it promises less
    FLAG_BOUND_EXCUSE, // the same, but a kernel with no bound has it anyway
  } effect;
  bool stored_if_off;
} CLAIM_FLAGS[];

// The whole numbers: the larger one is, the less a claim promises. The list ends with no name.
extern const struct claim_count {
  const char *name;
  const char *words;       // in `list`, before the number
  size_t declared, stored; // offsets in ulpb_claim and in struct claim
  uint32_t most;
} CLAIM_COUNTS[];

static inline uint64_t claim_count_in(const struct claim *claim, const struct claim_count *count) {
  return G_STRUCT_MEMBER(uint64_t, claim, count->stored);
}

// As in "[-87, 88.72283]", with the digits that it takes to be exact.
char *claim_domain_text(const struct claim *claim);

// As in "2 ULP, flushes, in place, on [-87, 88]".
char *claim_text(const struct claim *claim, const char *unit);
