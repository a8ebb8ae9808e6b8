// Hides AVX-512 from ulpbench and its runner, to show what a run costs on a CPU that lacks it:
//
//   cc -O2 -D_GNU_SOURCE -shared -fPIC -z now scripts/without_avx512.c -o out/without_avx512.so
//   LD_PRELOAD=$PWD/out/without_avx512.so scripts/run
//
// Linux can make CPUID fault, on CPUs whose flags have `cpuid_fault`. The handler answers for it.
#if defined(__x86_64__)
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// glibc's other name for it.
int real_sigaction(int number, const struct sigaction *action,
                   struct sigaction *old) __asm__("__sigaction");

static bool is_hiding;
static struct sigaction programs_own;

static long allow_cpuid(bool allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void answer_cpuid(greg_t *registers) {
  const unsigned leaf = (unsigned)registers[REG_RAX];
  const unsigned subleaf = (unsigned)registers[REG_RCX];
  unsigned words[4];
  allow_cpuid(true);
  __cpuid_count(leaf, subleaf, words[0], words[1], words[2], words[3]);
  allow_cpuid(false);
  if (leaf == 7 && subleaf == 0) {
    words[1] &= ~(unsigned)(bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL);
  }
  registers[REG_RAX] = words[0];
  registers[REG_RBX] = words[1];
  registers[REG_RCX] = words[2];
  registers[REG_RDX] = words[3];
  registers[REG_RIP] += 2;
}

static void on_fault(int number, siginfo_t *info, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (info->si_code == SI_KERNEL && memcmp((void *)registers[REG_RIP], "\x0f\xa2", 2) == 0) {
    answer_cpuid(registers);
  } else { // the fault comes again, to the program's own handler
    real_sigaction(number, &programs_own, NULL);
  }
}

static int catch_faults(void) {
  const struct sigaction ours = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  return real_sigaction(SIGSEGV, &ours, NULL);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  if (!is_hiding || number != SIGSEGV) {
    return real_sigaction(number, action, old);
  }
  const struct sigaction before = programs_own;
  programs_own = action ? *action : before;
  if (old) {
    *old = before;
  }
  return catch_faults();
}

static void nothing(void) {}

// The resolver of an indirect function, so that it runs before those by which the harness chooses
// its own vector code. A constructor would come too late.
static void (*hide(void))(void) {
  static const char REFUSAL[] = "CPUID cannot be made to fault here\n";
  char name[16] = "";
  prctl(PR_GET_NAME, name);
  is_hiding = strcmp(name, "ulpbench") == 0 || strcmp(name, "x86_64") == 0;
  if (is_hiding && (catch_faults() || allow_cpuid(false))) {
    _exit(write(STDERR_FILENO, REFUSAL, strlen(REFUSAL)) < 0 ? 1 : 2);
  }
  return nothing;
}

static void hidden(void) __attribute__((ifunc("hide")));
__attribute__((constructor)) static void keep_resolver(void) { hidden(); }
#endif
