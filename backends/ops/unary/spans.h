// A span is the four vectors that a formula takes at once, as they lie in memory.
#pragma once

#include "backends/layout/convert.h"
#include "backends/simd/integers.h"

// `span` is in bytes, and at least a block. In a span shorter than four vectors, some overlap.
INLINE size_t block_offset(size_t block, size_t span) {
  return at_most(block * n_bytes(), span - n_bytes());
}

// A block of 16-bit values is two vectors.
INLINE void load_block(uint32_t type, const char *p, vf32 *a, vf32 *b) {
  if (type == ULPB_BF16) {
    load_bf16_pairs(p, a, b);
  } else {
    *a = v_load_f16((const uint16_t *)p);
    *b = v_load_f16((const uint16_t *)p + v_lanes());
  }
}

INLINE void store_block(uint32_t type, char *p, vf32 a, vf32 b) {
  if (type == ULPB_BF16) {
    store_bf16_pairs(p, a, b);
  } else {
    v_store_f16((uint16_t *)p, a);
    v_store_f16((uint16_t *)p + v_lanes(), b);
  }
}

INLINE void load_four(uint32_t type, const char *x, size_t span, vf32 *a, vf32 *b, vf32 *c,
                      vf32 *d) {
  if (type == ULPB_F32) {
    *a = v_load((const float *)x);
    *b = v_load((const float *)(x + block_offset(1, span)));
    *c = v_load((const float *)(x + block_offset(2, span)));
    *d = v_load((const float *)(x + span - n_bytes()));
  } else {
    load_block(type, x, a, b);
    load_block(type, x + span - n_bytes(), c, d);
  }
}

INLINE void store_four(uint32_t type, char *y, size_t span, vf32 a, vf32 b, vf32 c, vf32 d) {
  if (type == ULPB_F32) {
    v_store((float *)y, a);
    v_store((float *)(y + block_offset(1, span)), b);
    v_store((float *)(y + block_offset(2, span)), c);
    v_store((float *)(y + span - n_bytes()), d);
  } else {
    store_block(type, y, a, b);
    store_block(type, y + span - n_bytes(), c, d);
  }
}

// These two move the pointer on by a vector. Hiding its new value makes the compiler address every
// vector by the same few offsets, instead of by a chain with an addition per element.
INLINE vf32 gather_next(const float **x, ptrdiff_t stride) {
  const float *first = *x;
  *x += (ptrdiff_t)v_lanes() * stride;
  __asm__("" : "+r"(*x));
  return v_gather(first, stride, v_lanes(), 0);
}

INLINE void scatter_next(float **y, ptrdiff_t stride, vf32 v) {
  float *first = *y;
  *y += (ptrdiff_t)v_lanes() * stride;
  __asm__("" : "+r"(*y));
  v_scatter(first, stride, v_lanes(), v);
}

// A formula's steps fill the processor's window, which leaves it few loads and stores to start
// early.
INLINE void prefetch_span(uint32_t type, const char *x, const char *y) {
#ifdef __x86_64__
  enum { AHEAD = 1024, LINE = 64 };
  for (size_t at = 0; at + LINE <= 4 * v_lanes() * type_bytes(type); at += LINE) {
    __builtin_prefetch(x + AHEAD + at);
    __builtin_prefetch(y + AHEAD + at);
  }
#endif
  (void)type, (void)x, (void)y;
}
