#include "harness/runner/cpu.h"

#include <sys/auxv.h>
#include <sys/prctl.h>

static const struct {
  const char *name;
  unsigned long entry, bit;
} FEATURES[] = {
    {"neon", AT_HWCAP, HWCAP_ASIMD},      {"fp16", AT_HWCAP, HWCAP_ASIMDHP},
    {"dotprod", AT_HWCAP, HWCAP_ASIMDDP}, {"bf16", AT_HWCAP2, HWCAP2_BF16},
    {"sve", AT_HWCAP, HWCAP_SVE},         {"sve2", AT_HWCAP2, HWCAP2_SVE2},
    {"i8mm", AT_HWCAP2, HWCAP2_I8MM},
};

void cpu_describe(wire_hello *hello) {
  for (size_t i = 0; i < sizeof FEATURES / sizeof FEATURES[0]; i++) {
    if (getauxval(FEATURES[i].entry) & FEATURES[i].bit) {
      hello_add_feature(hello, FEATURES[i].name);
    }
  }
  const int length = prctl(PR_SVE_GET_VL);
  hello->vectors.bits = length < 0 ? 0 : 8 * (length & PR_SVE_VL_LEN_MASK);
}

// Groups of the A64 encoding index that hold optional instructions.
static const struct {
  const char *name;
  uint32_t mask, bits;
} GROUPS[] = {
    {"SVE", 0x1e000000, 0x04000000},
    {"SME", 0x9e000000, 0x80000000},
    {"SME", 0xfffff8ff, 0xd503407f}, // smstart and smstop
    {"Advanced SIMD or floating-point", 0x8e000000, 0x0e000000},
    {"floating-point", 0xff000000, 0x9e000000}, // conversions with 64-bit integers
    {"cryptographic", 0xff000000, 0xce000000},
    {"atomic", 0x3f200c00, 0x38200000},
};

const char *cpu_extension_of(const uint8_t *instruction) {
  uint32_t word = 0;
  __builtin_memcpy(&word, instruction, sizeof word);
  for (size_t i = 0; i < sizeof GROUPS / sizeof GROUPS[0]; i++) {
    if ((word & GROUPS[i].mask) == GROUPS[i].bits) {
      return GROUPS[i].name;
    }
  }
  return NULL;
}
