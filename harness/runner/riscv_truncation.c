#include "harness/runner/riscv_truncation.h"

#include <elf.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "harness/runner/calls.h"
#include "harness/runner/cpu.h"
#include "harness/runner/elf_image.h"
#include "harness/runner/load.h"
#include "harness/runner/riscv_encoding.h"
#include "harness/runner/serve.h"

enum {
  RTZ_BITS = 6 << 15,     // that set such a conversion apart from the one that follows frm
  RESERVED_OPCODE = 0x6b, // of a replacement, whose other bits are the index of its stub
  RETURN = 0x00008067,
  TOWARD_ZERO = 1,
  MOST_STUBS = 1 << 14, // 6 conversions, of 32 registers to 32, masked or not
};

typedef struct {
  uint32_t conversion, then;
} stub;

static stub *stubs;
static uint32_t stub_count;
static struct sigaction usual;

static bool is_truncation(uint32_t word) {
  return (word & 0xfc03707f) == (0x48001057 | RTZ_BITS) && (word >> 18 & 3) != 3;
}

static void end_child(int signal) { _exit(signal == SIGABRT); }

// Tried in a child process, since the emulator itself may abort.
static bool truncation_aborts(void) {
  const pid_t child = fork();
  if (child == 0) {
    close(STDERR_FILENO);
    signal(SIGABRT, end_child);
    signal(SIGILL, end_child);
    __asm__ volatile(".option push\n.option arch, +v\n"
                     "vsetivli zero, 1, e32, m1, ta, ma\n vfcvt.rtz.x.f.v v8, v8\n.option pop");
    _exit(0);
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status;
}

// That QEMU keeps no vector state in a signal's frame, so the stub's result stays.
static void on_illegal(int signal, siginfo_t *info, void *context) {
  uint32_t word = 0;
  __builtin_memcpy(&word, info->si_addr, 2);
  if (!riscv_is_compressed(word)) {
    __builtin_memcpy(&word, info->si_addr, sizeof word);
  }
  if ((word & 0x7f) != RESERVED_OPCODE || word >> 7 >= stub_count) {
    usual.sa_sigaction(signal, info, context);
  } else if (call_is_counted()) { // the count would include all this
    report_lack("vfcvt.rtz or its kin, which this QEMU cannot count");
  }
  const uint32_t mode = cpu_float_mode();
  cpu_set_float_mode(TOWARD_ZERO);
  ((void (*)(void))(uintptr_t)&stubs[word >> 7])();
  cpu_set_float_mode(mode);
  ((ucontext_t *)context)->uc_mcontext.__gregs[REG_PC] += sizeof word;
}

static bool needs_stubs(void) {
  static bool has_asked;
  if (!has_asked && truncation_aborts()) {
    stubs = (stub *)runner_map(MOST_STUBS * sizeof *stubs, NULL);
    mprotect(stubs, MOST_STUBS * sizeof *stubs, PROT_READ | PROT_WRITE | PROT_EXEC);
    const struct sigaction action = {.sa_sigaction = on_illegal,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigaction(SIGILL, &action, &usual);
  }
  has_asked = true;
  return stubs;
}

static void replace(uint8_t *at, uint32_t word) {
  uint32_t index = 0;
  while (index < stub_count && stubs[index].conversion != (word & ~RTZ_BITS)) {
    index++;
  }
  stub_count += index == stub_count;
  stubs[index] = (stub){.conversion = word & ~RTZ_BITS, .then = RETURN};
  word = index << 7 | RESERVED_OPCODE;
  const uintptr_t page = (uintptr_t)at & -(uintptr_t)getpagesize();
  const size_t bytes = (uintptr_t)at + sizeof word - page;
  mprotect((void *)page, bytes, PROT_READ | PROT_WRITE | PROT_EXEC);
  __builtin_memcpy(at, &word, sizeof word);
  mprotect((void *)page, bytes, PROT_READ | PROT_EXEC);
}

static void replace_within(uint8_t *code, size_t bytes) {
  for (size_t at = 0; at + 4 <= bytes; at += riscv_is_compressed(code[at]) ? 2 : 4) {
    uint32_t word = 0;
    __builtin_memcpy(&word, code + at, sizeof word);
    if (is_truncation(word) && needs_stubs()) {
      replace(code + at, word);
    }
  }
}

// By sections, since a segment of code may hold constants too.
void riscv_replace_truncations(const uint8_t *file, size_t bytes, uintptr_t base) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
  Elf64_Shdr section;
  for (size_t i = 0; i < header->e_shnum && fits(header->e_shoff, (i + 1) * sizeof section, bytes);
       i++) {
    __builtin_memcpy(&section, file + header->e_shoff + i * sizeof section, sizeof section);
    if ((section.sh_flags & SHF_EXECINSTR) && (section.sh_flags & SHF_ALLOC)) {
      replace_within((uint8_t *)(base + section.sh_addr), section.sh_size);
    }
  }
}
