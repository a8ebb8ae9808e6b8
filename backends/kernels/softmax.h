// softmax and log_softmax on any axis and strides: picks the walk that keeps the lanes full.
#pragma once

#include "backends/kernels/softmax_folded.h"
#include "backends/kernels/softmax_packed_columns.h"
#include "backends/kernels/softmax_packed_rows.h"
#include "backends/kernels/softmax_threads.h"
#include "backends/kernels/softmax_tiles.h"

typedef struct {
  const softmax_recipe *recipe;
  panel_function *rows, *spread_rows, *columns, *folded;
  packed_function *packed_rows, *packed_columns; // NULL if precise
  void (*lone_row)(const float *x, float *y, size_t length);
  void (*shared_row)(const ulpb_call *call, const panel *row);
} softmax_walks;

// With one short row the set-up shows, so this is the usual case alone, with nothing to plan.
INLINE void softmax_lone_row(const softmax_recipe *recipe, panel_function *rows, const float *x,
                             float *y, size_t length) {
  _Alignas(64) float terms[BUFFER_TERMS];
  line_state state;
  state.sum[0] = state.peak[0] = 0; // GCC cannot see that they are written first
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

static void softmax_unpacked(const softmax_walks *walks, const panel *p) {
  const bool contiguous = p->x.along == 1 && p->y.along == 1;
  const bool side_by_side = p->x.across == 1 && p->y.across == 1 && p->count > 1;
  if (side_by_side && fold_of(p) > 1) {
    walks->folded(p);
  } else if (side_by_side && 6 * p->count >= v_lanes()) {
    walks->columns(p);
  } else if (v_lanes() > 1 && p->length <= longest_tiled(contiguous) && p->count >= v_lanes()) {
    through_tiles(walks->columns, p);
  } else {
    (contiguous ? walks->rows : walks->spread_rows)(p);
  }
}

// Moves `p` to the loops' current panel; they start from `x` and `y`.
// NOLINTNEXTLINE(readability-non-const-parameter): it is written through the panel
static inline const panel *panel_at(panel *p, const nest *loops, const float *x, float *y) {
  p->x = (grid){(float *)x + loops->offset[0], loops->along.step[0], loops->around[0].step[0]};
  p->y = (grid){y + loops->offset[1], loops->along.step[1], loops->around[0].step[1]};
  p->length = loops->along.count;
  p->count = loops->around[0].count;
  return p;
}

// Returns whether the panels were tiny, and are done. If not, it may still reorder the loops.
static bool gather_tiny_panels(const softmax_walks *walks, const panel *first, nest *loops) {
  if (has_tiny_panels(loops)) {
    through_shared_tiles(walks->columns, first, loops);
    return true;
  }
  if (3 * loops->around[0].count <= v_lanes() && loops->along.count <= longest_tiled(false)) {
    nest_put_longest_first(loops);
  }
  return false;
}

static void unpacked_without_guess(const softmax_walks *walks, packed_batch b) {
  const ptrdiff_t size = (ptrdiff_t)(b.length * b.width);
  nest loops = {{b.length, {b.x_step, b.y_step}}, {{b.width, {1, 1}}, {b.slabs, {size, size}}}, 2};
  if (b.width == 1) {
    loops = (nest){{b.length, {1, 1}}, {{b.slabs, {b.x_step, b.y_step}}}, 1};
  }
  panel p = {.must_not_guess = true};
  for (bool more = !gather_tiny_panels(walks, panel_at(&p, &loops, b.x, b.y), &loops); more;
       more = nest_next(&loops)) {
    softmax_unpacked(walks, panel_at(&p, &loops, b.x, b.y));
  }
}

// Returns false, having done nothing, if packed batches do not suit the lines.
static bool softmax_packed(const softmax_walks *walks, const packed_batch *whole) {
  packed_function *run = whole->width == 1 ? walks->packed_rows : walks->packed_columns;
  const batch_size most = run ? packed_batch_size(walks->recipe, whole) : (batch_size){0};
  guess_record guesses = {0};
  for (size_t slab = 0; most.slabs && slab < whole->slabs; slab += most.slabs) {
    for (size_t column = 0; column < whole->width;) {
      const packed_batch part = packed_part(whole, most, slab, column);
      const float centre = guesses.pause ? FAR : v_reduce_max(v_load(part.x));
      const bool tries = __builtin_fabsf(centre) < FAR;
      if (!tries || !run(&part, centre)) {
        note_no_guess(&guesses, tries);
        unpacked_without_guess(walks, part);
      }
      column += part.width;
    }
  }
  return most.slabs > 0;
}

// `call` lends its threads.
INLINE void softmax_panel(const softmax_walks *walks, const ulpb_call *call, const panel *p) {
  const bool contiguous = p->x.along == 1 && p->y.along == 1;
  const bool side_by_side = p->x.across == 1 && p->y.across == 1 && p->count > 1;
  if (contiguous && p->count == 1 && p->length <= BUFFER_TERMS) {
    walks->lone_row(p->x.base, p->y.base, p->length);
  } else if (contiguous && is_worth_sharing(call, p->length)) {
    share_rows(walks, call, p);
  } else if (!(contiguous &&
               softmax_packed(walks, &(packed_batch){p->x.base, p->y.base, p->count, p->length, 1,
                                                     p->x.across, p->y.across})) &&
             !(side_by_side &&
               softmax_packed(walks, &(packed_batch){p->x.base, p->y.base, 1, p->length, p->count,
                                                     p->x.along, p->y.along}))) {
    softmax_unpacked(walks, p);
  }
}

// Whether the loops are those of two dense tensors, with an axis that is not the last.
static inline bool is_dense_in_slabs(const nest *loops) {
  const loop element = {1, {1, 1}};
  return loops->depth == 2 && loop_continues(&element, &loops->around[0], 2) &&
         loop_continues(&loops->around[0], &loops->along, 2) &&
         loop_continues(&loops->along, &loops->around[1], 2);
}

static void softmax_nest(const softmax_walks *walks, const ulpb_call *call) {
  const float *x = call->inputs[0]->data;
  float *y = call->outputs[0]->data;
  nest loops;
  if (!nest_open(&loops, call, call->axis, 1, 1) ||
      (is_dense_in_slabs(&loops) &&
       softmax_packed(walks, &(packed_batch){x, y, loops.around[1].count, loops.along.count,
                                             loops.around[0].count, loops.along.step[0],
                                             loops.along.step[1]}))) {
    return;
  }
  panel p = {0};
  for (bool more = !gather_tiny_panels(walks, panel_at(&p, &loops, x, y), &loops); more;
       more = nest_next(&loops)) {
    softmax_panel(walks, call, panel_at(&p, &loops, x, y));
  }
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

#define DEFINE_PACKED_WALKS(name)                                                                  \
  static bool name##_packed_rows(const packed_batch *b, float centre) {                            \
    return softmax_packed_rows(&name##_recipe, *b, centre);                                        \
  }                                                                                                \
  static bool name##_packed_columns(const packed_batch *b, float centre) {                         \
    return softmax_packed_columns(&name##_recipe, *b, centre);                                     \
  }

// Defines name##_walks, from name##_recipe.
#define DEFINE_SOFTMAX_WALKS(name, packed_rows, packed_columns)                                    \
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
  static const softmax_walks name##_walks = {&name##_recipe, name##_rows,     name##_spread_rows,  \
                                             name##_columns, name##_folded,   packed_rows,         \
                                             packed_columns, name##_lone_row, name##_shared_row};
