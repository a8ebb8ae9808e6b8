#include "harness/targets/architecture.h"

#include <elf.h>

#include "harness/errors.h"
#include "harness/runner/riscv_encoding.h"

const char *const AGNOSTIC_LANES_NAMES[] = {[WIRE_LANES_DEFINED] = "",
                                            [WIRE_LANES_ONES] = "ones",
                                            [WIRE_LANES_KEPT] = "kept",
                                            [WIRE_LANES_MIXED] = "mixed"};

static size_t aarch64_instruction_bytes(const uint8_t code[]) {
  (void)code;
  return 4;
}

static size_t riscv_instruction_bytes(const uint8_t code[]) {
  return riscv_is_compressed(code[0]) ? 2 : 4;
}

// Bits 14 and 15 of a word are 3 at the end of a packet, and 0 in a duplex, which ends it too.
static size_t hexagon_packet_bytes(const uint8_t code[]) {
  size_t bytes = 4;
  while (bytes < MOST_INSTRUCTION_BYTES && (code[bytes - 3] >> 6) % 3) {
    bytes += 4;
  }
  return bytes;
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
     .scalable_features = "sve",
     .verified = {{128}, {256}, {512}, {2048}},
     .count_unit = "instructions",
     .xnnpack_overread = 16,
     .decode = decode_arm64,
     .most_registers = 1,
     .instruction_bytes = aarch64_instruction_bytes,
     .mc_flags = "-mattr=+all",
     .triple = "aarch64-linux-gnu",
     .c_packages = "gcc-aarch64-linux-gnu libc6-dev-arm64-cross",
     .cxx_packages = "g++-aarch64-linux-gnu",
     .emulator_has_libc = true},
    {.name = "riscv64",
     .elf_machine = EM_RISCV,
     .emulator = "qemu-riscv64",
     .qemu = "qemu-riscv64 -L /usr/riscv64-linux-gnu",
     .cpu = "max,vlen={bits},rvv_ta_all_1s={ones},rvv_ma_all_1s={ones}",
     .older_cpu = "rv64,v=true,vext_spec=v1.0,Zfh=true,"
                  "vlen={bits},rvv_ta_all_1s={ones},rvv_ma_all_1s={ones}",
     .packages = "qemu-user libc6-riscv64-cross",
     .scalable = "rvv",
     .scalable_features = "rvv|zv",
     .verified = {{128, WIRE_LANES_ONES},
                  {128, WIRE_LANES_KEPT},
                  {256, WIRE_LANES_ONES},
                  {256, WIRE_LANES_KEPT},
                  {1024, WIRE_LANES_ONES},
                  {1024, WIRE_LANES_KEPT}},
     .shares_problems = true,
     .count_unit = "instructions",
     .xnnpack_overread = 16,
     .decode = decode_riscv64,
     .most_registers = 8,
     .vector_advice = "its symbol is marked for the vector convention, which Clang 19 does not "
                      "keep; --signature unmarked_vector ignores the mark",
     .instruction_bytes = riscv_instruction_bytes,
     .mc_flags = "-mattr=+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbc,+zbs,+zcb,+zfa,+zfh,+zfbfmin,+zicond,"
                 "+zvbb,+zvfh,+zvfbfwma",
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
     .instruction_bytes = hexagon_packet_bytes,
     .mc_flags = "-mcpu=hexagonv73 -mattr=+hvxv73,+hvx-length128b,+hvx-qfloat,+hvx-ieee-fp",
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
  return arch->scalable &&
         g_regex_match_simple(arch->scalable_features, features, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

size_t architecture_verified_count(const architecture *arch) {
  size_t count = 0;
  while (arch->verified[count].bits) {
    count++;
  }
  return count;
}

const char *agnostic_lanes_text(uint32_t agnostic_lanes) {
  static const char *const TEXTS[WIRE_LANES_COUNT] = {
      [WIRE_LANES_ONES] = "with agnostic lanes set to ones",
      [WIRE_LANES_KEPT] = "with agnostic lanes kept",
      [WIRE_LANES_MIXED] = "with some agnostic lanes kept and others set to ones"};
  return TEXTS[agnostic_lanes];
}

char *vectors_text(wire_vectors vectors) {
  const char *lanes = agnostic_lanes_text(vectors.agnostic_lanes);
  return g_strdup_printf("%u bits%s%s", vectors.bits, lanes ? " " : "", lanes ? lanes : "");
}
