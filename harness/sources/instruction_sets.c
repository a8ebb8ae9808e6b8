#include "harness/sources/instruction_sets.h"

#include "harness/errors.h"
#include "harness/targets/machine.h"

// Within an architecture, from narrow to wide.
static const instruction_set SETS[] = {
    {.name = "scalar", .flags = "", .features = ""},
    {.name = "avx2",
     .architecture = "x86_64",
     .flags = "-mavx2 -mfma -mf16c",
     .features = "avx2 fma f16c"},
    {.name = "avx512",
     .architecture = "x86_64",
     .flags = "-mavx512f -mavx512dq -mavx512bw -mavx512vl",
     .features = "avx512f avx512dq avx512bw avx512vl"},
    {.name = "neon", .architecture = "aarch64", .flags = "", .features = "neon"},
    {.name = "sve", .architecture = "aarch64", .flags = "-march=armv8.2-a+sve", .features = "sve"},
    {.name = "rvv", .architecture = "riscv64", .flags = "-march=rv64gcv", .features = "rvv"},
    {.name = "hvx",
     .architecture = "hexagon",
     .flags = "-mhvx -mhvx-length=128b",
     .features = "hvx"},
    {0},
};

const instruction_set *instruction_set_named(const char *name, GError **error) {
  g_autoptr(GString) names = g_string_new(NULL);
  for (const instruction_set *isa = SETS; isa->name; isa++) {
    if (g_ascii_strcasecmp(name, isa->name) == 0) {
      return isa;
    }
    g_string_append_printf(names, "%s%s", names->len ? ", " : "", isa->name);
  }
  fail(error, ERROR_BAD_INPUT, "unknown instruction set '%s'; there are %s", name, names->str);
  return NULL;
}

bool instruction_set_is_native(const instruction_set *isa) {
  return architecture_is_host(instruction_set_architecture(isa)) && machine_has(isa->features);
}

const instruction_set *instruction_set_usual(const architecture *arch) {
  const instruction_set *usual = NULL;
  for (const instruction_set *isa = SETS; isa->name; isa++) {
    if (instruction_set_architecture(isa) == arch && (!usual || instruction_set_is_native(isa))) {
      usual = isa;
    }
  }
  return usual;
}

const architecture *instruction_set_architecture(const instruction_set *isa) {
  return isa->architecture ? architecture_named(isa->architecture) : architecture_of_host();
}
