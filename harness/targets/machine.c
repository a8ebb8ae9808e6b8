#include "harness/targets/machine.h"

#include <cpuinfo.h>
#include <glib.h>
#include <sys/utsname.h>

#include "harness/errors.h"
#include "reports/results.h"

static const struct {
  const char *name;
  bool (*present)(void);
} FEATURES[] = {
    {"sse2", cpuinfo_has_x86_sse2},
    {"ssse3", cpuinfo_has_x86_ssse3},
    {"sse4.1", cpuinfo_has_x86_sse4_1},
    {"sse4.2", cpuinfo_has_x86_sse4_2},
    {"avx", cpuinfo_has_x86_avx},
    {"fma", cpuinfo_has_x86_fma3},
    {"f16c", cpuinfo_has_x86_f16c},
    {"avx2", cpuinfo_has_x86_avx2},
    {"avx512f", cpuinfo_has_x86_avx512f},
    {"avx512dq", cpuinfo_has_x86_avx512dq},
    {"avx512bw", cpuinfo_has_x86_avx512bw},
    {"avx512vl", cpuinfo_has_x86_avx512vl},
    {"avx512vbmi", cpuinfo_has_x86_avx512vbmi},
    {"avx512bf16", cpuinfo_has_x86_avx512bf16},
    {"neon", cpuinfo_has_arm_neon},
    {"fp16", cpuinfo_has_arm_neon_fp16_arith},
    {"dotprod", cpuinfo_has_arm_neon_dot},
    {"bf16", cpuinfo_has_arm_bf16},
    {"sve", cpuinfo_has_arm_sve},
    {"sve2", cpuinfo_has_arm_sve2},
};

static void initialise(void) {
  if (!cpuinfo_initialize()) {
    die("cpuinfo cannot identify this CPU");
  }
}

static char *present_features(void) {
  initialise();
  GString *names = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(FEATURES); i++) {
    if (FEATURES[i].present()) {
      g_string_append_printf(names, "%s%s", names->len ? " " : "", FEATURES[i].name);
    }
  }
  return g_string_free(names, FALSE);
}

char *first_missing_feature(const char *needed, const char *present) {
  g_auto(GStrv) wanted = g_strsplit_set(needed, " ,", -1);
  g_auto(GStrv) available = g_strsplit(present, " ", -1);
  for (char **name = wanted; *name; name++) {
    g_autofree char *lower = g_ascii_strdown(*name, -1);
    if (*lower && !g_strv_contains((const char *const *)available, lower)) {
      return g_steal_pointer(&lower);
    }
  }
  return NULL;
}

bool machine_has(const char *features) {
  g_autofree char *present = present_features();
  g_autofree char *missing = first_missing_feature(features, present);
  return !missing;
}

// Reports tell machines apart by this. On Arm, cpuinfo names only the chips of phones and boards.
static void put_cpu_name(json_t *machine) {
  const char *name = cpuinfo_get_package(0)->name;
#if defined(__aarch64__)
  if (!*name || g_str_has_prefix(name, "Unknown")) {
    put_format(machine, "cpu", "Arm MIDR 0x%08x", cpuinfo_get_core(0)->midr);
    return;
  }
#endif
  put_text(machine, "cpu", name);
}

json_t *machine_describe(void) {
  g_autofree char *features = present_features();
  struct utsname system;
  uname(&system);
  json_t *machine = json_object();
  put_cpu_name(machine);
  put_text(machine, "architecture", system.machine);
  put_count(machine, "processors", g_get_num_processors());
  put_text(machine, "features", features);
  put_format(machine, "system", "%s %s", system.sysname, system.release);
  const struct cpuinfo_processor *first = cpuinfo_get_processor(0);
  const struct cpuinfo_cache *levels[] = {first->cache.l1d, first->cache.l2, first->cache.l3};
  json_t *caches = json_array();
  for (size_t i = 0; i < G_N_ELEMENTS(levels) && levels[i]; i++) {
    json_array_append_new(caches, json_integer(levels[i]->size));
  }
  json_object_set_new(machine, "cache_bytes", caches);
  return machine;
}
