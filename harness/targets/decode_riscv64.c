// By the listings of the unprivileged ISA.
#include "harness/targets/decode.h"

#include "harness/runner/riscv_encoding.h"

// Bits `high` to `low` of the word, moved to start at bit `to`.
static uint32_t piece(uint32_t word, int high, int low, int to) {
  return (word >> low & ((2u << (high - low)) - 1)) << to;
}

static instruction decode_compressed(uint32_t word) {
  instruction decoded = {.is_short = true};
  if ((word & 0xe003) == 0xa001) { // c.j
    decoded.branch =
        signed_field(piece(word, 12, 12, 11) | piece(word, 11, 11, 4) | piece(word, 10, 9, 8) |
                         piece(word, 8, 8, 10) | piece(word, 7, 7, 6) | piece(word, 6, 6, 7) |
                         piece(word, 5, 3, 1) | piece(word, 2, 2, 5),
                     12);
    decoded.ends_path = true;
  } else if ((word & 0xc003) == 0xc001) { // c.beqz and c.bnez
    decoded.branch =
        signed_field(piece(word, 12, 12, 8) | piece(word, 11, 10, 3) | piece(word, 6, 5, 6) |
                         piece(word, 4, 3, 1) | piece(word, 2, 2, 5),
                     9);
  } else if (word == 0x8082 || word == 0x9002 || !word) { // ret, c.ebreak and c.unimp
    decoded.ends_path = true;
  } else {
    decoded.is_indirect = (word & 0xe07f) == 0x8002; // c.jr and c.jalr
  }
  return decoded;
}

instruction decode_riscv64(uint32_t word) {
  if (riscv_is_compressed(word)) {
    return decode_compressed(word & 0xffff);
  }
  if ((word & 0x7f) == 0x6f) { // jal
    const bool links = piece(word, 11, 7, 0);
    return (instruction){.branch =
                             signed_field(piece(word, 31, 31, 20) | piece(word, 30, 21, 1) |
                                              piece(word, 20, 20, 11) | piece(word, 19, 12, 12),
                                          21),
                         .is_call = links,
                         .ends_path = !links};
  }
  if ((word & 0x7f) == 0x63) { // beq and its kin
    return (instruction){.branch = signed_field(piece(word, 31, 31, 12) | piece(word, 30, 25, 5) |
                                                    piece(word, 11, 8, 1) | piece(word, 7, 7, 11),
                                                13)};
  }
  const bool returns = word == 0x00008067;
  return (instruction){.is_scalable = riscv_is_vector(word),
                       .is_indirect = (word & 0x7f) == 0x67 && !returns,
                       .ends_path = returns || word == 0x00100073}; // or ebreak
}
