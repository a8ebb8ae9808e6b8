#include "harness/runner/library.h"

#include <glib.h>
#include <sys/utsname.h>

#include "harness/runner/platform.h"

static void *loaded;           // on the heap, where ASan sees every access
static bool executable = true; // false keeps a damaged file's constructors from running

void *platform_map(size_t bytes, const uint64_t *shared_offset) {
  (void)shared_offset;
  g_free(loaded);
  return loaded = g_malloc0(bytes);
}

bool platform_allow_execution(void *memory, size_t bytes) {
  (void)memory;
  (void)bytes;
  return executable;
}

static char *read_sample(size_t *bytes) {
  struct utsname system;
  uname(&system);
  g_autofree char *name = g_strdup_printf("conduct-%s.so", system.machine);
  g_autofree char *path =
      g_test_build_filename(G_TEST_BUILT, "..", "backends", "faulty", name, NULL);
  char *image = NULL;
  g_assert_true(g_file_get_contents(path, &image, bytes, NULL));
  return image;
}

static void relocates_the_table(void) {
  size_t bytes = 0;
  g_autofree char *image = read_sample(&bytes);
  g_assert_null(library_from_image(image, bytes));
  const ulpb_backend *table = library_symbol("ulpbench_backend");
  g_assert_nonnull(table);
  g_assert_cmpstr(table->kernels[0].op, ==, "rmax");
  g_assert_null(library_symbol("ulpbench_backen"));
  g_assert_cmpstr(library_from_image(image, bytes / 2), ==, "it is a damaged ELF file");
}

static void survives_damage(void) {
  size_t bytes = 0;
  g_autofree char *image = read_sample(&bytes);
  executable = false;
  for (int round = 0; round < 3000; round++) {
    g_autofree char *damaged = g_memdup2(image, bytes);
    for (int i = 0; i < 4; i++) { // the headers and tables lie at the two ends
      const size_t offset = (size_t)g_test_rand_int_range(0, 2000);
      damaged[g_test_rand_bit() ? offset : bytes - 1 - offset] = (char)g_test_rand_int();
    }
    g_assert_nonnull(library_from_image(damaged, bytes));
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/relocates_the_table", relocates_the_table);
  g_test_add_func("/survives_damage", survives_damage);
  return g_test_run();
}
