// Features are found by trying an instruction of each. Nothing else tells of them everywhere:
// AT_HWCAP has single letters only, and riscv_hwprobe needs Linux 6.4 or QEMU 8.1.
#include "harness/runner/cpu.h"

#include <setjmp.h>
#include <signal.h>

bool cpu_has_vectors; // for watch_riscv64.S

#define WITH(extensions, code) ".option push\n.option arch, " extensions "\n" code "\n.option pop"

// The draft 0.7 of the vector extension has no vsetivli. The embedded subsets have no doubles.
#define FEATURES(X)                                                                                \
  X(rvv, "+v", "vsetivli zero, 1, e64, m1, ta, ma\n vfadd.vv v8, v8, v8")                          \
  X(zba, "+zba", "sh1add t0, t0, t0")                                                              \
  X(zbb, "+zbb", "clz t0, t0")                                                                     \
  X(zbs, "+zbs", "bset t0, t0, t0")                                                                \
  X(zfa, "+zfa", "fli.s ft0, 1.0")                                                                 \
  X(zfhmin, "+zfhmin", "fcvt.s.h ft0, ft0")                                                        \
  X(zfh, "+zfh", "fadd.h ft0, ft0, ft0")                                                           \
  X(zvfhmin, "+v, +zvfhmin", "vsetivli zero, 1, e16, m1, ta, ma\n vfwcvt.f.f.v v8, v10")           \
  X(zvfh, "+v, +zvfh", "vsetivli zero, 1, e16, m1, ta, ma\n vfadd.vv v8, v8, v8")                  \
  X(zvfbfmin, "+v, +zvfbfmin", "vsetivli zero, 1, e16, m1, ta, ma\n vfwcvtbf16.f.f.v v8, v10")     \
  X(zvfbfwma, "+v, +zvfbfwma", "vsetivli zero, 1, e16, m1, ta, ma\n vfwmaccbf16.vv v8, v10, v10")  \
  X(zvbb, "+v, +zvbb", "vsetivli zero, 1, e32, m1, ta, ma\n vclz.v v8, v8")

#define DEFINE_TRIAL(name, extensions, code)                                                       \
  static void try_##name(void) { __asm__ volatile(WITH(extensions, code) : : : "t0", "ft0"); }
FEATURES(DEFINE_TRIAL)

static sigjmp_buf refused;

static void on_refusal(int signal) { siglongjmp(refused, signal); }

static bool can_run(void (*trial)(void)) {
  struct sigaction usual;
  sigaction(SIGILL, &(struct sigaction){.sa_handler = on_refusal}, &usual);
  volatile bool has_run = false;
  if (!sigsetjmp(refused, true)) {
    trial();
    has_run = true;
  }
  sigaction(SIGILL, &usual, NULL);
  return has_run;
}

void cpu_describe(wire_hello *hello) {
#define ADD(name, extensions, code)                                                                \
  if (can_run(try_##name)) {                                                                       \
    hello_add_feature(hello, #name);                                                               \
  }
  FEATURES(ADD)
  cpu_has_vectors = can_run(try_rvv);
  hello->vector_bits = cpu_has_vectors ? 8 * (uint32_t)cpu_scalable_bytes() : 0;
}

const char *cpu_extension_of(const uint8_t *instruction) {
  return !cpu_has_vectors && (*instruction & 0x7f) == 0x57 ? "vector" : NULL;
}
