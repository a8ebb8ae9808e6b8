#include "harness/runner/library.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/runner/elf_image.h"
#include "harness/runner/wire_load.h"

#if defined(__riscv)
#include "harness/runner/riscv_truncation.h"
#endif

const bool LIBRARY_OPENS_FILES = true;

static void *handle;
static uint64_t build;

// Adds its digest, so that the order of loading does not count, and mends what an emulator cannot
// run.
static void take_in(const struct link_map *library) {
  const int file = open(library->l_name, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return;
  }
  const size_t bytes = (size_t)lseek(file, 0, SEEK_END);
  void *image = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (image == MAP_FAILED) {
    return;
  }
  build += elf_image_digest(image, bytes);
#if defined(__riscv)
  riscv_replace_truncations(image, bytes, library->l_addr);
#endif
  munmap(image, bytes);
}

const char *library_from_path(const char *path) {
  struct link_map *last_of_runner = NULL; // the loader appends what comes in later
  dlinfo(dlopen(NULL, RTLD_NOW), RTLD_DI_LINKMAP, &last_of_runner);
  while (last_of_runner->l_next) {
    last_of_runner = last_of_runner->l_next;
  }
  handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!handle) {
    return dlerror();
  }
  struct link_map *loaded = NULL;
  dlinfo(handle, RTLD_DI_LINKMAP, &loaded);
  take_in(loaded);
  for (const struct link_map *other = last_of_runner->l_next; other; other = other->l_next) {
    if (other != loaded) {
      take_in(other);
    }
  }
  return NULL;
}

const void *library_symbol(const char *symbol) { return dlsym(handle, symbol); }

const char *library_from_image(const void *image, size_t bytes) {
  const int file = memfd_create("backend", MFD_CLOEXEC);
  if (file < 0 || write(file, image, bytes) != (ssize_t)bytes) {
    return "the target cannot hold it in memory";
  }
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  return library_from_path(path);
}

uint64_t library_build(void) { return build; }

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
