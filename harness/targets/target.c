#include "harness/targets/target.h"

#include "harness/io/files.h"

static target *target_new(const architecture *arch, const char *name) {
  return g_memdup2(&(target){.arch = arch, .name = g_strdup(name)}, sizeof(target));
}

target *target_native(const architecture *arch) {
  target *where = target_new(arch, "this CPU");
  where->launcher = g_new0(char *, 1);
  where->runner = own_file("runners", arch->name);
  where->shares_memory = true;
  return where;
}

static GStrv qemu_command(const architecture *arch, unsigned vector_bits, bool counting) {
  g_autofree char *text = arch->scalable
                              ? g_strdup_printf("%s%u", arch->qemu, MAX(vector_bits, 128) / 8)
                              : g_strdup(arch->qemu);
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
  target *where = target_new(arch, arch->emulator);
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
  target *where = target_new(arch, command);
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
