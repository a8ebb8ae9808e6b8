// By the A64 encoding index.
#include "harness/targets/decode.h"

// A signed count of instructions, in `bits` bits from bit `low`, as bytes.
static int64_t distance_in(uint32_t word, int low, int bits) {
  return 4 * signed_field(word >> low, bits);
}

instruction decode_arm64(uint32_t word) {
  if ((word & 0x7c000000) == 0x14000000) { // b and bl
    return (instruction){
        .branch = distance_in(word, 0, 26), .is_call = word >> 31, .ends_path = !(word >> 31)};
  }
  if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) { // b.cond and cbz
    return (instruction){.branch = distance_in(word, 5, 19)};
  }
  if ((word & 0x7e000000) == 0x36000000) { // tbz
    return (instruction){.branch = distance_in(word, 5, 14)};
  }
  const bool returns = (word & 0xffff0000) == 0xd65f0000;
  return (instruction){.is_scalable = (word & 0x1e000000) == 0x04000000,
                       .is_indirect = (word & 0xfe000000) == 0xd6000000 && !returns,
                       .ends_path = returns || (word & 0xffe0001f) == 0xd4200000}; // or brk
}
