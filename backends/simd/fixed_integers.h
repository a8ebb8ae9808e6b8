// The part of integers.h that C's vector extensions express, for any fixed N_MAX_BYTES.
#pragma once

typedef int32_t vintn __attribute__((vector_size(N_MAX_BYTES)));
typedef vintn vintn_in_memory __attribute__((aligned(1), may_alias));

INLINE size_t n_bytes(void) { return N_MAX_BYTES; }
INLINE vintn n_load(const void *p) { return *(const vintn_in_memory *)p; }
INLINE void n_store(void *p, vintn v) { *(vintn_in_memory *)p = v; }
INLINE vintn n_and(vintn a, vintn b) { return a & b; }
INLINE vintn n_or(vintn a, vintn b) { return a | b; }
INLINE vintn n_xor(vintn a, vintn b) { return a ^ b; }

// Returns `formula`, in which `lane` and `lanes` are the integers of that width and their vector.
#define RETURN_IN_LANES(type, formula)                                                             \
  {                                                                                                \
    typedef type lane;                                                                             \
    typedef lane lanes __attribute__((vector_size(N_MAX_BYTES)));                                  \
    return (vintn)(formula);                                                                       \
  }
#define RETURN_BY_WIDTH(kind, formula)                                                             \
  switch (width) {                                                                                 \
  case 1:                                                                                          \
    RETURN_IN_LANES(kind##8_t, formula)                                                            \
  case 2:                                                                                          \
    RETURN_IN_LANES(kind##16_t, formula)                                                           \
  default:                                                                                         \
    RETURN_IN_LANES(kind##32_t, formula)                                                           \
  }

INLINE vintn n_set(size_t width, uint32_t x) { RETURN_BY_WIDTH(uint, (lanes){0} + (lane)x); }
INLINE vintn n_add(size_t width, vintn a, vintn b) { RETURN_BY_WIDTH(uint, (lanes)a + (lanes)b); }
INLINE vintn n_sub(size_t width, vintn a, vintn b) { RETURN_BY_WIDTH(uint, (lanes)a - (lanes)b); }
INLINE vintn n_mul(size_t width, vintn a, vintn b) { RETURN_BY_WIDTH(uint, (lanes)a * (lanes)b); }
INLINE vintn n_equal(size_t width, vintn a, vintn b) { RETURN_BY_WIDTH(int, (lanes)a == (lanes)b); }
INLINE vintn n_greater(size_t width, vintn a, vintn b) {
  RETURN_BY_WIDTH(int, (lanes)a > (lanes)b);
}
INLINE vintn n_select(size_t width, vintn flags, vintn yes, vintn no) {
  RETURN_BY_WIDTH(int, ((lanes)flags & (lanes)yes) | (~(lanes)flags & (lanes)no));
}
INLINE vintn n_max(size_t width, vintn a, vintn b) {
  return n_select(width, n_greater(width, a, b), a, b);
}
INLINE vintn n_min(size_t width, vintn a, vintn b) {
  return n_select(width, n_greater(width, a, b), b, a);
}
