#include "harness/runner/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

const bool LIBRARY_OPENS_FILES = true;

const void *library_from_path(const char *path, const char *symbol, const char **reason) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    *reason = dlerror();
    return NULL;
  }
  return dlsym(library, symbol);
}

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
