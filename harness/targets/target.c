#include "harness/targets/target.h"

#include <cpuinfo.h>
#include <fcntl.h>
#include <unistd.h>

#include "harness/io/files.h"

static struct target *target_new(const architecture *arch, const char *name) {
  return g_memdup2(&(struct target){.arch = arch, .name = g_strdup(name)}, sizeof(struct target));
}

struct target *target_native(const architecture *arch) {
  struct target *target = target_new(arch, "this CPU");
  target->launcher = g_new0(char *, 1);
  target->runner = own_file("runners", arch->name);
  target->shares_memory = true;
  return target;
}

static char *qemu_cpu(const char *pattern, wire_vectors vectors) {
  if (!pattern) {
    return NULL;
  }
  GString *text = g_string_new(pattern);
  g_autofree char *bits = g_strdup_printf("%u", vectors.bits);
  g_autofree char *bytes = g_strdup_printf("%u", vectors.bits / 8);
  g_string_replace(text, "{bits}", bits, 0);
  g_string_replace(text, "{bytes}", bytes, 0);
  g_string_replace(text, "{ones}", vectors.agnostic_lanes == WIRE_LANES_ONES ? "true" : "false", 0);
  return g_string_free(text, FALSE);
}

// Named by a descriptor that stays open, since LD_PRELOAD cannot hold a space or a colon.
static void *open_fma_library(void *unused) {
  (void)unused;
  g_autofree char *path = own_file("runners", "qemu-fma.so");
  const int file =
      cpuinfo_initialize() && cpuinfo_has_x86_fma3() ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  return file < 0 ? NULL : g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
}

// See qemu_fma.c.
static GStrv qemu_environment(void) {
  static GOnce once = G_ONCE_INIT;
  const char *library = g_once(&once, open_fma_library, NULL);
  if (!library) {
    return NULL;
  }
  GStrv environment = g_environ_setenv(g_get_environ(), "LD_PRELOAD", library, TRUE);
  return g_environ_setenv(environment, "QEMU_UNSET_ENV", "LD_PRELOAD", TRUE);
}

struct target *target_emulator(const architecture *arch, wire_vectors vectors) {
  struct target *target = target_new(arch, arch->emulator);
  target->packages = arch->packages;
  target->emulated = true;
  if (arch->qemu) {
    target->launcher = g_strsplit(arch->qemu, " ", -1);
    target->environment = arch->scalable ? qemu_environment() : NULL;
    target->runner = own_file("runners", arch->name);
    target->shares_memory = true;
    target->count_unit = arch->count_unit;
    target->cpu = qemu_cpu(arch->cpu, vectors);
    target->older_cpu = qemu_cpu(arch->older_cpu, vectors);
  } else {
    target->launcher = g_new0(char *, 2);
    target->launcher[0] = own_file("runners", arch->emulator);
    target->starts_small = true;
  }
  return target;
}

struct target *target_behind_launcher(const architecture *arch, const char *command, bool emulated,
                                      GError **error) {
  GStrv words = NULL;
  if (!g_shell_parse_argv(command, NULL, &words, error)) {
    return NULL;
  }
  struct target *target = target_new(arch, command);
  target->launcher = words;
  target->runner = own_file("runners", arch->name);
  target->emulated = emulated;
  target->users_launcher = true;
  return target;
}

void target_free(struct target *target) {
  g_free(target->name);
  g_strfreev(target->launcher);
  g_strfreev(target->environment);
  g_free(target->runner);
  g_free(target->cpu);
  g_free(target->older_cpu);
  g_free(target);
}
