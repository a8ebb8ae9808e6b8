// A tensor's extents.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include <ulpbench/backend.h>

// 1 GiB of f32. Larger tensors are refused before anything is allocated.
#define MAX_ELEMENTS ((size_t)1 << 28)

typedef struct {
  size_t rank;
  size_t extent[ULPB_MAX_RANK];
} shape;

// Reads "64x1024", or "scalar" for rank 0. Returns NULL, or what is wrong.
const char *shape_parse(const char *text, shape *result);

// NULL, or why the shape is too large.
const char *shape_excess(const shape *extents);

char *shape_text(const shape *extents);
size_t shape_elements(const shape *extents);
bool shape_equal(const shape *a, const shape *b);

static inline size_t shape_last_axis(const shape *extents) {
  return extents->rank ? extents->rank - 1 : 0;
}
