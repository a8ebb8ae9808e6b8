#include "harness/runner/library.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/runner/elf_image.h"
#include "harness/runner/wire_load.h"

const bool LIBRARY_OPENS_FILES = true;

static void *handle;
static struct link_map *loaded;
static struct link_map *last_of_runner; // the loader appends what comes in later

const void *library_from_path(const char *path, const char *symbol, const char **reason) {
  dlinfo(dlopen(NULL, RTLD_NOW), RTLD_DI_LINKMAP, &last_of_runner);
  while (last_of_runner->l_next) {
    last_of_runner = last_of_runner->l_next;
  }
  handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!handle) {
    *reason = dlerror();
    return NULL;
  }
  dlinfo(handle, RTLD_DI_LINKMAP, &loaded);
  return library_symbol(symbol);
}

const void *library_symbol(const char *symbol) { return dlsym(handle, symbol); }

const void *library_from_image(const void *image, size_t bytes, const char *symbol,
                               const char **reason) {
  const int file = memfd_create("backend", MFD_CLOEXEC);
  if (file < 0 || write(file, image, bytes) != (ssize_t)bytes) {
    *reason = "the target cannot hold it in memory";
    return NULL;
  }
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  return library_from_path(path, symbol, reason);
}

static uint64_t digest_of_file(const char *path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return 0;
  }
  const size_t bytes = (size_t)lseek(file, 0, SEEK_END);
  void *image = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (image == MAP_FAILED) {
    return 0;
  }
  const uint64_t digest = elf_image_digest(image, bytes);
  munmap(image, bytes);
  return digest;
}

// A sum, so that the order of loading does not count.
uint64_t library_build(void) {
  uint64_t build = digest_of_file(loaded->l_name);
  for (const struct link_map *other = last_of_runner->l_next; other; other = other->l_next) {
    build += other == loaded ? 0 : digest_of_file(other->l_name);
  }
  return build;
}

bool library_holds_code(uintptr_t address) {
  Dl_info found;
  return dladdr((const void *)address, &found);
}

bool library_marks_variant_convention(const void *function) {
  Dl_info found;
  const ElfW(Sym) *symbol = NULL;
  return dladdr1(function, &found, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
         found.dli_saddr == function && (symbol->st_other & WIRE_VARIANT_MARK);
}
