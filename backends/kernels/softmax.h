// softmax and log_softmax on any axis and strides: picks the walk that keeps the lanes full.
#pragma once

#include "backends/kernels/softmax_folded.h"
#include "backends/kernels/softmax_threads.h"

typedef void panel_function(const panel *lines);

typedef struct {
  panel_function *rows, *spread_rows, *columns, *folded;
  void (*lone_row)(const float *x, float *y, size_t length);
  void (*shared_row)(const ulpb_call *call, const panel *row);
} softmax_walks;

enum { TILE_ELEMENTS = 4096, TILE_LINES = 128 };

// Lines up to this long are turned into columns. Contiguous ones soon fill vectors as they are.
static inline size_t longest_tiled(bool contiguous) {
  return contiguous ? at_most(2 * v_lanes() + 8, 32) : TILE_ELEMENTS / v_lanes() / 2;
}

// Copies up to a vector's worth of lines into columns of the tile, or back out of it.
INLINE void transpose(bool inward, grid g, size_t length, size_t lanes, float *tile, size_t pitch) {
  const bool by_quads = g.along == 1 && length >= 4 && lanes == v_lanes();
  for (size_t next = 0; by_quads && next < length; next += 4) {
    const size_t at = at_most(next, length - 4); // the last quad overlaps the one before
    const strip s = {COLUMNS, tile, tile, (ptrdiff_t)pitch, (ptrdiff_t)pitch, length, lanes};
    vf32 a, b, c, d;
    if (inward) {
      v_load_quads(g.base + at, g.across, &a, &b, &c, &d);
      strip_store4(s, at, a, b, c, d);
    } else {
      strip_load4(s, at, &a, &b, &c, &d);
      v_store_quads(g.base + at, g.across, a, b, c, d);
    }
  }
  for (size_t at = 0; !by_quads && at < length; at++) {
    if (inward) { // spare lanes repeat the first line, which suits any guess that it does
      v_store(tile + at * pitch, v_gather(grid_at(g, at, 0), g.across, lanes, *grid_at(g, at, 0)));
    } else {
      v_scatter(grid_at(g, at, 0), g.across, lanes, v_load(tile + at * pitch));
    }
  }
}

// Returns the number of lines, rounded up to whole vectors.
INLINE size_t transpose_lines(bool inward, grid g, size_t length, size_t first, size_t count,
                              float *tile, size_t pitch) {
  size_t line = 0;
  for (; line < count; line += v_lanes()) {
    const grid part = {grid_at(g, 0, first + line), g.along, g.across};
    transpose(inward, part, length, at_most(count - line, v_lanes()), tile + line, pitch);
  }
  return line;
}

static void through_tiles(panel_function *columns, const panel *p) {
  _Alignas(64) float tile[TILE_ELEMENTS];
  const size_t pitch = at_most(TILE_ELEMENTS / p->length, TILE_LINES) & -v_lanes();
  const grid in_tile = {tile, (ptrdiff_t)pitch, 1};
  for (size_t first = 0; first < p->count; first += pitch) {
    const size_t count = at_most(p->count - first, pitch);
    columns(&(panel){in_tile, in_tile, p->length,
                     transpose_lines(true, p->x, p->length, first, count, tile, pitch)});
    transpose_lines(false, p->y, p->length, first, count, tile, pitch);
  }
}

INLINE void copy_floats(float *to, const float *from, size_t count) {
  if (count < v_lanes()) {
    v_store_first(to, count, v_load_first(from, count, 0));
    return;
  }
  for (size_t next = 0; next < count; next += v_lanes()) {
    const size_t at = at_most(next, count - v_lanes());
    v_store(to + at, v_load(from + at));
  }
}

// Panels of a few short columns, which would each cost more to start than to compute.
static inline bool has_tiny_panels(const nest *loops) {
  const loop across = loops->around[0];
  return loops->depth > 1 && across.step[0] == 1 && across.step[1] == 1 &&
         3 * across.count > v_lanes() && across.count <= TILE_LINES / 4 &&
         loops->along.count <= TILE_ELEMENTS / TILE_LINES &&
         loops->along.count * across.count <= 16 * v_lanes();
}

// Lays tiny panels side by side in a tile.
static void through_shared_tiles(panel_function *columns, const ulpb_call *call, nest *loops) {
  _Alignas(64) float tile[TILE_ELEMENTS];
  float *outputs[TILE_LINES];
  const grid in_tile = {tile, TILE_LINES, 1};
  const loop along = loops->along;
  const size_t width = loops->around[0].count;
  for (bool more = true; more;) {
    size_t panels = 0;
    for (; more && (panels + 1) * width <= TILE_LINES; panels++, more = nest_next(loops)) {
      const float *x = (const float *)call->inputs[0]->data + loops->offset[0];
      outputs[panels] = (float *)call->outputs[0]->data + loops->offset[1];
      for (size_t at = 0; at < along.count; at++) {
        copy_floats(grid_at(in_tile, at, panels * width), x + (ptrdiff_t)at * along.step[0], width);
      }
    }
    columns(&(panel){in_tile, in_tile, along.count, panels * width});
    for (size_t i = 0; i < panels; i++) {
      for (size_t at = 0; at < along.count; at++) {
        copy_floats(outputs[i] + (ptrdiff_t)at * along.step[1], grid_at(in_tile, at, i * width),
                    width);
      }
    }
  }
}

// With one short row the set-up shows, so this is the usual case alone, with nothing to plan.
INLINE void softmax_lone_row(const softmax_recipe *recipe, panel_function *rows, const float *x,
                             float *y, size_t length) {
  _Alignas(64) float terms[BUFFER_TERMS];
  line_state state;
  state.sum[0] = 0; // GCC cannot see that the sum is written first
  batch row = {{(float *)x, 1}, {terms, 1}, {y, 1}, length, 1, .state = &state};
  const float centre = recipe->precise ? FAR : guess_centre(ROW, &row);
  if (__builtin_expect(
          __builtin_fabsf(centre) < FAR && sum_by_guess(recipe, ROW, &row, NULL, centre), 1)) {
    output_strip(recipe, &row, (window){ROW, 0, 0, length});
  } else {
    rows(&(panel){{(float *)x, 1}, {y, 1}, length, 1, .must_not_guess = true});
  }
}

static void share_rows(const softmax_walks *walks, const ulpb_call *call, const panel *p) {
  for (size_t line = 0; line < p->count; line++) {
    walks->shared_row(
        call,
        &(panel){{grid_at(p->x, 0, line), 1, 0}, {grid_at(p->y, 0, line), 1, 0}, p->length, 1});
  }
}

// `call` lends its threads.
INLINE void softmax_panel(const softmax_walks *walks, const ulpb_call *call, const panel *p) {
  const bool contiguous = p->x.along == 1 && p->y.along == 1;
  const bool side_by_side = p->x.across == 1 && p->y.across == 1;

  if (contiguous && p->count == 1 && p->length <= BUFFER_TERMS) {
    walks->lone_row(p->x.base, p->y.base, p->length);
  } else if (contiguous && is_worth_sharing(call, p->length)) {
    share_rows(walks, call, p);
  } else if (side_by_side && p->count > 1 && fold_of(p) > 1) {
    walks->folded(p);
  } else if (side_by_side && p->count > 1 && 6 * p->count >= v_lanes()) {
    walks->columns(p);
  } else if (v_lanes() > 1 && p->length <= longest_tiled(contiguous) && p->count >= v_lanes()) {
    through_tiles(walks->columns, p);
  } else {
    (contiguous ? walks->rows : walks->spread_rows)(p);
  }
}

static void softmax_nest(const softmax_walks *walks, const ulpb_call *call) {
  nest loops;
  if (!nest_open(&loops, call, call->axis, 1, 1)) {
    return;
  }
  if (has_tiny_panels(&loops)) {
    through_shared_tiles(walks->columns, call, &loops);
    return;
  }
  if (3 * loops.around[0].count <= v_lanes() && loops.along.count <= longest_tiled(false)) {
    nest_put_longest_first(&loops);
  }
  const ptrdiff_t *along = loops.along.step;
  const ptrdiff_t *across = loops.around[0].step;
  do {
    softmax_panel(walks, call,
                  &(panel){{(float *)call->inputs[0]->data + loops.offset[0], along[0], across[0]},
                           {(float *)call->outputs[0]->data + loops.offset[1], along[1], across[1]},
                           loops.along.count,
                           loops.around[0].count});
  } while (nest_next(&loops));
}

// A matrix skips the general analysis, which would cost as much as a short row.
INLINE void softmax_plain(const softmax_walks *walks, const ulpb_call *call) {
  const ulpb_tensor *x = call->inputs[0];
  const ulpb_tensor *y = call->outputs[0];
  if (x->rank != 2) {
    softmax_nest(walks, call);
  } else if (x->shape[0] && x->shape[1]) {
    const uint32_t axis = call->axis;
    softmax_panel(walks, call,
                  &(panel){{x->data, x->stride[axis], x->stride[1 - axis]},
                           {y->data, y->stride[axis], y->stride[1 - axis]},
                           x->shape[axis],
                           x->shape[1 - axis]});
  }
}

#define DEFINE_SOFTMAX_WALK(name, kind, recipe)                                                    \
  static void name(const panel *lines) { softmax_lines(&(recipe), kind, 0, false, lines); }

// Defines name##_walks. The arguments after the name initialise a softmax_recipe.
#define DEFINE_SOFTMAX_WALKS(name, ...)                                                            \
  static const softmax_recipe name##_recipe = {__VA_ARGS__};                                       \
  DEFINE_SOFTMAX_WALK(name##_rows, ROW, name##_recipe)                                             \
  DEFINE_SOFTMAX_WALK(name##_spread_rows, SPREAD_ROW, name##_recipe)                               \
  DEFINE_SOFTMAX_WALK(name##_columns, COLUMNS, name##_recipe)                                      \
  static void name##_folded(const panel *lines) { softmax_folded(&name##_recipe, lines); }         \
  static void name##_lone_row(const float *x, float *y, size_t length) {                           \
    softmax_lone_row(&name##_recipe, name##_rows, x, y, length);                                   \
  }                                                                                                \
  static void name##_piece(void *row, size_t piece) { run_piece(&name##_recipe, row, piece); }     \
  static void name##_shared_row(const ulpb_call *call, const panel *row) {                         \
    share_row(&name##_recipe, name##_piece, call, row);                                            \
  }                                                                                                \
  static const softmax_walks name##_walks = {                                                      \
      name##_rows,   name##_spread_rows, name##_columns,                                           \
      name##_folded, name##_lone_row,    name##_shared_row};
