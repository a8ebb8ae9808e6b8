#include "backends/layout/staging.h"

#include "backends/layout/subnormals.h"

static inline ptrdiff_t offset_along(const staged_operand *o, size_t index) {
  return o->block ? (ptrdiff_t)(index / o->block) * o->along + (ptrdiff_t)(index % o->block)
                  : (ptrdiff_t)index * o->along;
}

static inline void move_run(const staged_operand *o, bool inward, ptrdiff_t offset,
                            ptrdiff_t stride, size_t count, float *floats) {
  if (inward) {
    to_floats(o->tensor->type, element_of(o->tensor, o->base + offset), stride, count, floats);
  } else {
    from_floats(o->tensor->type, element_of(o->tensor, o->base + offset), stride, count, floats);
  }
}

void move_lines(const staged_batch *b, size_t operand, bool inward, size_t start, size_t length,
                float *floats) {
  const staged_operand *o = &b->operands[operand];
  const ptrdiff_t stride = b->as_columns ? o->across : o->along;
  const size_t run = b->as_columns ? b->count : length;
  if (!o->block && (b->as_columns ? o->along : o->across) == stride * (ptrdiff_t)run) {
    move_run(o, inward, offset_along(o, start), stride, length * b->count, floats);
    return;
  }
  for (size_t i = 0; b->as_columns && i < length; i++) {
    move_run(o, inward, offset_along(o, start + i), stride, run, floats + i * run);
  }
  for (size_t line = 0; !b->as_columns && line < b->count; line++) {
    for (size_t done = 0, piece = 0; done < length; done += piece) {
      piece = o->block ? at_most(o->block - (start + done) % o->block, length - done) : length;
      move_run(o, inward, (ptrdiff_t)line * o->across + offset_along(o, start + done),
               o->block ? 1 : stride, piece, floats + line * run + done);
    }
  }
}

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

// Converting part of a vector writes past its end, into the next thread's piece. So pieces are
// whole vectors, and blocked rows, which are converted a block at a time, stay on one thread.
void for_each_stretch(const staged_batch *b, stretch_function *visit) {
  bool shared = b->count == 1 && is_worth_sharing_line(b->call, b->length);
  for (size_t i = 0; i <= b->call->input_count; i++) {
    shared &= !b->operands[i].block;
  }
  stretches all = {.batch = b,
                   .visit = visit,
                   .piece = shared ? piece_size(b->length, b->call->threads, STAGE_ELEMENTS)
                                   : b->length};
  if (shared) {
    run_tasks(b->call, visit_stretches, &all, (b->length + all.piece - 1) / all.piece);
  } else {
    visit_stretches(&all, 0);
  }
}

size_t ask_for_staging(const ulpb_call *call, size_t inputs, size_t *scratch_bytes) {
  const bool rows = call->outputs[0]->stride[call->axis] == 1;
  const size_t most = axis_length(call) * (rows ? 1 : at_most(line_count(call), v_lanes()));
  const size_t floats =
      ((most > STAGE_ELEMENTS ? most : STAGE_ELEMENTS) + 2 * V_MAX_LANES) & -(size_t)V_MAX_LANES;
  const size_t per_thread = inputs * floats * sizeof(float);
  *scratch_bytes = per_thread * at_most(call->threads, line_count(call));
  return per_thread;
}

static void load_stretch(const staged_batch *b, size_t start, size_t length) {
  for (size_t i = 0; i < b->inputs; i++) {
    move_lines(b, i, true, start, length, grid_at(staged_grid(b, b->buffers[i]), start, 0));
  }
}

static void store_stretch(const staged_batch *b, size_t start, size_t length) {
  move_lines(b, b->call->input_count, false, start, length,
             grid_at(staged_grid(b, b->results), start, 0));
}

static void run_batch(const row_operation *op, const staged_batch *b, finish_function *finish) {
  for_each_stretch(b, load_stretch);
  run_panel(op, &(panel){.x = staged_grid(b, b->buffers[0]),
                         .x2 = staged_grid(b, b->results),
                         .y = staged_grid(b, b->results),
                         .length = b->length,
                         .count = b->count,
                         .call = b->call});
  if (finish) {
    finish(b);
  } else {
    for_each_stretch(b, store_stretch);
  }
}

static void stage_nest(const row_operation *op, const ulpb_call *call, size_t buffer_floats,
                       finish_function *finish) {
  loop_nest nest;
  const size_t output = call->input_count;
  if (!nest_open(&nest, call, call->axis, call->input_count, 1)) {
    return;
  }
  const loop across = nest.around[0];
  staged_batch b = {.call = call,
                    .inputs = op->inputs,
                    .length = nest.along.count,
                    .buffers = {call->scratch, (float *)call->scratch + buffer_floats}};
  b.results = b.buffers[op->inputs - 1];
  b.as_columns = across.stride[output] == 1 && nest.along.stride[output] != 1 && across.count > 1 &&
                 4 * across.count >= v_lanes();
  size_t lines = STAGE_ELEMENTS / b.length;
  lines = b.as_columns ? (lines < v_lanes() ? v_lanes() : lines & -v_lanes()) : lines + !lines;
  do {
    for (size_t line = 0; line < across.count; line += lines) {
      b.count = at_most(across.count - line, lines);
      for (size_t i = 0; i <= output; i++) {
        const ulpb_tensor *tensor = i < output ? call->inputs[i] : call->outputs[0];
        b.operands[i] =
            (staged_operand){.tensor = tensor,
                             .base = nest.offset[i] + (ptrdiff_t)line * across.stride[i],
                             .along = nest.along.stride[i],
                             .across = across.stride[i],
                             .block = call->axis == 1 ? tensor->block : 0};
      }
      run_batch(op, &b, finish);
    }
  } while (nest_next(&nest));
}

static void zero_padding(const ulpb_call *call) {
  const ulpb_tensor *output = call->outputs[0];
  const size_t missing = -output->shape[1] % output->block;
  const ulpb_call only_output = {
      .input_count = 1, .inputs = call->outputs, .outputs = call->outputs};
  part_call padding;
  loop_nest nest;
  slice_call(&padding, &only_output, 1, output->shape[1], missing);
  padding.call.outputs = padding.call.inputs;
  for (bool more = nest_open(&nest, &padding.call, 1, 1, 0); more; more = nest_next(&nest)) {
    for (size_t i = 0; i < nest.around[0].count; i++) {
      __builtin_memset(
          element_of(padding.operands[0], nest.offset[0] + (ptrdiff_t)i * nest.around[0].stride[0]),
          0, missing * type_bytes(output->type));
    }
  }
}

void run_lines_in_parts(const ulpb_call *call, part_function *run, const void *context,
                        size_t scratch_per_thread) {
  run_in_parts(
      call, call->axis,
      (part_job){.run = run, .context = context, .scratch_per_thread = scratch_per_thread});
  if (call->outputs[0]->block) {
    zero_padding(call);
  }
}

// Where the blocked dimension is not the axis, each block is a call of its own.
void run_staged(const row_operation *op, const ulpb_call *call, size_t scratch_per_thread,
                finish_function *finish) {
  const size_t buffer_floats = scratch_per_thread / sizeof(float) / op->inputs;
  const size_t block = call->axis == 1 ? 0 : least_block(call);
  if (!block) {
    stage_nest(op, call, buffer_floats, finish);
  }
  for (size_t start = 0; block && start < call->outputs[0]->shape[1]; start += block) {
    part_call part;
    slice_call(&part, call, 1, start, at_most(call->outputs[0]->shape[1] - start, block));
    stage_nest(op, &part.call, buffer_floats, finish);
  }
}
