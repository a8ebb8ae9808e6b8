// For the detect.c of x86's instruction sets.
#pragma once

#include <cpuid.h>
#include <stdbool.h>

// The bits of XCR0 which tell that the system saves those registers.
enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xe6 };

static inline bool has_all(unsigned word, unsigned bits) { return (word & bits) == bits; }

// Whether the CPU has AVX2, FMA and F16C, and the further `features` of CPUID's leaf 7.
static inline bool has_avx2_and(unsigned features, unsigned must_be_saved) {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0, saved = 0;
  if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) ||
      !has_all(ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C | bit_POPCNT)) {
    return false;
  }
  __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && has_all(ebx, bit_AVX2 | features) &&
         has_all(saved, must_be_saved);
}
