// Memory, and what assertions, logging and C++ refer to. There is one thread, and no output.
#include "libc.h"

// The user's own definition of any of these comes first.
#define WEAK __attribute__((weak))
#define SAME_AS(target, name) __asm__(".weak " #name "\n.set " #name ", " #target)

WEAK void *memmove(void *to, const void *from, size_t bytes) {
  const int backward = (uintptr_t)to - (uintptr_t)from < bytes;
  for (size_t done = 0; done < bytes; done++) {
    const size_t i = backward ? bytes - 1 - done : done;
    ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
  }
  return to;
}

WEAK void *memcpy(void *to, const void *from, size_t bytes) { return memmove(to, from, bytes); }
SAME_AS(memcpy, __hexagon_memcpy_likely_aligned_min32bytes_mult8bytes);

WEAK void *memset(void *to, int value, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) {
    ((uint8_t *)to)[i] = (uint8_t)value;
  }
  return to;
}

WEAK int memcmp(const void *a, const void *b, size_t bytes) {
  int order = 0;
  for (size_t i = 0; i < bytes && !order; i++) {
    order = ((const uint8_t *)a)[i] - ((const uint8_t *)b)[i];
  }
  return order;
}
SAME_AS(memcmp, bcmp);

WEAK size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length]) {
    length++;
  }
  return length;
}

WEAK int strcmp(const char *a, const char *b) { return memcmp(a, b, strlen(a) + 1); }
WEAK int abs(int x) { return x < 0 ? -x : x; }
WEAK long labs(long x) { return x < 0 ? -x : x; }

WEAK int *__errno_location(void) {
  static int number;
  return &number;
}

// Blocks are listed from the top down. A new one takes the highest gap that has room.
enum { HEAP_BYTES = 48 << 20 };

typedef struct header {
  struct header *below;
  size_t bytes;
  int is_free;
} header;

static char heap[HEAP_BYTES];
static header *top;

WEAK void *aligned_alloc(size_t alignment, size_t bytes) {
  const uintptr_t mask = (alignment > 16 ? alignment : 16) - 1;
  uintptr_t end = (uintptr_t)heap + HEAP_BYTES;
  for (header **link = &top;; end = (uintptr_t)*link, link = &(*link)->below) {
    while (*link && (*link)->is_free) {
      *link = (*link)->below;
    }
    const uintptr_t used = *link ? (uintptr_t)(*link + 1) + (*link)->bytes : (uintptr_t)heap;
    const uintptr_t start = (used + sizeof(header) + mask) & ~mask;
    if (start <= end && bytes <= end - start) {
      header *added = (header *)start - 1;
      *added = (header){.below = *link, .bytes = bytes};
      *link = added;
      return added + 1;
    }
    if (!*link) {
      return NULL;
    }
  }
}

WEAK void free(void *block) {
  if (block) {
    ((header *)block)[-1].is_free = 1;
  }
}

WEAK void *malloc(size_t bytes) { return aligned_alloc(0, bytes); }

WEAK void *calloc(size_t count, size_t bytes) {
  void *block = __builtin_mul_overflow(count, bytes, &bytes) ? NULL : malloc(bytes);
  return block ? memset(block, 0, bytes) : NULL;
}

WEAK void *realloc(void *block, size_t bytes) {
  void *moved = malloc(bytes);
  if (moved && block) {
    const size_t held = ((header *)block)[-1].bytes;
    memcpy(moved, block, held < bytes ? held : bytes);
    free(block);
  }
  return moved;
}

WEAK int posix_memalign(void **block, size_t alignment, size_t bytes) {
  enum { NO_MEMORY = 12 };
  *block = aligned_alloc(alignment, bytes);
  return *block ? 0 : NO_MEMORY;
}

// What -femulated-tls makes of a thread-local variable.
typedef struct {
  size_t bytes, alignment;
  void *address;
  const void *initial;
} thread_variable;

void *__emutls_get_address(thread_variable *variable) {
  if (!variable->address) {
    variable->address = aligned_alloc(variable->alignment, variable->bytes);
    variable->initial ? memcpy(variable->address, variable->initial, variable->bytes)
                      : memset(variable->address, 0, variable->bytes);
  }
  return variable->address;
}

// new, new[], delete and delete[], the last two with and without a size. size_t is `m`, or `j` in
// 32 bits.
SAME_AS(malloc, _Znwm);
SAME_AS(malloc, _Znam);
SAME_AS(malloc, _Znwj);
SAME_AS(malloc, _Znaj);
SAME_AS(free, _ZdlPv);
SAME_AS(free, _ZdaPv);
SAME_AS(free, _ZdlPvm);
SAME_AS(free, _ZdaPvm);
SAME_AS(free, _ZdlPvj);
SAME_AS(free, _ZdaPvj);

int ulpb_do_nothing(void) { return 0; }
SAME_AS(ulpb_do_nothing, printf);
SAME_AS(ulpb_do_nothing, fprintf);
SAME_AS(ulpb_do_nothing, vfprintf);
SAME_AS(ulpb_do_nothing, puts);
SAME_AS(ulpb_do_nothing, putchar);
SAME_AS(ulpb_do_nothing, fputs);
SAME_AS(ulpb_do_nothing, fputc);
SAME_AS(ulpb_do_nothing, fwrite);
SAME_AS(ulpb_do_nothing, fflush);
SAME_AS(ulpb_do_nothing, __cxa_atexit);
SAME_AS(ulpb_do_nothing, __cxa_thread_atexit);
SAME_AS(ulpb_do_nothing, _ZNSt8ios_base4InitC1Ev); // which <iostream> brings
SAME_AS(ulpb_do_nothing, _ZNSt8ios_base4InitD1Ev);
WEAK FILE *stdout, *stderr;

WEAK void abort(void) { __builtin_trap(); }
SAME_AS(abort, exit);
SAME_AS(abort, __assert_fail);
SAME_AS(abort, __stack_chk_fail);

// Nothing can catch an exception.
SAME_AS(abort, __gxx_personality_v0);
SAME_AS(abort, _Unwind_Resume);
SAME_AS(abort, __cxa_begin_catch);
SAME_AS(abort, __cxa_end_catch);
SAME_AS(abort, __cxa_rethrow);
SAME_AS(abort, __cxa_pure_virtual);
SAME_AS(abort, _ZSt9terminatev);
SAME_AS(abort, _ZSt17__throw_bad_allocv);
SAME_AS(abort, _ZSt28__throw_bad_array_new_lengthv);
SAME_AS(abort, _ZSt19__throw_logic_errorPKc);
SAME_AS(abort, _ZSt20__throw_length_errorPKc);
SAME_AS(abort, _ZSt24__throw_out_of_range_fmtPKcz);

#ifdef __hexagon__
// It has no instruction that divides integers.
static uint64_t divide(uint64_t a, uint64_t b, uint64_t *remainder) {
  uint64_t quotient = 0;
  for (int bit = a >= b && b ? __builtin_clzll(b) - __builtin_clzll(a) : -1; bit >= 0; bit--) {
    if (a >= b << bit) {
      a -= b << bit;
      quotient |= (uint64_t)1 << bit;
    }
  }
  *remainder = a;
  return quotient;
}

static uint64_t magnitude(int64_t a) { return a < 0 ? -(uint64_t)a : (uint64_t)a; }

uint64_t __hexagon_udivdi3(uint64_t a, uint64_t b) { return divide(a, b, &a); }

uint64_t __hexagon_umoddi3(uint64_t a, uint64_t b) {
  divide(a, b, &a);
  return a;
}

int64_t __hexagon_divdi3(int64_t a, int64_t b) {
  const uint64_t quotient = __hexagon_udivdi3(magnitude(a), magnitude(b));
  return (int64_t)((a < 0) != (b < 0) ? -quotient : quotient);
}

int64_t __hexagon_moddi3(int64_t a, int64_t b) { return a - b * __hexagon_divdi3(a, b); }
uint32_t __hexagon_udivsi3(uint32_t a, uint32_t b) { return (uint32_t)__hexagon_udivdi3(a, b); }
uint32_t __hexagon_umodsi3(uint32_t a, uint32_t b) { return (uint32_t)__hexagon_umoddi3(a, b); }
int32_t __hexagon_divsi3(int32_t a, int32_t b) { return (int32_t)__hexagon_divdi3(a, b); }
int32_t __hexagon_modsi3(int32_t a, int32_t b) { return (int32_t)__hexagon_moddi3(a, b); }
#endif
