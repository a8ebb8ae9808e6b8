#include "harness/runner/cpu.h"

#include <cpuid.h>

#include "harness/runner/serve.h"

enum { EAX, EBX, ECX, EDX };
enum { XMM_STATE = 0, YMM_STATE = 0x06, ZMM_STATE = 0xe6 }; // bits that the system sets in XCR0

static const struct {
  const char *name;
  uint8_t leaf, subleaf, word, bit, state;
} FEATURES[] = {
    {"sse2 ", 1, 0, EDX, 26, XMM_STATE},       {"ssse3 ", 1, 0, ECX, 9, XMM_STATE},
    {"sse4.1 ", 1, 0, ECX, 19, XMM_STATE},     {"sse4.2 ", 1, 0, ECX, 20, XMM_STATE},
    {"avx ", 1, 0, ECX, 28, YMM_STATE},        {"fma ", 1, 0, ECX, 12, YMM_STATE},
    {"f16c ", 1, 0, ECX, 29, YMM_STATE},       {"avx2 ", 7, 0, EBX, 5, YMM_STATE},
    {"avx512f ", 7, 0, EBX, 16, ZMM_STATE},    {"avx512dq ", 7, 0, EBX, 17, ZMM_STATE},
    {"avx512bw ", 7, 0, EBX, 30, ZMM_STATE},   {"avx512vl ", 7, 0, EBX, 31, ZMM_STATE},
    {"avx512vbmi ", 7, 0, ECX, 1, ZMM_STATE},  {"avx512bf16 ", 7, 1, EAX, 5, ZMM_STATE},
    {"avx512fp16 ", 7, 0, EDX, 23, ZMM_STATE},
};

static unsigned cpuid_word(unsigned leaf, unsigned subleaf, int word) {
  unsigned words[4] = {0};
  __get_cpuid_count(leaf, subleaf, &words[EAX], &words[EBX], &words[ECX], &words[EDX]);
  return words[word];
}

void cpu_describe(wire_hello *hello) {
  unsigned enabled = 0;
  if (cpuid_word(1, 0, ECX) & bit_OSXSAVE) {
    __asm__ volatile("xgetbv" : "=a"(enabled) : "c"(0) : "edx");
  }
  for (size_t i = 0; i < sizeof FEATURES / sizeof FEATURES[0]; i++) {
    const unsigned word = cpuid_word(FEATURES[i].leaf, FEATURES[i].subleaf, FEATURES[i].word);
    if ((word >> FEATURES[i].bit & 1) && (enabled & FEATURES[i].state) == FEATURES[i].state) {
      runner_append(hello->features, sizeof hello->features, FEATURES[i].name);
    }
  }
}
