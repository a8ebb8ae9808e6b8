#include <sys/auxv.h>

#include "backends/library/dispatch.h"

// Unlike riscv_hwprobe, AT_HWCAP tells whether this process may use the vectors. Some vendors'
// kernels also set its V for draft 0.7, which has no agnostic policy and so grants this no element.
DEFINE_DETECTION(rvv) {
  if (!(getauxval(AT_HWCAP) & 1 << ('V' - 'A'))) {
    return false;
  }
  size_t elements = 0;
  __asm__ volatile(".option push\n.option arch, +v\n"
                   "vsetvli %0, zero, e8, m1, ta, ma\n"
                   ".option pop"
                   : "=r"(elements));
  return elements > 0;
}
