// Features are found by trying an instruction of each. Nothing else tells of them everywhere:
// AT_HWCAP has single letters only, and riscv_hwprobe needs Linux 6.4 or QEMU 8.1.
#include "harness/runner/cpu.h"

#include <setjmp.h>
#include <signal.h>

#include "harness/runner/riscv_encoding.h"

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

#define INDEX(name, extensions, code) HAS_##name,
enum { FEATURES(INDEX) FEATURE_COUNT };
enum { UNTRIED = FEATURE_COUNT };

#define TRIAL(name, extensions, code) {#name, try_##name},
static const struct {
  const char *name;
  void (*run)(void);
} TRIALS[] = {FEATURES(TRIAL)};

static bool has[FEATURE_COUNT + 1];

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

// What one addition does to the three lanes of its tail, and another to four that are masked off.
static uint32_t observe_agnostic_lanes(void) {
  uint32_t lanes[8] = {0};
  __asm__ volatile(WITH("+v", "vsetivli zero, 4, e32, m1, ta, ma\n"
                              "vmv.v.i v0, 0\n vmv.v.i v8, 0\n vmv.v.i v9, 0\n"
                              "vadd.vi v9, v9, 1, v0.t\n vse32.v v9, (%1)\n"
                              "vsetivli zero, 1, e32, m1, ta, ma\n vadd.vi v8, v8, 1\n"
                              "vsetivli zero, 4, e32, m1, ta, ma\n vse32.v v8, (%0)")
                   :
                   : "r"(lanes), "r"(lanes + 4)
                   : "memory");
  size_t kept = 0;
  for (size_t i = 1; i < 8; i++) {
    kept += !lanes[i];
  }
  return kept == 7 ? WIRE_LANES_KEPT : (kept ? WIRE_LANES_MIXED : WIRE_LANES_ONES);
}

void cpu_describe(wire_hello *hello) {
  for (size_t i = 0; i < FEATURE_COUNT; i++) {
    has[i] = can_run(TRIALS[i].run);
    if (has[i]) {
      hello_add_feature(hello, TRIALS[i].name);
    }
  }
  cpu_has_vectors = has[HAS_rvv];
  if (cpu_has_vectors) {
    hello->vectors = (wire_vectors){.bits = 8 * (uint32_t)cpu_scalable_bytes(),
                                    .agnostic_lanes = observe_agnostic_lanes()};
  }
}

// Encodings beyond RV64GCV, by riscv-opcodes; the first that fits counts. One of a feature that the
// CPU has was misused, as by a misaligned group of registers.
static const struct {
  const char *name;
  uint32_t mask, bits;
  int feature; // UNTRIED if none is known
} GROUPS[] = {
    {"Zvfbfmin", 0xfc07f07f, 0x48069057, HAS_zvfbfmin},
    {"Zvfbfwma", 0xfc00307f, 0xec001057, HAS_zvfbfwma},
    {"Zvbb", 0xfc00307f, 0x04000057, HAS_zvbb}, // vandn
    {"Zvbb", 0xf800307f, 0x50000057, HAS_zvbb}, // vrol and vror
    {"Zvbb", 0xf800707f, 0x50003057, HAS_zvbb},
    {"Zvbb", 0xfc00307f, 0xd4000057, HAS_zvbb}, // vwsll
    {"Zvbb", 0xfc00707f, 0xd4003057, HAS_zvbb},
    {"Zvbb", 0xfc0c707f, 0x48042057, HAS_zvbb}, // vclz and its kin
    {"Zvbc", 0xf800307f, 0x30002057, UNTRIED},
    {"vector cryptographic", 0x0000007f, 0x00000077, UNTRIED},
    {"Zfa", 0xfcf0707f, 0xf0100053, HAS_zfa}, // fli, whose format may be f32 or f64
    {"Zfa", 0xfc00607f, 0x28002053, HAS_zfa}, // fminm and fmaxm
    {"Zfa", 0xfce0007f, 0x40400053, HAS_zfa}, // fround
    {"Zfa", 0xfc00607f, 0xa0004053, HAS_zfa}, // fleq and fltq
    {"Zfa", 0xfff0707f, 0xc2801053, HAS_zfa}, // fcvtmod
    {"Zfbfmin", 0xfff0007f, 0x44800053, UNTRIED},
    {"Zfbfmin", 0xfff0007f, 0x40600053, UNTRIED},
    {"Zfh", 0x0000705f, 0x00001007, UNTRIED}, // flh and fsh
    {"Zfh", 0xfdf0007f, 0x40200053, UNTRIED}, // conversions from f16
    {"Zfh or Zfa", 0x0600007f, 0x04000053, UNTRIED},
    {"Zfh", 0x06000073, 0x04000043, UNTRIED}, // fused multiply-adds
    {"Zicond", 0xfe00507f, 0x0e005033, UNTRIED},
    // None of the base set's instructions with these opcodes is ever illegal.
    {"bit-manipulation", 0x00000057, 0x00000013, UNTRIED},
    {"Zcb", 0x0000e003, 0x00008000, UNTRIED},
    {"Zcb", 0x0000fc43, 0x00009c41, UNTRIED},
    {"vendor's", 0x0000005f, 0x0000000b, UNTRIED},
    {"vendor's", 0x0000005f, 0x0000005b, UNTRIED},
};

// Vector arithmetic is of f16 if the type says so, which a signal's handler inherits. With
// elements of 8 bits, that is a conversion.
static bool is_of_half_floats(uint32_t word) {
  intptr_t type = 0;
  __asm__ volatile(WITH("+v", "csrr %0, vtype") : "=r"(type));
  return (word & 0x307f) == 0x1057 && type >= 0 && (type >> 3 & 7) <= 1;
}

const char *cpu_extension_of(const uint8_t *instruction) {
  uint32_t word = 0;
  __builtin_memcpy(&word, instruction, riscv_is_compressed(*instruction) ? 2 : 4);
  if (!has[HAS_rvv] && riscv_is_vector(word)) {
    return "vector";
  }
  for (size_t i = 0; i < sizeof GROUPS / sizeof GROUPS[0]; i++) {
    if ((word & GROUPS[i].mask) == GROUPS[i].bits) {
      return has[GROUPS[i].feature] ? NULL : GROUPS[i].name;
    }
  }
  return has[HAS_rvv] && !has[HAS_zvfh] && is_of_half_floats(word) ? "Zvfh" : NULL;
}
