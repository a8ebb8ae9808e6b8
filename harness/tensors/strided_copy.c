#include "harness/tensors/strided_copy.h"

#include <glib.h>

enum {
  TILE_ELEMENTS = 4096,
  FAR_BYTES = 1024,   // rows this far apart may share cache sets
  SHORT_LOOP = 8,     // a loop of fewer iterations spends its time on starting
  MEMCPY_BYTES = 128, // a shorter run is quicker element by element
};

static const copy_loop ONCE = {.count = 1};

static inline void copy_elements(size_t bytes, copy_loop columns, copy_loop rows, char *to,
                                 const char *from) {
  for (ptrdiff_t row = 0; row < (ptrdiff_t)rows.count; row++) {
    char *to_row = to + row * rows.to_step;
    const char *from_row = from + row * rows.from_step;
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < (ptrdiff_t)columns.count; i++) {
      memcpy(to_row + i * columns.to_step, from_row + i * columns.from_step, bytes);
    }
  }
}

static bool is_long_run(copy_loop loop, size_t bytes) {
  return loop.to_step == (ptrdiff_t)bytes && loop.from_step == loop.to_step &&
         loop.count * bytes >= MEMCPY_BYTES;
}

// As when a filler is written.
static bool is_one_byte_repeated(copy_loop loop, size_t bytes, const char *from) {
  return loop.count && loop.from_step == 0 && loop.to_step == (ptrdiff_t)bytes &&
         memcmp(from, from + 1, bytes - 1) == 0;
}

// A constant width makes each memcpy one load and one store.
static void copy_plane(size_t bytes, copy_loop inner, copy_loop outer, char *to, const char *from) {
  if (is_long_run(inner, bytes)) {
    copy_elements(inner.count * bytes, outer, ONCE, to, from);
  } else if (outer.count == 1 && is_one_byte_repeated(inner, bytes, from)) {
    memset(to, *from, inner.count * bytes);
  } else if (bytes == 1) {
    copy_elements(1, inner, outer, to, from);
  } else if (bytes == 2) {
    copy_elements(2, inner, outer, to, from);
  } else if (bytes == 4) {
    copy_elements(4, inner, outer, to, from);
  } else {
    g_assert(bytes == 8);
    copy_elements(8, inner, outer, to, from);
  }
}

// Runs the innermost `depth` loops; loops[0] is the innermost of all.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the rank
static void run_loops(const loop_nest *nest, size_t depth, char *to, const char *from) {
  if (depth <= 2) {
    copy_plane(nest->element_bytes, depth ? nest->loops[0] : ONCE,
               depth == 2 ? nest->loops[1] : ONCE, to, from);
    return;
  }
  const copy_loop outer = nest->loops[depth - 1];
  for (ptrdiff_t i = 0; i < (ptrdiff_t)outer.count; i++) {
    run_loops(nest, depth - 1, to + i * outer.to_step, from + i * outer.from_step);
  }
}

// A tile stays in the cache whatever the order, so a long loop may go innermost.
static void copy_tile(loop_nest tile, char *to, const char *from) {
  for (size_t i = 1; i < tile.depth; i++) {
    const copy_loop inner = tile.loops[0];
    if (inner.count < SHORT_LOOP && tile.loops[i].count > inner.count) {
      tile.loops[0] = tile.loops[i];
      tile.loops[i] = inner;
    }
  }
  run_loops(&tile, tile.depth, to, from);
}

static int by_size(ptrdiff_t a, ptrdiff_t b) { return (ABS(a) > ABS(b)) - (ABS(a) < ABS(b)); }

static int by_to_step(const void *a, const void *b) {
  return by_size(((const copy_loop *)a)->to_step, ((const copy_loop *)b)->to_step);
}

static int by_from_step(const void *a, const void *b) {
  return by_size(((const copy_loop *)a)->from_step, ((const copy_loop *)b)->from_step);
}

// Rows that lie a power of two apart share a cache set, and evict each other when read by column.
// So a tile whose columns are far apart is first read by row, into a buffer.
static void transpose_tile(const loop_nest *tile, char *to, const char *from) {
  char buffer[TILE_ELEMENTS * sizeof(double)];
  loop_nest gather = *tile;
  loop_nest scatter = *tile;
  ptrdiff_t step = (ptrdiff_t)tile->element_bytes;
  qsort(scatter.loops, tile->depth, sizeof tile->loops[0], by_from_step);
  for (size_t i = 0; i < tile->depth; i++) {
    gather.loops[i] = scatter.loops[i];
    gather.loops[i].to_step = scatter.loops[i].from_step = step;
    step *= (ptrdiff_t)scatter.loops[i].count;
  }
  qsort(scatter.loops, tile->depth, sizeof tile->loops[0], by_to_step);
  copy_tile(gather, buffer, from);
  copy_tile(scatter, to, buffer);
}

// The bytes that a loop crosses on its denser side. Halving the loop that crosses most keeps the
// tile's contiguous runs long on both sides.
static size_t reach(copy_loop loop) {
  const ptrdiff_t step =
      MIN(ABS(loop.to_step), ABS(loop.from_step ? loop.from_step : loop.to_step));
  return (loop.count - 1) * (size_t)step;
}

// NOLINTNEXTLINE(misc-no-recursion): each level halves the elements
static void copy_by_halves(loop_nest *nest, char *to, const char *from) {
  size_t elements = 1;
  copy_loop *widest = nest->loops;
  for (size_t i = 0; i < nest->depth; i++) {
    elements *= nest->loops[i].count;
    widest = reach(nest->loops[i]) > reach(*widest) ? &nest->loops[i] : widest;
  }
  if (elements <= TILE_ELEMENTS) {
    const copy_loop inner = nest->loops[0];
    if (inner.count > SHORT_LOOP && ABS(inner.from_step) >= FAR_BYTES) {
      transpose_tile(nest, to, from);
    } else {
      copy_tile(*nest, to, from);
    }
    return;
  }
  const size_t count = widest->count;
  const ptrdiff_t half = (ptrdiff_t)count / 2;
  widest->count = (size_t)half;
  copy_by_halves(nest, to, from);
  widest->count = count - (size_t)half;
  copy_by_halves(nest, to + half * widest->to_step, from + half * widest->from_step);
  widest->count = count;
}

// Sorts the loops by the destination's stride, and merges neighbours that are contiguous in both
// the source and the destination.
static loop_nest simplified(loop_nest nest) {
  qsort(nest.loops, nest.depth, sizeof nest.loops[0], by_to_step);
  loop_nest joined = {.element_bytes = nest.element_bytes};
  for (size_t i = 0; i < nest.depth; i++) {
    const copy_loop next = nest.loops[i];
    copy_loop *last = joined.depth ? &joined.loops[joined.depth - 1] : NULL;
    if (last && next.to_step == last->to_step * (ptrdiff_t)last->count &&
        next.from_step == last->from_step * (ptrdiff_t)last->count) {
      last->count *= next.count;
    } else if (next.count != 1) {
      joined.loops[joined.depth++] = next;
    }
  }
  return joined;
}

void strided_copy(const loop_nest *nest, void *to, const void *from) {
  loop_nest joined = simplified(*nest);
  if (is_long_run(joined.loops[0], joined.element_bytes)) {
    run_loops(&joined, joined.depth, to, from);
  } else {
    copy_by_halves(&joined, to, from);
  }
}
