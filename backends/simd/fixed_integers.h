// The part of integers.h that C's vector extensions express, for any fixed I_MAX_BYTES.
#pragma once

typedef int32_t vint __attribute__((vector_size(I_MAX_BYTES)));
typedef vint vint_in_memory __attribute__((aligned(1), may_alias));

INLINE size_t i_bytes(void) { return I_MAX_BYTES; }
INLINE vint i_load(const void *p) { return *(const vint_in_memory *)p; }
INLINE void i_store(void *p, vint v) { *(vint_in_memory *)p = v; }
INLINE vint i_and(vint a, vint b) { return a & b; }
INLINE vint i_or(vint a, vint b) { return a | b; }
INLINE vint i_xor(vint a, vint b) { return a ^ b; }

// Returns `formula`, in which `lane` and `lanes` are the integers of that width and their vector.
#define RETURN_IN_LANES(type, formula)                                                             \
  {                                                                                                \
    typedef type lane;                                                                             \
    typedef lane lanes __attribute__((vector_size(I_MAX_BYTES)));                                  \
    return (vint)(formula);                                                                        \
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

INLINE vint i_set(size_t width, uint32_t x) { RETURN_BY_WIDTH(uint, (lanes){0} + (lane)x); }
INLINE vint i_add(size_t width, vint a, vint b) { RETURN_BY_WIDTH(uint, (lanes)a + (lanes)b); }
INLINE vint i_sub(size_t width, vint a, vint b) { RETURN_BY_WIDTH(uint, (lanes)a - (lanes)b); }
INLINE vint i_mul(size_t width, vint a, vint b) { RETURN_BY_WIDTH(uint, (lanes)a * (lanes)b); }
INLINE vint i_equal(size_t width, vint a, vint b) { RETURN_BY_WIDTH(int, (lanes)a == (lanes)b); }
INLINE vint i_greater(size_t width, vint a, vint b) { RETURN_BY_WIDTH(int, (lanes)a > (lanes)b); }
INLINE vint i_select(size_t width, vint flags, vint yes, vint no) {
  RETURN_BY_WIDTH(int, ((lanes)flags & (lanes)yes) | (~(lanes)flags & (lanes)no));
}
INLINE vint i_max(size_t width, vint a, vint b) {
  return i_select(width, i_greater(width, a, b), a, b);
}
INLINE vint i_min(size_t width, vint a, vint b) {
  return i_select(width, i_greater(width, a, b), b, a);
}
