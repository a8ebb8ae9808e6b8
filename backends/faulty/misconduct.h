// What hand-written assembly gets wrong, on each architecture.
#pragma once

#include <stdint.h>

// Flush-to-zero; on RISC-V and Hexagon, which have none, rounding toward zero.
static inline void change_float_mode(void) {
#if defined(__x86_64__)
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined(__aarch64__)
  __asm__ volatile("msr fpcr, %0" : : "r"(UINT64_C(1) << 24));
#elif defined(__riscv)
  __asm__ volatile("fsrmi 1");
#elif defined(__hexagon__)
  __asm__ volatile("r0 = usr\n r0 = setbit(r0, #22)\n usr = r0" : : : "r0");
#else
#error "each architecture needs its own"
#endif
}

// The compiler is not told, so this shows only in a function too small to save the register itself.
static inline __attribute__((always_inline)) void clobber_saved_register(void) {
#if defined(__x86_64__)
  __asm__ volatile("movq $0, %r15");
#elif defined(__aarch64__)
  __asm__ volatile("movi d15, #0");
#elif defined(__riscv)
  __asm__ volatile("fmv.d.x fs11, zero");
#elif defined(__hexagon__)
  __asm__ volatile("r27 = #0");
#else
#error "each architecture needs its own"
#endif
}
