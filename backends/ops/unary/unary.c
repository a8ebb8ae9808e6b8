// Makes a kernel of each function that functions.h lists. f16 and bf16 are computed as f32.
#include "backends/layout/convert.h"
#include "backends/layout/map.h"
#include "backends/math/f64.h"
#include "backends/ops/unary/table.h"

// Where four vectors lie: `span` bytes hold a block at least and four vectors at most. If they hold
// fewer, some overlap.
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

INLINE void exp_doubles(const double *x, double *y, size_t blocks) {
  for (; blocks >= 2; blocks -= 2, x += 2 * w_lanes(), y += 2 * w_lanes()) {
    vf64 a = w_load_one(x);
    vf64 b = w_load_one(x + w_lanes());
    w_exp_of_two(&a, &b);
    w_store_one(y, a);
    w_store_one(y + w_lanes(), b);
  }
  if (blocks) {
    w_store_one(y, w_exp_anywhere(w_load_one(x)));
  }
}

DEFINE_UNARY_KERNEL(exp_f64_default, exp_doubles(x, y, blocks))

#include "backends/simd/interleaved.h"

#include "backends/math/exp.h"
#include "backends/math/gelu.h"
#include "backends/math/gelu_tanh.h"
#include "backends/math/log_f32.h"
#include "backends/math/sigmoid.h"
#include "backends/math/silu.h"
#include "backends/math/tanh.h"

INLINE bool is_in_range(const unary_formula *f, vregister a, vregister b, vregister c,
                        vregister d) {
  if (f->size) {
    apply_to_four(f->size, &a, &b, &c, &d);
  }
  return are_all_below(f->range, a, b, c, d);
}

// Values out of range seldom come alone, so after one the test rests, and is not mispredicted.
INLINE void map_spans(const unary_formula *f, uint32_t type, const char *x, char *y, size_t span,
                      size_t bytes) {
  enum { UNTESTED_SPANS = 16 };
  vregister a, b, c, d;
  for (size_t at = 0; at < bytes;) {
    for (; f->in_range && at < bytes; at += span) {
      prefetch_span(type, x + at, y + at);
      load_four(type, x + at, span, &a, &b, &c, &d);
      if (!is_in_range(f, a, b, c, d)) {
        break;
      }
      apply_to_four(f->in_range, &a, &b, &c, &d);
      store_four(type, y + at, span, a, b, c, d);
    }
    const size_t end = f->in_range ? at_most(at + UNTESTED_SPANS * span, bytes) : bytes;
    for (; at < end; at += span) {
      prefetch_span(type, x + at, y + at);
      load_four(type, x + at, span, &a, &b, &c, &d);
      apply_to_four(f->anywhere, &a, &b, &c, &d);
      store_four(type, y + at, span, a, b, c, d);
    }
  }
}

// One loop serves the body and the tail. The last span is at least a block, so that it reads
// nothing that the others have written.
INLINE void map_floats(const unary_formula *f, uint32_t type, const char *x, char *y,
                       size_t count) {
  const size_t whole = 4 * v_lanes() * type_bytes(type);
  for (size_t left = count * type_bytes(type); left > 0;) {
    size_t bytes = left & (whole - 1) ? (left - n_bytes()) & -whole : left;
    if (bytes == 0) {
      bytes = left > whole ? whole - n_bytes() : left;
    }
    map_spans(f, type, x, y, at_most(bytes, whole), bytes);
    x += bytes;
    y += bytes;
    left -= bytes;
  }
}

#define DEFINE_UNARY(op, type, variant, function, bound, flushes)                                  \
  static void op##_##type##_##variant##_loop(const void *x, void *y, size_t count) {               \
    map_floats(&(function).type, TYPE_##type, x, y, count);                                        \
  }                                                                                                \
  void op##_##type##_##variant(const ulpb_call *call) {                                            \
    map_elements(call, op##_##type##_##variant##_loop, flushes);                                   \
  }
#define DEFINE_UNARY_FUNCTION(...) IN_ALL_TYPES(DEFINE_UNARY, __VA_ARGS__)

UNARY_FUNCTIONS(DEFINE_UNARY_FUNCTION)
UNARY_VARIANTS(DEFINE_UNARY)
