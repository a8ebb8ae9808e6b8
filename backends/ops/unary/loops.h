// The loops that apply a formula to a row, and the macro that makes a kernel of them. f16 and bf16
// are computed as f32.
#pragma once

#include "backends/layout/map.h"
#include "backends/ops/unary/spans.h"
#include "backends/ops/unary/table.h"

// What is included after this works on four vectors at once.
#include "backends/simd/interleaved.h"

#include "backends/math/unary.h"

INLINE bool is_in_range(const unary_formula *f, vregister a, vregister b, vregister c,
                        vregister d) {
  if (f->size) {
    apply_to_four(f->size, &a, &b, &c, &d);
  }
  return are_all_below(f->range, a, b, c, d);
}

// Values out of range seldom come alone, so after one the test rests, and is not mispredicted.
// With one lane, the longer formula costs more than that would.
INLINE void map_spans(const unary_formula *f, uint32_t type, const char *x, char *y, size_t span,
                      size_t bytes) {
  const size_t untested_spans = v_lanes() > 1 ? 16 : 1;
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
    const size_t end = f->in_range ? at_most(at + untested_spans * span, bytes) : bytes;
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

// With one lane, spans are always whole, which lets the compiler put their four elements in one
// register. The last few are padded, and come back to the same `run`.
INLINE void map_single_floats(const unary_formula *f, uint32_t type, const char *x, char *y,
                              size_t count, element_loop *run) {
  const size_t width = type_bytes(type);
  const size_t body = count / 4 * 4 * width;
  map_spans(f, type, x, y, 4 * width, body);
  if (count % 4) {
    float padded[4] = {0};
    for (size_t i = 0; i < count % 4 * width; i++) {
      ((char *)padded)[i] = x[body + i];
    }
    run(padded, padded, 4);
    for (size_t i = 0; i < count % 4 * width; i++) {
      y[body + i] = ((char *)padded)[i];
    }
  }
}

// With one lane, f16 is converted in software, in loops of its own that the compiler can vectorise.
INLINE void map_single_halves(const unary_formula *f, const uint16_t *x, uint16_t *y,
                              size_t count) {
  enum { CHUNK = 1024 };
  float values[CHUNK + 4];
  for (size_t at = 0; at < count; at += CHUNK) {
    const size_t length = at_most(count - at, CHUNK);
    to_floats(ULPB_F16, x + at, 1, length, values);
    values[length] = values[length + 1] = values[length + 2] = 1;
    map_spans(f, ULPB_F32, (char *)values, (char *)values, 4 * sizeof(float),
              (length + 3) / 4 * 4 * sizeof(float));
    from_floats(ULPB_F16, y + at, 1, length, values);
  }
}

INLINE void map_formula(const unary_formula *f, uint32_t type, const void *x, void *y, size_t count,
                        element_loop *run) {
  if (v_lanes() > 1) {
    map_floats(f, type, x, y, count);
  } else if (type == ULPB_F16) {
    map_single_halves(f, x, y, count);
  } else {
    map_single_floats(f, type, x, y, count, run);
  }
}

INLINE void map_strided(const unary_formula *f, const float *x, ptrdiff_t x_stride, float *y,
                        ptrdiff_t y_stride, size_t count) {
  for (size_t at = 0; at < count; at += 4 * v_lanes()) {
    vregister a = gather_next(&x, x_stride);
    vregister b = gather_next(&x, x_stride);
    vregister c = gather_next(&x, x_stride);
    vregister d = gather_next(&x, x_stride);
    if (f->in_range && is_in_range(f, a, b, c, d)) {
      apply_to_four(f->in_range, &a, &b, &c, &d);
    } else {
      apply_to_four(f->anywhere, &a, &b, &c, &d);
    }
    scatter_next(&y, y_stride, a);
    scatter_next(&y, y_stride, b);
    scatter_next(&y, y_stride, c);
    scatter_next(&y, y_stride, d);
  }
}

// Takes what IN_ALL_TYPES and UNARY_VARIANTS give.
#define DEFINE_UNARY(op, type, variant, function, bound, flushes)                                  \
  DEFINE_UNARY_LOOPS(op##_##type##_##variant, TYPE_##type, &(function).type, flushes)
#define DEFINE_UNARY_LOOPS(name, type, formula, flushes)                                           \
  static void name##_contiguous(const void *x, void *y, size_t count) {                            \
    map_formula(formula, type, x, y, count, name##_contiguous);                                    \
  }                                                                                                \
  static void name##_strided(const float *x, ptrdiff_t x_stride, float *y, ptrdiff_t y_stride,     \
                             size_t count) {                                                       \
    if ((type) == TYPE_f32) {                                                                      \
      map_strided(formula, x, x_stride, y, y_stride, count);                                       \
    }                                                                                              \
  }                                                                                                \
  void name(const ulpb_call *call) {                                                               \
    static const unary_loops LOOPS = {.contiguous = name##_contiguous,                             \
                                      .strided = (type) == TYPE_f32 ? name##_strided : NULL};      \
    map_unary(call, &LOOPS, flushes);                                                              \
  }
