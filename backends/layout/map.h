// The elementwise driver. It presents one or two inputs and an output, of any layout and with any
// broadcasting, to a kernel as whole blocks. A block is the elements of one output vector, or one
// element if that is larger.
#pragma once

#include "backends/layout/nest.h"
#include "backends/simd/integers.h"

// Strides are in bytes per block, and 0 for an input that repeats. A lone input is `a`, and never
// repeats. `y` may be `a` or `b`.
typedef void block_loop(const char *a, size_t a_stride, const char *b, size_t b_stride, char *y,
                        size_t blocks);

// For one input: `count` contiguous elements, at least a block, tail and all. `y` may be `x`.
typedef void element_loop(const void *x, void *y, size_t count);

// The same for floats at strides, which are in elements. `count` is a multiple of four vectors.
typedef void strided_loop(const float *x, ptrdiff_t x_stride, float *y, ptrdiff_t y_stride,
                          size_t count);

typedef struct {
  element_loop *contiguous;
  strided_loop *strided; // may be NULL
} unary_loops;

void map(const ulpb_call *call, block_loop *run) PER_ISA(map);
// If it `may_flush`, a long call takes subnormal numbers as zero where they would stall.
void map_unary(const ulpb_call *call, const unary_loops *run, bool may_flush) PER_ISA(map_unary);

// Takes a statement that computes the block at `y` from those at `a` and `b`.
#define DEFINE_BLOCK_LOOP(name, statement)                                                         \
  static void name(const char *first, size_t a_stride, const char *second, size_t b_stride,        \
                   char *to, size_t blocks) {                                                      \
    for (; blocks > 0; blocks--, first += a_stride, second += b_stride, to += n_bytes()) {         \
      const void *a = first;                                                                       \
      const void *b = second;                                                                      \
      void *y = to;                                                                                \
      statement;                                                                                   \
    }                                                                                              \
  }

// Defines a kernel of one input, from a statement that computes `blocks` blocks at `y` from `x`.
#define DEFINE_UNARY_KERNEL(name, statement)                                                       \
  static void name##_blocks(const char *a, size_t a_stride, const char *b, size_t b_stride,        \
                            char *to, size_t blocks) {                                             \
    (void)a_stride, (void)b, (void)b_stride;                                                       \
    const void *x = a;                                                                             \
    void *y = to;                                                                                  \
    statement;                                                                                     \
  }                                                                                                \
  void name(const ulpb_call *call) { map(call, name##_blocks); }
