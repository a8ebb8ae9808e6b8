// Copies between rows at any strides and a contiguous tile, for the elementwise driver.
#pragma once

#include "backends/layout/nest.h"
#include "backends/simd/integers.h"

// Rows of elements. Strides are in elements.
typedef struct {
  char *data;
  ptrdiff_t stride, row_stride;
} patch;

// `count` copies of one element. May write up to a vector more.
INLINE void repeat_element(size_t width, char *to, const char *element, size_t count) {
  uint32_t bits = 0;
  __builtin_memcpy(&bits, element, width);
  size_t at = 0;
  do {
    n_store(to + at, n_set(width, bits));
    at += n_bytes();
  } while (at < count * width);
}

// A double is repeated as its low half, which serves for padding.
static inline void repeat_any(size_t width, char *to, const char *element, size_t count) {
  if (width >= 4) {
    repeat_element(4, to, element, count * (width / 4));
  } else if (width == 2) {
    repeat_element(2, to, element, count);
  } else {
    repeat_element(1, to, element, count);
  }
}

// Copies each row as pieces of a constant size. The last piece may overlap the one before.
INLINE void copy_pieces(size_t piece, size_t width, patch to, patch from, size_t bytes,
                        size_t rows) {
  for (; rows > 0; rows--) {
    for (size_t at = 0; at + piece < bytes; at += piece) {
      __builtin_memcpy(to.data + at, from.data + at, piece);
    }
    __builtin_memcpy(to.data + bytes - piece, from.data + bytes - piece, piece);
    to.data += to.row_stride * (ptrdiff_t)width;
    from.data += from.row_stride * (ptrdiff_t)width;
  }
}

// Without the alignment, Hexagon would copy a byte at a time.
INLINE void copy_element(size_t width, char *to, const char *from) {
  if (width == 4) {
    __builtin_memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), 4);
  } else {
    __builtin_memcpy(to, from, width);
  }
}

INLINE void copy_elements(size_t width, patch to, patch from, size_t length, size_t rows) {
  for (; rows > 0; rows--) {
    if (from.stride == 0 && width <= 4) {
      repeat_element(width, to.data, from.data, length);
    } else {
#pragma GCC unroll 4
      for (size_t i = 0; i < length; i++) {
        copy_element(width, to.data + (ptrdiff_t)(i * width) * to.stride,
                     from.data + (ptrdiff_t)(i * width) * from.stride);
      }
    }
    to.data += to.row_stride * (ptrdiff_t)width;
    from.data += from.row_stride * (ptrdiff_t)width;
  }
}

// If `from` has a stride of 0, `to` must be a tile, with a vector's room past its end.
static void copy_patch(size_t width, const patch *to, const patch *from, size_t length,
                       size_t rows) {
  const size_t dense_bytes = to->stride == 1 && from->stride == 1 ? length * width : 0;
  if (dense_bytes >= 16) {
    copy_pieces(16, width, *to, *from, dense_bytes, rows);
  } else if (dense_bytes >= 8) {
    copy_pieces(8, width, *to, *from, dense_bytes, rows);
  } else if (width == 4) {
    copy_elements(4, *to, *from, length, rows);
  } else if (width == 2) {
    copy_elements(2, *to, *from, length, rows);
  } else if (width == 1) {
    copy_elements(1, *to, *from, length, rows);
  } else {
    copy_elements(8, *to, *from, length, rows);
  }
}

#ifdef V_FAST_GATHER
INLINE void move_vector(bool inward, float *tile, float *outside, ptrdiff_t stride, size_t count) {
  if (inward) {
    v_store(tile, v_gather(outside, stride, count, 0));
  } else {
    v_scatter(outside, stride, count, v_load(tile));
  }
}

INLINE void move_words(bool inward, float *tile, patch outside, size_t length, size_t rows) {
  for (size_t row = 0; row < rows; row++, tile += length) {
    float *words = (float *)outside.data + (ptrdiff_t)row * outside.row_stride;
    size_t at = 0;
#pragma GCC unroll 2
    for (; at + v_lanes() <= length;
         at += v_lanes(), words += (ptrdiff_t)v_lanes() * outside.stride) {
      move_vector(inward, tile + at, words, outside.stride, v_lanes());
    }
    if (at < length) {
      move_vector(inward, tile + at, words, outside.stride, length - at);
    }
  }
}
#endif

// Into a tile, if `inward`, or out of one.
INLINE void move_patch(bool inward, size_t width, const patch *tile, const patch *outside,
                       size_t length, size_t rows) {
#ifdef V_FAST_GATHER
  if (v_lanes() > 1 && width == sizeof(float) && magnitude(outside->stride) > 1 &&
      length >= v_lanes() / 2) {
    move_words(inward, (float *)tile->data, *outside, length, rows);
    return;
  }
#endif
  copy_patch(width, inward ? tile : outside, inward ? outside : tile, length, rows);
}
