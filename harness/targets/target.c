#include "harness/targets/target.h"

#include <elf.h>

#include "harness/errors.h"
#include "harness/io/files.h"

#define QEMU_AARCH64                                                                               \
  "qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max,pauth-impdef=on,sve-default-vector-length="

struct architecture {
  const char *name; // of its runner
  uint16_t elf_machine;
  const char *emulator;
  const char *qemu; // the command, which a vector length in bytes ends if it is `scalable`
  const char *packages;
  const char *scalable; // the feature whose vector length varies
  const char *count_unit;
  const char *older_cpu; // for a QEMU that does not know the one that the runner was built for
  const char *callee_saved;
};

static const architecture ARCHITECTURES[] = {
    {"x86_64", EM_X86_64, "bochs", NULL, "bochs bochs-term", NULL, NULL, NULL,
     "rbx rbp r12 r13 r14 r15"},
    {"aarch64", EM_AARCH64, "qemu-aarch64", QEMU_AARCH64, "qemu-user libc6-arm64-cross", "sve",
     "instructions", NULL,
     "x19 x20 x21 x22 x23 x24 x25 x26 x27 x28 x29 d8 d9 d10 d11 d12 d13 d14 d15"},
    {"hexagon", EM_QDSP6, "qemu-hexagon", "qemu-hexagon", "qemu-user", NULL, "packets", "v67",
     "r16 r17 r18 r19 r20 r21 r22 r23 r24 r25 r26 r27"},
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

const architecture *architecture_of_host(void) {
  const architecture *arch = ARCHITECTURES;
  while (!architecture_is_host(arch)) {
    arch++;
  }
  return arch;
}

char *architecture_register(const architecture *arch, int bit) {
  g_auto(GStrv) names = g_strsplit(arch->callee_saved, " ", -1);
  return g_strdup(names[MIN((guint)bit, g_strv_length(names) - 1)]);
}

const unsigned *architecture_vector_lengths(const architecture *arch, const char *features) {
  static const unsigned LENGTHS[] = {128, 256, 512, 2048, 0};
  g_autofree char *lower = g_ascii_strdown(features ? features : "", -1);
  return arch->scalable && (!features || strstr(lower, arch->scalable))
             ? LENGTHS
             : &LENGTHS[G_N_ELEMENTS(LENGTHS) - 1];
}

target *target_native(const architecture *arch) {
  target *where = g_memdup2(&(target){.arch = arch}, sizeof(target));
  where->name = g_strdup("this CPU");
  where->launcher = g_new0(char *, 1);
  where->runner = own_file("runners", arch->name);
  where->shares_memory = true;
  return where;
}

static GStrv qemu_command(const architecture *arch, unsigned vector_bits, bool counting) {
  GString *command = g_string_new(arch->qemu);
  if (arch->scalable) {
    g_string_append_printf(command, "%u", MAX(vector_bits, 128) / 8);
  }
  g_autofree char *text = g_string_free(command, FALSE);
  g_auto(GStrv) words = g_strsplit(text, " ", -1);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)words);
  if (counting) {
    g_autofree char *path = own_file("runners", "qemu-counter.so");
    g_autoptr(GString) option = g_string_new(path);
    g_string_replace(option, ",", ",,", 0);
    g_strv_builder_add_many(builder, "-plugin", g_string_prepend(option, "file=")->str, NULL);
  }
  return g_strv_builder_end(builder);
}

target *target_emulator(const architecture *arch, unsigned vector_bits, bool counting) {
  target *where = g_memdup2(&(target){.arch = arch}, sizeof(target));
  where->name = g_strdup(arch->emulator);
  where->packages = arch->packages;
  where->emulated = true;
  if (arch->qemu) {
    where->launcher = qemu_command(arch, vector_bits, counting);
    where->runner = own_file("runners", arch->name);
    where->shares_memory = true;
    where->counts = counting;
    where->count_unit = arch->count_unit;
    where->older_cpu = arch->older_cpu;
  } else {
    where->launcher = g_new0(char *, 2);
    where->launcher[0] = own_file("runners", arch->emulator);
  }
  return where;
}

target *target_behind_launcher(const architecture *arch, const char *command, bool emulated,
                               GError **error) {
  GStrv words = NULL;
  if (!g_shell_parse_argv(command, NULL, &words, error)) {
    return NULL;
  }
  target *where = g_memdup2(&(target){.arch = arch}, sizeof(target));
  where->name = g_strdup(command);
  where->launcher = words;
  where->runner = own_file("runners", arch->name);
  where->emulated = emulated;
  where->users_launcher = true;
  return where;
}

void target_free(target *where) {
  g_free(where->name);
  g_strfreev(where->launcher);
  g_free(where->runner);
  g_free(where);
}
