// Each walk is reached, at each width of vector. walks_test.py verifies results on such shapes.
#include "backends/layout/choice.h"

#include <glib.h>

// The choice only asks whether these are there.
static void reduce(batch *b, const batch *earlier) { (void)b, (void)earlier; }
static void lone_row(const float *x, float *y, size_t length) { y[length] = *x; }
static void packed(const packed_batch *b, guess_record *guesses) { guesses->pause = b->slabs; }

static const row_operation LIKE_SOFTMAX = {.inputs = 1,
                                           .rows.reduce = reduce,
                                           .columns.reduce = reduce,
                                           .strided_rows.reduce = reduce,
                                           .keeps_values = true,
                                           .resumes_columns = true,
                                           .lone_row = lone_row,
                                           .packed_rows = packed,
                                           .packed_columns = packed};
static const row_operation LIKE_BACKWARD = {
    .inputs = 2, .rows.reduce = reduce, .columns.reduce = reduce};

typedef struct {
  size_t length, count;
  ptrdiff_t along, across;
  uint32_t threads;
  walk_kind softmax, backward;
} panel_case;

#define CASE(lines, elements, stride, line_stride, ...)                                            \
  {.count = (lines), .length = (elements), .along = (stride), .across = (line_stride), __VA_ARGS__}
#define WALKS(fullest, plain) .softmax = WALK_##fullest, .backward = WALK_##plain

static const panel_case PANELS[] = {
    CASE(1, 100, 1, 100, WALKS(LONE_ROW, ROWS)),
    CASE(1, 65557, 1, 65557, WALKS(ROWS, ROWS)),
    CASE(1, 32000, 1, 32000, .threads = 2, WALKS(ROWS, ROWS)),
    CASE(1, 65557, 1, 65557, .threads = 2, WALKS(SHARED_ROWS, SHARED_ROWS)),
    CASE(100, 300, 1, 300, WALKS(ROWS, ROWS)),
    CASE(270, 100, 1, 100, WALKS(PACKED, ROWS)),
    CASE(270, 100, 1, 103, WALKS(ROWS, ROWS)),
    CASE(400, 3, 1, 3, WALKS(TILES, ROWS)),
    CASE(49, 88, 49, 1, WALKS(PACKED, COLUMNS)),
    CASE(64, 1000, 64, 1, WALKS(COLUMNS, COLUMNS)),
    CASE(2, 300, 2, 1, WALKS(FOLDED, COLUMNS)),
    CASE(3, 1000, 2, 2000, WALKS(STRIDED_ROWS, COLUMNS)), // which run_rows would refuse
};

static void panels(const void *lanes) {
  for (const panel_case *c = PANELS; c < PANELS + G_N_ELEMENTS(PANELS); c++) {
    const grid g = f32_grid(NULL, c->along, c->across);
    panel p = {.x = g,
               .x2 = g,
               .y = g,
               .length = c->length,
               .count = c->count,
               .call = &(ulpb_call){.threads = c->threads}};
    g_test_message("%zu lines of %zu", c->count, c->length);
    g_assert_cmpint(choose_walk(&LIKE_SOFTMAX, &p, GPOINTER_TO_SIZE(lanes)).kind, ==, c->softmax);
    g_assert_cmpint(choose_walk(&LIKE_BACKWARD, &p, GPOINTER_TO_SIZE(lanes)).kind, ==, c->backward);
  }
}

static void one_side_strided(const void *lanes) {
  const grid dense = f32_grid(NULL, 1, 5000), strided = f32_grid(NULL, 3, 15000);
  panel p = {.x = strided, .y = dense, .length = 5000, .count = 3, .call = &(ulpb_call){0}};
  g_assert_cmpint(choose_walk(&LIKE_SOFTMAX, &p, GPOINTER_TO_SIZE(lanes)).kind, ==,
                  WALK_COPIED_ROWS);
  p.x = dense;
  p.y = strided;
  g_assert_cmpint(choose_walk(&LIKE_SOFTMAX, &p, GPOINTER_TO_SIZE(lanes)).kind, ==,
                  WALK_STRIDED_ROWS);
  p.length = TILE_ELEMENTS;
  g_assert_cmpint(choose_walk(&LIKE_SOFTMAX, &p, GPOINTER_TO_SIZE(lanes)).kind, ==,
                  WALK_COPIED_ROWS);
}

static void looking_ahead(const void *lanes) {
  const size_t width = GPOINTER_TO_SIZE(lanes);
  row_operation op = LIKE_SOFTMAX;
  op.looks_ahead = true;
  const grid g = f32_grid(NULL, 1, (ptrdiff_t)(8 * width));
  panel p = {.x = g, .y = g, .length = 8 * width, .count = 1000, .call = &(ulpb_call){0}};
  g_assert_cmpint(choose_walk(&LIKE_SOFTMAX, &p, width).kind, ==, WALK_PACKED);
  g_assert_cmpint(choose_walk(&op, &p, width).kind, ==, WALK_ROWS);
  p.count = 20;
  g_assert_cmpint(choose_walk(&op, &p, width).kind, ==, WALK_PACKED);
}

// Of a tensor of rank 3, along axis 1, with `gap` unused elements after each row.
static walk_kind nest_walk(size_t slabs, size_t length, size_t width, size_t gap, size_t lanes) {
  const ulpb_tensor tensor = {
      .rank = 3,
      .shape = {slabs, length, width},
      .stride = {(ptrdiff_t)(length * (width + gap)), (ptrdiff_t)(width + gap), 1}};
  const ulpb_tensor *operands[] = {&tensor};
  loop_nest nest;
  g_assert_true(nest_open(&nest, &(ulpb_call){.inputs = operands, .outputs = operands}, 1, 1, 1));
  return choose_nest_walk(&LIKE_SOFTMAX, &nest, lanes).kind;
}

static void nests(const void *lanes) {
  g_assert_cmpint(nest_walk(45, 8, 7, 0, GPOINTER_TO_SIZE(lanes)), ==, WALK_PACKED);
  g_assert_cmpint(nest_walk(45, 8, 7, 1, GPOINTER_TO_SIZE(lanes)), ==, WALK_GATHERED_TILES);
  g_assert_cmpint(nest_walk(2, 263, 11, 0, GPOINTER_TO_SIZE(lanes)), ==, WALK_PANELS);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  for (size_t lanes = 4; lanes <= 16; lanes *= 2) {
    g_autofree char *of_panels = g_strdup_printf("/panels/%zu_lanes", lanes);
    g_autofree char *of_nests = g_strdup_printf("/nests/%zu_lanes", lanes);
    g_test_add_data_func(of_panels, GSIZE_TO_POINTER(lanes), panels);
    g_autofree char *of_sides = g_strdup_printf("/one_side_strided/%zu_lanes", lanes);
    g_test_add_data_func(of_sides, GSIZE_TO_POINTER(lanes), one_side_strided);
    g_autofree char *ahead = g_strdup_printf("/looking_ahead/%zu_lanes", lanes);
    g_test_add_data_func(ahead, GSIZE_TO_POINTER(lanes), looking_ahead);
    g_test_add_data_func(of_nests, GSIZE_TO_POINTER(lanes), nests);
  }
  return g_test_run();
}
