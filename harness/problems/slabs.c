#include "harness/problems/slabs.h"

enum { MOST_WHOLE_ELEMENTS = 1 << 23, SLAB_ELEMENTS = 1 << 21 };

// A slab must be a problem in its own right, so a causal matrix stays whole.
static bool may_cut(const struct problem *whole, size_t dimension) {
  const operation *op = whole->op;
  parameters params;
  g_free(operation_parse_params(op, whole->params, whole->types, &params));
  return !(op->along_axis && dimension == whole->axis) &&
         !(op->is_causal && op->is_causal(&params) && dimension + 2 == whole->extents.rank);
}

GArray *slabs_of(const struct problem *whole) {
  GArray *slabs = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(struct problem)), whole, 1);
  shape slab = whole->extents;
  for (size_t d = 0; d < slab.rank && shape_elements(&whole->extents) > MOST_WHOLE_ELEMENTS; d++) {
    const size_t extent = slab.extent[d];
    if (!may_cut(whole, d)) {
      continue;
    }
    slab.extent[d] = CLAMP(SLAB_ELEMENTS / (shape_elements(&slab) / extent), 1, extent);
    g_autoptr(GArray) coarser = slabs;
    slabs = g_array_new(FALSE, FALSE, sizeof(struct problem));
    for (guint i = 0; i < coarser->len; i++) {
      struct problem part = g_array_index(coarser, struct problem, i);
      for (; part.origin[d] < extent; part.origin[d] += slab.extent[d]) {
        part.extents.extent[d] = MIN(slab.extent[d], extent - part.origin[d]);
        g_array_append_val(slabs, part);
      }
    }
  }
  return slabs;
}
