#include "harness/runner/platform.h"

bool platform_parallel_for(uint32_t threads, ulpb_task *task, void *context, size_t count) {
  (void)threads;
  (void)task;
  (void)context;
  (void)count;
  return false;
}

void platform_use_all_processors(void) {}
void platform_spread_threads(void) {}
void platform_rest_threads(void) {}
