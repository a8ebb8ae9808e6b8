// pthreadpool is loaded at run time, so that a runner still starts on a board that lacks it.
#include <dlfcn.h>

#include "harness/runner/cpu.h"
#include "harness/runner/platform.h"

typedef struct pthreadpool pthreadpool;

static struct {
  pthreadpool *(*create)(size_t threads);
  void (*destroy)(pthreadpool *pool);
  void (*parallelize_1d)(pthreadpool *pool, ulpb_task *task, void *context, size_t count,
                         uint32_t flags);
} library;

static uint32_t usual_float_mode;

__attribute__((constructor)) static void load_pthreadpool(void) {
  usual_float_mode = cpu_float_mode();
  void *handle = dlopen("libpthreadpool.so.0", RTLD_NOW | RTLD_LOCAL);
  if (handle) {
    library.create = dlsym(handle, "pthreadpool_create");
    library.destroy = dlsym(handle, "pthreadpool_destroy");
    library.parallelize_1d = dlsym(handle, "pthreadpool_parallelize_1d");
  }
}

static pthreadpool *pool;
static uint32_t pool_threads = 1;
static bool is_spinning;

static void do_nothing(void *context, size_t index) {
  (void)context;
  (void)index;
}

void platform_rest_threads(void) {
  enum { YIELD_WORKERS = 2 }; // PTHREADPOOL_FLAG_YIELD_WORKERS
  if (is_spinning) {
    library.parallelize_1d(pool, do_nothing, NULL, pool_threads, YIELD_WORKERS);
  }
  is_spinning = false;
}

bool platform_parallel_for(uint32_t threads, ulpb_task *task, void *context, size_t count) {
  if (!library.create) {
    return false;
  }
  if (threads != pool_threads) {
    platform_starts_threads();
    library.destroy(pool);
    // New threads inherit the mode, and would keep this kernel's for later ones.
    const uint32_t mode = cpu_float_mode();
    cpu_set_float_mode(usual_float_mode);
    pool = library.create(threads);
    cpu_set_float_mode(mode);
    pool_threads = threads;
  }
  library.parallelize_1d(pool, task, context, count, 0);
  is_spinning = pool != NULL;
  return true;
}
