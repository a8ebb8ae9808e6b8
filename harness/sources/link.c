#include "harness/sources/link.h"

#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/runner/wire_load.h"
#include "harness/sources/build.h"
#include "reports/lists.h"

static const char EXPORTS[] =
    "{ global: " SOURCE_EXPORTS "*; " WIRE_COMPILER_SYMBOL "; ulpbench_backend; local: *; };\n";

// With flags of its own: -ffast-math, for one, would break it.
void link_add_runtime(compiler *cc, GPtrArray *objects) {
  static const char *const SOURCES[] = {"libc.c", "libm.c"};
  for (size_t i = 0; i < G_N_ELEMENTS(SOURCES) && cc->is_freestanding; i++) {
    g_autofree char *source = own_file("runtime", SOURCES[i]);
    step *object = compiler_add_step(cc, ".o");
    add_spaced_words(object->words, "-ffreestanding -fno-math-errno -ffp-contract=off "
                                    "-fno-stack-protector -fno-unroll-loops -MD -MF");
    add_words(object->words, object->read_list, "-c", source, NULL);
    g_ptr_array_add(objects, object);
  }
}

static void add_linker_words(step *linking, const char *option, const char *value) {
  add_words(linking->words, "-Xlinker", option, "-Xlinker", value, NULL);
}

static step *add_shared_object(compiler *cc) {
  step *linking = compiler_add_step(cc, ".so");
  add_words(linking->words, "-fuse-ld=lld", "-shared", NULL);
  return linking;
}

// A program asks the loader for a library by its soname, which may lead to another file or to none.
// An empty library, whose soname is the path, makes the loader open this very file first.
static const char *add_stand_in(compiler *cc, const char *path) {
  step *stand_in = add_shared_object(cc);
  // The linker calls a library with no soname by its path, and keeps only one of each name.
  g_autofree char *same_file = g_strconcat("/.", path, NULL);
  add_linker_words(stand_in, "-soname", same_file);
  add_words(stand_in->words, "-nostdlib", "-xc", "/dev/null", NULL);
  return stand_in->product;
}

static void add_library(compiler *cc, GPtrArray *words, const char *word) {
  static const char *const IN_RUNTIME[] = {"-lm", "-lc", "-lpthread", "-ldl", "-lstdc++", NULL};
  if (*word == '/' && g_regex_match_simple("\\.so(\\.\\d+)*$", word, G_REGEX_RAW, 0)) {
    add_words(words, add_stand_in(cc, word), NULL);
  } else if (g_str_has_prefix(word, "-L")) {
    add_words(words, "-Xlinker", "-rpath", "-Xlinker", NULL);
    g_ptr_array_add(words, g_canonicalize_filename(word + 2, cc->folder));
  }
  if (!cc->is_freestanding || !g_strv_contains(IN_RUNTIME, word)) {
    add_words(words, word, NULL);
  }
}

static const char *standard_libraries(const compiler *cc) {
  if (cc->is_freestanding) {
    return instruction_set_architecture(cc->isa)->c_packages ? "-nostdlib -lgcc" : "-nostdlib";
  }
  // By its file name, C++'s library needs no development package.
  return cc->has_cxx ? "-Wl,--as-needed -lm -l:libstdc++.so.6" : "-Wl,--as-needed -lm";
}

const step *link_objects(compiler *cc, const GPtrArray *objects, const GPtrArray *libraries,
                         GError **error) {
  g_autoptr(GPtrArray) inputs = words_new();
  EACH_POINTER(const step, object, objects) { add_words(inputs, object->product, NULL); }
  EACH_POINTER(const char, word, libraries) { add_library(cc, inputs, word); }
  const char *exports = compiler_write(cc, "exports", EXPORTS, error);
  if (!exports || !compiler_finish(cc, error)) {
    return NULL;
  }
  step *linking = add_shared_object(cc);
  add_all_words(linking->words, cc->flags->options);
  add_spaced_words(linking->words, "-Wl,--gc-sections,-z,defs,-z,noexecstack,--undefined-version");
  add_linker_words(linking, "--version-script", exports);
  add_linker_words(linking, "--dependency-file", linking->read_list);
  add_all_words(linking->words, inputs);
  add_spaced_words(linking->words, standard_libraries(cc));
  return compiler_finish(cc, error) ? linking : NULL;
}
