#include "harness/runner/cpu.h"

#include <sys/auxv.h>
#include <sys/prctl.h>

#include "harness/runner/serve.h"

static const struct {
  const char *name;
  unsigned long entry, bit;
} FEATURES[] = {
    {"neon ", AT_HWCAP, HWCAP_ASIMD},      {"fp16 ", AT_HWCAP, HWCAP_ASIMDHP},
    {"dotprod ", AT_HWCAP, HWCAP_ASIMDDP}, {"bf16 ", AT_HWCAP2, HWCAP2_BF16},
    {"sve ", AT_HWCAP, HWCAP_SVE},         {"sve2 ", AT_HWCAP2, HWCAP2_SVE2},
};

void cpu_describe(wire_hello *hello) {
  for (size_t i = 0; i < sizeof FEATURES / sizeof FEATURES[0]; i++) {
    if (getauxval(FEATURES[i].entry) & FEATURES[i].bit) {
      runner_append(hello->features, sizeof hello->features, FEATURES[i].name);
    }
  }
  const int length = prctl(PR_SVE_GET_VL);
  hello->vector_bits = length < 0 ? 0 : 8 * (length & PR_SVE_VL_LEN_MASK);
}
