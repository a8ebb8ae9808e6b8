// Brings lines of any type and layout into dense floats in the scratch, a batch at a time, so that
// one f32 kernel serves them all.
#pragma once

#include "backends/kernels/convert.h"
#include "backends/kernels/split.h"

enum { STAGE_ELEMENTS = 4096 }; // in a batch, unless one line or one vector of them is more

enum { LEAST_DIRECT_LENGTH = 96 }; // shorter rows have too much tail, and are converted in bulk

// One operand's part in a batch: element i of line j is at base + i * along + j * across.
typedef struct {
  const ulpb_tensor *tensor;
  ptrdiff_t base, along, across;
  size_t block; // of the axis, or 0
} staged_operand;

// A buffer holds the lines one after the other, or as columns of `count` floats.
typedef struct {
  const ulpb_call *call;
  staged_operand operands[MAX_OPERANDS]; // the inputs, then the output
  size_t length, count;
  bool as_columns;
  float *buffers[2];
} staged_batch;

typedef void staged_function(const staged_batch *lines);

static inline ptrdiff_t offset_along(const staged_operand *o, size_t index) {
  return o->block ? (ptrdiff_t)(index / o->block) * o->along + (ptrdiff_t)(index % o->block)
                  : (ptrdiff_t)index * o->along;
}

static inline void move_run(const staged_operand *o, bool inward, ptrdiff_t offset, ptrdiff_t step,
                            size_t count, float *floats) {
  if (inward) {
    to_floats(o->tensor->type, element_of(o->tensor, o->base + offset), step, count, floats);
  } else {
    from_floats(o->tensor->type, element_of(o->tensor, o->base + offset), step, count, floats);
  }
}

// Moves elements [start, start + length) of every line; `floats` has only those.
static void move_lines(const staged_batch *b, size_t operand, bool inward, size_t start,
                       size_t length, float *floats) {
  const staged_operand *o = &b->operands[operand];
  const ptrdiff_t step = b->as_columns ? o->across : o->along;
  const size_t run = b->as_columns ? b->count : length;
  if (!o->block && (b->as_columns ? o->along : o->across) == step * (ptrdiff_t)run) {
    move_run(o, inward, offset_along(o, start), step, length * b->count, floats);
    return;
  }
  for (size_t i = 0; b->as_columns && i < length; i++) {
    move_run(o, inward, offset_along(o, start + i), step, run, floats + i * run);
  }
  for (size_t line = 0; !b->as_columns && line < b->count; line++) {
    for (size_t done = 0, piece = 0; done < length; done += piece) {
      piece = o->block ? at_most(o->block - (start + done) % o->block, length - done) : length;
      move_run(o, inward, (ptrdiff_t)line * o->across + offset_along(o, start + done),
               o->block ? 1 : step, piece, floats + line * run + done);
    }
  }
}

// Where element `start` of the first line lies in a buffer.
static inline size_t buffer_offset(const staged_batch *b, size_t start) {
  return start * (b->as_columns ? b->count : 1);
}

typedef void stretch_function(const staged_batch *b, size_t start, size_t length);

typedef struct {
  const staged_batch *batch;
  stretch_function *visit;
  size_t piece;
} stretches;

static void visit_stretches(void *context, size_t index) {
  const stretches *all = context;
  const staged_batch *b = all->batch;
  const size_t end = at_most((index + 1) * all->piece, b->length);
  const size_t most =
      b->length * b->count <= STAGE_ELEMENTS ? b->length : STAGE_ELEMENTS / b->count;
  for (size_t start = index * all->piece; start < end; start += most) {
    all->visit(b, start, at_most(end - start, most));
  }
}

// Covers the lines' length in stretches of at most STAGE_ELEMENTS, on several threads if they are
// one long row. A run that is not a whole number of vectors would spill into the next thread's
// part.
static void in_stretches(const staged_batch *b, stretch_function *visit) {
  bool shared = b->count == 1 && is_worth_sharing(b->call, b->length);
  for (size_t i = 0; i <= b->call->input_count; i++) {
    shared &= !b->operands[i].block;
  }
  stretches all = {b, visit,
                   shared ? piece_size(b->length, b->call->threads, STAGE_ELEMENTS) : b->length};
  if (shared) {
    b->call->parallel_for(b->call, visit_stretches, &all, (b->length + all.piece - 1) / all.piece);
  } else {
    visit_stretches(&all, 0);
  }
}

static inline size_t axis_length(const ulpb_call *call) {
  return call->inputs[0]->rank ? call->inputs[0]->shape[call->axis] : 1;
}

static inline size_t line_count(const ulpb_call *call) {
  return axis_length(call) ? element_count(call->inputs[0]) / axis_length(call) : 0;
}

static inline size_t buffer_floats(const ulpb_call *call) {
  const bool rows = call->outputs[0]->stride[call->axis] == 1;
  const size_t most = axis_length(call) * (rows ? 1 : at_most(line_count(call), v_lanes()));
  return ((most > STAGE_ELEMENTS ? most : STAGE_ELEMENTS) + 2 * V_MAX_LANES) & -(size_t)V_MAX_LANES;
}

// For `prepare`.
static inline size_t ask_for_buffers(const ulpb_call *call, size_t buffers) {
  *scratch_per_thread(call) = buffers * buffer_floats(call) * sizeof(float);
  return *scratch_per_thread(call) * at_most(call->threads, line_count(call));
}

static void stage_nest(const ulpb_call *call, size_t room, staged_function *run) {
  nest loops;
  const size_t output = call->input_count;
  if (!nest_open(&loops, call, call->axis, call->input_count, 1)) {
    return;
  }
  const loop across = loops.around[0];
  staged_batch b = {call, .length = loops.along.count,
                    .buffers = {call->scratch, (float *)call->scratch + room}};
  b.as_columns = across.step[output] == 1 && loops.along.step[output] != 1 && across.count > 1 &&
                 4 * across.count >= v_lanes();
  size_t lines = STAGE_ELEMENTS / b.length;
  lines = b.as_columns ? (lines < v_lanes() ? v_lanes() : lines & -v_lanes()) : lines + !lines;
  do {
    for (size_t line = 0; line < across.count; line += lines) {
      b.count = at_most(across.count - line, lines);
      for (size_t i = 0; i <= output; i++) {
        const ulpb_tensor *tensor = i < output ? call->inputs[i] : call->outputs[0];
        b.operands[i] = (staged_operand){tensor, loops.offset[i] + (ptrdiff_t)line * across.step[i],
                                         loops.along.step[i], across.step[i],
                                         call->axis == 1 ? tensor->block : 0};
      }
      run(&b);
    }
  } while (nest_next(&loops));
}

static void zero_padding(const ulpb_call *call) {
  const ulpb_tensor *output = call->outputs[0];
  const size_t missing = -output->shape[1] % output->block;
  const ulpb_call only_output = {
      .input_count = 1, .inputs = call->outputs, .outputs = call->outputs};
  part_call padding;
  nest loops;
  narrow_call(&padding, &only_output, 1, output->shape[1], missing);
  padding.call.outputs = padding.call.inputs;
  for (bool more = nest_open(&loops, &padding.call, 1, 1, 0); more; more = nest_next(&loops)) {
    for (size_t i = 0; i < loops.around[0].count; i++) {
      __builtin_memset(
          element_of(padding.operands[0], loops.offset[0] + (ptrdiff_t)i * loops.around[0].step[0]),
          0, missing * type_bytes(output->type));
    }
  }
}

// The least block among the operands, or 0.
static inline size_t least_block(const ulpb_call *call) {
  size_t blocks = call->outputs[0]->block;
  for (size_t i = 0; i < call->input_count; i++) {
    blocks |= call->inputs[i]->block;
  }
  return blocks & -blocks;
}

// Calls `run` on every batch of a call with one output, whose scratch is as ask_for_buffers says.
static void stage_call(const ulpb_call *call, size_t buffers, staged_function *run) {
  const size_t room = *scratch_per_thread(call) / sizeof(float) / buffers;
  const size_t block = call->axis == 1 ? 0 : least_block(call);
  if (!block) {
    stage_nest(call, room, run);
  }
  for (size_t start = 0; block && start < call->outputs[0]->shape[1]; start += block) {
    part_call part;
    narrow_call(&part, call, 1, start, at_most(call->outputs[0]->shape[1] - start, block));
    stage_nest(&part.call, room, run);
  }
}

// Runs `part` on the whole call, or on a part of it per thread. Padding comes last, since a part
// within one block no longer knows of it.
INLINE void run_in_parts(const ulpb_call *call, kernel_function *part) {
  if (!split_across_threads(call, call->axis, part)) {
    part(call);
  }
  if (call->outputs[0]->block) {
    zero_padding(call);
  }
}
