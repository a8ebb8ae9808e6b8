// What the row driver hands to an operation.
//
//   line     the elements along the axis that are reduced together
//   row      a line that a vector runs along
//   columns  lines that lie side by side, one to a lane
//   panel    lines at a constant stride from each other
//   batch    as many of a panel's lines as stay in the first-level cache from one pass to the next
//   share    a part of a line that is reduced on its own, and joined to the others afterwards
#pragma once

#include "backends/layout/guess.h"
#include "backends/layout/strip.h"

enum {
  BATCH_LINES = 256,
  BATCH_ELEMENTS = 4096, // half of a small first-level cache
  BATCH_STATE_BYTES = 52 * (BATCH_LINES + V_MAX_LANES) + 128,
};

// Element i of line j is at data[i * along + j * across].
typedef struct {
  void *data;
  ptrdiff_t along, across;
  uint32_t type;
  bool streams; // as in a strip
} grid;

INLINE grid f32_grid(const float *data, ptrdiff_t along, ptrdiff_t across) {
  return (grid){.data = (float *)data, .along = along, .across = across, .type = ULPB_F32};
}

INLINE void *grid_at(grid g, size_t element, size_t line) {
  return advanced(g.data, g.type, (ptrdiff_t)element * g.along + (ptrdiff_t)line * g.across);
}

typedef struct shared_lines shared_lines;

// `count` lines of `length` elements.
typedef struct {
  grid x, x2, y; // x2 is the second input, if there is one
  grid kept;     // a float per element, from the reduction to the output; it may be y
  size_t length, count;
  size_t lines_before, lines_after; // of the panel; the next batch has the same state
  size_t first_line, first_element; // what lies before these is not part of the batch
  size_t segment; // how far down some columns a strip goes, before those beside them get a turn
  float fill;     // as in a strip
  void *state;    // BATCH_STATE_BYTES, aligned to 64, for the reduction's results
  guess_record *guesses;
  const ulpb_call *call;
  const shared_lines *shares; // NULL if the lines are whole
} batch;

// The batch's "lines" are shares, and share i belongs to the true line i % count.
struct shared_lines {
  size_t count, length;
  const batch *remainder; // of folded columns: their last elements. NULL if each share has a thread
};

typedef void pass_function(const batch *b);

void run_on_shares(const batch *b, pass_function *pass) PER_ISA(run_on_shares);

INLINE void run_pass(const batch *b, pass_function *pass) {
  if (b->shares) {
    run_on_shares(b, pass);
  } else {
    pass(b);
  }
}

// The same on the calling thread, for a pass too short to share out.
void run_pass_in_turn(const batch *b, pass_function *pass) PER_ISA(run_pass_in_turn);

// What a pass is compiled for.
typedef struct {
  strip_kind kind;
  uint32_t type; // of x, x2 and y
  bool streams;
  bool resumes; // as a row_operation's resumes_columns; if not, unused lanes read 0
} pass_format;

// A pass works on this copy. Its types are constants, and no store through a pointer can change it.
INLINE batch batch_in(pass_format format, const batch *given) {
  batch b = *given;
  b.x.type = b.x2.type = b.y.type = format.type;
  b.y.streams = format.streams;
  b.kept.type = ULPB_F32;
  b.kept.streams = false;
  if (!format.resumes) {
    b.first_element = 0;
    b.fill = 0;
    b.segment = b.length;
  }
  return b;
}

// Where a strip lies in its batch.
typedef struct {
  strip_kind kind;
  size_t line, start, length;
} window;

INLINE window row_window(strip_kind kind, size_t line, size_t length) {
  return (window){.kind = kind, .line = line, .length = length};
}

INLINE strip strip_of(const batch *b, grid from, grid to, window w) {
  if (!is_row(w.kind)) {
    from.across = to.across = 1;
  }
  return (strip){.kind = w.kind,
                 .x = grid_at(from, w.start, w.line),
                 .y = grid_at(to, w.start, w.line),
                 .x_type = from.type,
                 .y_type = to.type,
                 .x_stride = from.along,
                 .y_stride = to.along,
                 .length = w.length,
                 .width = b->count - w.line,
                 .streams = to.streams,
                 .fill = b->fill};
}

// From an array with a value per line, those of the window's lanes.
INLINE vf32 load_per_line(window w, const float *values) {
  return is_row(w.kind) ? v_set(values[w.line]) : v_load(values + w.line);
}

// Calls visit(arguments..., batch, window) for each strip. `format` is a static constant. As a
// macro, this lets the compiler drop the other branch before it inlines anything.
#define FOR_EACH_STRIP(format, given, visit, ...)                                                  \
  do {                                                                                             \
    const batch all = batch_in(format, given);                                                     \
    if ((format).kind != COLUMNS) {                                                                \
      for (size_t line = all.first_line; line < all.count; line++) {                               \
        visit(__VA_ARGS__, &all, row_window((format).kind, line, all.length));                     \
      }                                                                                            \
    } else {                                                                                       \
      for (size_t start = all.first_element; start < all.length; start += all.segment) {           \
        window w = {                                                                               \
            .kind = COLUMNS, .start = start, .length = at_most(all.length - start, all.segment)};  \
        for (; w.line + v_lanes() <= all.count; w.line += v_lanes()) {                             \
          visit(__VA_ARGS__, &all, w);                                                             \
        }                                                                                          \
        if (w.line < all.count) {                                                                  \
          w.kind = FEW_COLUMNS;                                                                    \
          visit(__VA_ARGS__, &all, w);                                                             \
        }                                                                                          \
      }                                                                                            \
    }                                                                                              \
  } while (0)
