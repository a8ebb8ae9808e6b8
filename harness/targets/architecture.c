#include "harness/targets/architecture.h"

#include <elf.h>

#include "harness/errors.h"

// A signed count of instructions, in `bits` bits from bit `low`, as bytes.
static int64_t distance_in(uint32_t word, int low, int bits) {
  const int64_t field = word >> low & ((1u << bits) - 1);
  return 4 * (field - (field >> (bits - 1) << bits));
}

// By the A64 encoding index.
static instruction decode_aarch64(uint32_t word) {
  if ((word & 0x7c000000) == 0x14000000) { // b and bl
    return (instruction){
        .branch = distance_in(word, 0, 26), .is_call = word >> 31, .ends_path = !(word >> 31)};
  }
  if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) { // b.cond and cbz
    return (instruction){.branch = distance_in(word, 5, 19)};
  }
  if ((word & 0x7e000000) == 0x36000000) { // tbz
    return (instruction){.branch = distance_in(word, 5, 14)};
  }
  const bool returns = (word & 0xffff0000) == 0xd65f0000;
  return (instruction){.is_scalable = (word & 0x1e000000) == 0x04000000,
                       .is_indirect = (word & 0xfe000000) == 0xd6000000 && !returns,
                       .ends_path = returns || (word & 0xffe0001f) == 0xd4200000}; // or brk
}

static const architecture ARCHITECTURES[] = {
    {.name = "x86_64",
     .elf_machine = EM_X86_64,
     .emulator = "bochs",
     .packages = "bochs bochs-term",
     .xnnpack_overread = 16,
     .triple = "x86_64-linux-gnu",
     .cflags = "-falign-loops=32",
     .c_packages = "gcc-x86-64-linux-gnu libc6-dev-amd64-cross",
     .cxx_packages = "g++-x86-64-linux-gnu"},
    {.name = "aarch64",
     .elf_machine = EM_AARCH64,
     .emulator = "qemu-aarch64",
     .qemu = "qemu-aarch64 -L /usr/aarch64-linux-gnu",
     .cpu = "max,pauth-impdef=on,sve-default-vector-length={bytes}",
     .packages = "qemu-user libc6-arm64-cross",
     .scalable = "sve",
     .vector_lengths = {128, 256, 512, 2048},
     .count_unit = "instructions",
     .xnnpack_overread = 16,
     .decode = decode_aarch64,
     .triple = "aarch64-linux-gnu",
     .c_packages = "gcc-aarch64-linux-gnu libc6-dev-arm64-cross",
     .cxx_packages = "g++-aarch64-linux-gnu",
     .emulator_has_libc = true},
    {.name = "riscv64",
     .elf_machine = EM_RISCV,
     .emulator = "qemu-riscv64",
     .qemu = "qemu-riscv64 -L /usr/riscv64-linux-gnu",
     .cpu = "max,vlen={bits},rvv_ta_all_1s=true,rvv_ma_all_1s=true",
     .older_cpu = "rv64,v=true,vext_spec=v1.0,Zfh=true,"
                  "vlen={bits},rvv_ta_all_1s=true,rvv_ma_all_1s=true",
     .packages = "qemu-user libc6-riscv64-cross",
     .scalable = "rvv",
     .vector_lengths = {128, 256, 1024},
     .count_unit = "instructions",
     .xnnpack_overread = 16,
     .triple = "riscv64-linux-gnu",
     .c_packages = "gcc-riscv64-linux-gnu libc6-dev-riscv64-cross",
     .cxx_packages = "g++-riscv64-linux-gnu",
     .emulator_has_libc = true},
    {.name = "hexagon",
     .elf_machine = EM_QDSP6,
     .emulator = "qemu-hexagon",
     .qemu = "qemu-hexagon",
     .packages = "qemu-user",
     .count_unit = "packets",
     .older_cpu = "v67",
     .xnnpack_overread = 128,
     .triple = "hexagon-unknown-linux-musl",
     .cflags = "-mv67"},
};

const architecture *architecture_of(GBytes *library, GError **error) {
  Elf32_Ehdr header = {0}; // the fields read here lie at the same place in both classes
  size_t size = 0;
  const void *bytes = g_bytes_get_data(library, &size);
  if (size >= sizeof header) {
    memcpy(&header, bytes, sizeof header);
  }
  if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_type != ET_DYN) {
    fail(error, ERROR_BAD_INPUT, "it is not a shared object");
    return NULL;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(ARCHITECTURES); i++) {
    if (ARCHITECTURES[i].elf_machine == header.e_machine) {
      return &ARCHITECTURES[i];
    }
  }
  fail(error, ERROR_BAD_INPUT, "there is no runner for its ELF machine, %d", header.e_machine);
  return NULL;
}

bool architecture_is_host(const architecture *arch) {
  return strcmp(arch->name, HOST_ARCHITECTURE) == 0;
}

const architecture *architecture_named(const char *name) {
  const architecture *arch = ARCHITECTURES;
  while (strcmp(arch->name, name) != 0) {
    arch++;
  }
  return arch;
}

const architecture *architecture_of_host(void) { return architecture_named(HOST_ARCHITECTURE); }

bool architecture_is_scalable_with(const architecture *arch, const char *features) {
  g_autofree char *lower = g_ascii_strdown(features, -1);
  return arch->scalable && strstr(lower, arch->scalable);
}
