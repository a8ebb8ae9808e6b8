// What both the runner and the harness must tell of a RISC-V instruction.
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline bool riscv_is_compressed(uint32_t word) { return (word & 3) != 3; }

// Arithmetic, a load or a store of vectors, or an access to one of their control registers.
static inline bool riscv_is_vector(uint32_t word) {
  const uint32_t opcode = word & 0x7f;
  const uint32_t width = word >> 12 & 7;
  const uint32_t csr = word >> 20;
  const bool names_vector_csr =
      (csr >= 0x008 && csr <= 0x00a) || csr == 0x00f || (csr >= 0xc20 && csr <= 0xc22);
  return opcode == 0x57 || opcode == 0x77 ||
         ((opcode == 0x07 || opcode == 0x27) && (width == 0 || width >= 5)) ||
         (opcode == 0x73 && width % 4 && names_vector_csr);
}
