#include "reference/arrays.h"

#include <glib.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  LEAST_LARGE_BYTES = 4 << 20, // so that it holds a huge page, however it is aligned
  MOST_SPARES = 6,
  MOST_SPARE_BYTES = 256 << 20, // together
};

static GMutex lock;
static void *spares[MOST_SPARES];

// The smallest spare that is large enough, or else the largest; NULL if there is none.
static void *take_spare(size_t bytes) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
  void **best = &spares[0];
  for (void **each = spares; each < spares + MOST_SPARES; each++) {
    const size_t room = malloc_usable_size(*each);
    const size_t best_room = malloc_usable_size(*best);
    best = (best_room < bytes ? room > best_room : room >= bytes && room < best_room) ? each : best;
  }
  return g_steal_pointer(best);
}

static bool keep_spare(void *array) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
  size_t bytes = malloc_usable_size(array);
  void **vacant = NULL;
  for (void **each = spares; each < spares + MOST_SPARES; each++) {
    bytes += malloc_usable_size(*each);
    vacant = *each ? vacant : each;
  }
  if (!vacant || bytes > MOST_SPARE_BYTES) {
    return false;
  }
  *vacant = array;
  return true;
}

void *array_new(size_t count, size_t element_bytes) {
  if (count < LEAST_LARGE_BYTES / element_bytes) {
    return g_malloc_n(count, element_bytes);
  }
  char *array = take_spare(count * element_bytes);
  if (malloc_usable_size(array) / element_bytes < count) {
    array = g_realloc_n(array, count, element_bytes); // which keeps the pages that it has
    // All of its mapping, since realloc cannot grow one that madvise has split.
    const size_t head = (uintptr_t)array % (size_t)getpagesize();
    madvise(array - head, head + malloc_usable_size(array), MADV_HUGEPAGE);
  }
  return array;
}

void array_free(void *array) {
  if (malloc_usable_size(array) < LEAST_LARGE_BYTES || !keep_spare(array)) {
    g_free(array);
  }
}
