// attention_softmax as a pipeline. The loop that sums one row also scores a later row, and writes
// the output of an earlier one.
#pragma once

#include "backends/ops/attention/passes.h"
#include "backends/ops/attention/softcap.h"

enum { X, MASK, SINK, QUERY, Y }; // a nest's operands; the offset of QUERY is the row's index

// What `prepare` settles. An operand that is `staged` is converted to or from floats in the
// scratch.
typedef struct {
  loop_nest nest;
  size_t length, pitch; // of a row, and of its room in the scratch
  size_t slots;         // how many rows the scratch holds
  size_t waiting;       // at most, in the queue
  size_t lag;           // rows from one pass to the next
  size_t tasks, piece;  // the tasks take `piece` rows each, in turn
  size_t scratch_per_task;
  ptrdiff_t first_kept; // the columns that row 0 keeps, if causal
  uint32_t type, mask_type, sink_type;
  bool stages_x, stages_mask, stages_y;
  bool works_in_y; // and not in the scratch
  bool may_stream; // if y starts on a whole vector, since then every row does
  float scale;     // what is left of it after the cap
  softcap cap;
} attention_plan;

enum { LONGEST_LAG = 3, MOST_WAITING = 32 };

// The first 2 lag rows are under way, and the others wait for their first pass.
typedef struct {
  _Alignas(64) double lane_sums[2][V_MAX_LANES]; // of the last rows summed, in turn
  attention_row rows[MOST_WAITING + 4 * LONGEST_LAG];
  size_t count, turn;
  bool streams;
  const attention_plan *plan;
} row_queue;

INLINE void advance_rows(uint32_t type, uint32_t mask_type, row_queue *queue) {
  const size_t lag = queue->plan->lag;
  const bool has_sink = queue->plan->sink_type;
  const bool streams = V_STREAMS && type == ULPB_F32 && queue->streams;
  const attention_row *end = queue->rows + queue->count;
  vf32 scale = v_set(queue->plan->scale), largest, reciprocal;
  size_t turn = queue->turn;
  attention_row *done = queue->rows, *summed = done + lag, *next = summed + lag;
  for (; next < end; done++, summed++, next++, turn++) {
    // Right after its sum, this long chain of steps would hold up all that follows.
    const size_t delay = at_most(lag, 2);
    take_reciprocal(type, summed - delay, queue->lane_sums[(turn - delay) % 2]);
    later_row later = begin_scores(type, mask_type, next, &scale, &largest);
    summed_strip earlier = begin_output(type, done, &reciprocal);
    earlier.s.streams = streams;
    const size_t dropped = done->length - earlier.s.length;
    sum_row(variant_for(type), has_sink, summed, (neighbours){.earlier = &earlier, .later = &later},
            queue->lane_sums[turn % 2]);
    next->peak = finish_scores(later, next->length - next->kept);
    finish_output(earlier, dropped);
  }
  queue->turn = turn;
}

#define DEFINE_ADVANCE(type, mask)                                                                 \
  static void advance_##type##_##mask(row_queue *queue) { advance_rows(ULPB_##type, mask, queue); }
#define ADVANCE(type, mask) [ULPB_##type][mask] = advance_##type##_##mask,
// clang-format off
#define TYPES_AND_MASKS(X)                                                                         \
  X(F32, 0) X(F32, ULPB_F32)                                                                       \
  X(F16, 0) X(F16, ULPB_F32) X(F16, ULPB_F16)                                                      \
  X(BF16, 0) X(BF16, ULPB_F32) X(BF16, ULPB_BF16)
// clang-format on
TYPES_AND_MASKS(DEFINE_ADVANCE)

// Gives each waiting row its first pass. All but the last 2 lag rows are then done.
static void advance_queue(row_queue *queue) {
  static void (*const BY_TYPES[][ULPB_BF16 + 1])(row_queue *) = {TYPES_AND_MASKS(ADVANCE)};
  const attention_plan *plan = queue->plan;
  BY_TYPES[plan->stages_x ? ULPB_F32 : plan->type][plan->stages_mask ? ULPB_F32 : plan->mask_type](
      queue);
}
