// What the search for scalable code needs to know of an instruction.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  bool is_short; // of 2 bytes, not 4
  bool is_scalable;
  bool is_indirect; // a branch or a call through a register
  bool is_call;
  bool ends_path; // the next one does not follow it
  int64_t branch; // the distance in bytes to where it may go, or 0
} instruction;

// Of the instruction that starts the word.
typedef instruction decoder(uint32_t word);
decoder decode_arm64, decode_riscv64;

// The lowest `bits` bits, in two's complement.
static inline int64_t signed_field(uint32_t word, int bits) {
  const int64_t field = word & ((1u << bits) - 1);
  return field - (field >> (bits - 1) << bits);
}
