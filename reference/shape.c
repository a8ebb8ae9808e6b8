#include "reference/shape.h"

#include <glib.h>

const char *shape_excess(const shape *extents) {
  size_t product = 1;
  for (size_t i = 0; i < extents->rank; i++) {
    if (!g_size_checked_mul(&product, product, MAX(extents->extent[i], 1)) ||
        product > MAX_ELEMENTS) {
      return "it has more than the limit of 2^28 elements";
    }
  }
  return NULL;
}

const char *shape_parse(const char *text, shape *result) {
  *result = (shape){0};
  if (g_ascii_strcasecmp(text, "scalar") == 0) {
    return NULL;
  }
  g_auto(GStrv) parts = g_regex_split_simple("[xX,]|×", text, G_REGEX_RAW, 0);
  if (g_strv_length(parts) > ULPB_MAX_RANK) {
    return "it has more than the limit of 6 dimensions";
  }
  for (; parts[result->rank]; result->rank++) {
    guint64 extent = 0;
    if (!g_ascii_string_to_unsigned(g_strstrip(parts[result->rank]), 10, 0, G_MAXSIZE, &extent,
                                    NULL)) {
      break;
    }
    result->extent[result->rank] = extent;
  }
  return result->rank && !parts[result->rank] ? shape_excess(result) : "write it as in 64x1024";
}

char *shape_text(const shape *extents) {
  GString *text = g_string_new(extents->rank ? "" : "scalar");
  for (size_t i = 0; i < extents->rank; i++) {
    g_string_append_printf(text, "%s%zu", i ? "x" : "", extents->extent[i]);
  }
  return g_string_free(text, FALSE);
}

size_t shape_elements(const shape *extents) {
  size_t product = 1;
  for (size_t i = 0; i < extents->rank; i++) {
    product *= extents->extent[i];
  }
  return product;
}

bool shape_equal(const shape *a, const shape *b) {
  return a->rank == b->rank && memcmp(a->extent, b->extent, a->rank * sizeof a->extent[0]) == 0;
}

shape shape_at_rank(const shape *extents, size_t rank) {
  shape raised = {.rank = MAX(rank, extents->rank)};
  const size_t added = raised.rank - extents->rank;
  for (size_t i = 0; i < raised.rank; i++) {
    raised.extent[i] = i < added ? 1 : extents->extent[i - added];
  }
  return raised;
}

bool shape_broadcast(shape *whole, const shape *part) {
  const shape raised = shape_at_rank(part, whole->rank);
  shape result = shape_at_rank(whole, part->rank);
  for (size_t i = 0; i < result.rank; i++) {
    if (result.extent[i] == 1) {
      result.extent[i] = raised.extent[i];
    } else if (raised.extent[i] != 1 && raised.extent[i] != result.extent[i]) {
      return false;
    }
  }
  *whole = result;
  return true;
}
