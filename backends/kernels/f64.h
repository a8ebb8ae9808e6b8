// The f64 kernels on any axis and strides. Lines that are not contiguous go through a copy.
#pragma once

#include "backends/kernels/f64_rows.h"
#include "backends/kernels/staging.h"

typedef void row_function(const double *x, double *y, size_t length);

enum { F64_LINES = 8 }; // copied together, which uses whole cache lines if they lie side by side

static void copy_doubles(double *to, ptrdiff_t to_along, ptrdiff_t to_across, const double *from,
                         ptrdiff_t from_along, ptrdiff_t from_across, size_t length, size_t lines) {
  for (ptrdiff_t i = 0; i < (ptrdiff_t)length; i++) {
    for (ptrdiff_t line = 0; line < (ptrdiff_t)lines; line++) {
      to[i * to_along + line * to_across] = from[i * from_along + line * from_across];
    }
  }
}

static void exp_f64(const ulpb_call *call) {
  enum { CHUNK = 256 };
  double values[CHUNK];
  nest loops;
  if (split_across_threads(call, NO_AXIS, exp_f64) || !nest_open(&loops, call, NO_AXIS, 1, 1)) {
    return;
  }
  const loop inner = loops.around[0];
  do {
    const double *x = element_of(call->inputs[0], loops.offset[0]);
    double *y = element_of(call->outputs[0], loops.offset[1]);
    const bool contiguous = inner.step[0] == 1 && inner.step[1] == 1;
    if (contiguous) {
      exp_row_f64(x, y, inner.count);
    }
    for (size_t at = 0; !contiguous && at < inner.count; at += CHUNK) {
      const size_t count = at_most(inner.count - at, CHUNK);
      copy_doubles(values, 1, 0, x + (ptrdiff_t)at * inner.step[0], inner.step[0], 0, count, 1);
      exp_row_f64(values, values, count);
      copy_doubles(y + (ptrdiff_t)at * inner.step[1], inner.step[1], 0, values, 1, 0, count, 1);
    }
  } while (nest_next(&loops));
}

static const char *f64_prepare(const ulpb_call *call, size_t *scratch_bytes) {
  const size_t length = axis_length(call);
  const size_t lines = line_count(call);
  const bool contiguous =
      call->inputs[0]->stride[call->axis] == 1 && call->outputs[0]->stride[call->axis] == 1;
  *scratch_per_thread(call) = contiguous ? 0 : length * at_most(lines, F64_LINES) * sizeof(double);
  *scratch_bytes = *scratch_per_thread(call) * at_most(call->threads, lines);
  return NULL;
}

static void normalise_or_zero(row_function *run, bool zeroes_masked, const double *x, double *y,
                              size_t length) {
  size_t masked = 0;
  while (zeroes_masked && masked < length && x[masked] == -__builtin_inf()) {
    masked++;
  }
  if (masked == length) {
    __builtin_memset(y, 0, length * sizeof *y);
  } else {
    run(x, y, length);
  }
}

static void normalise_f64(row_function *run, const ulpb_call *call) {
  nest loops;
  const bool zeroes = call->param_count && call->params[ULPB_ZERO_MASKED_ROWS] != 0;
  for (bool more = nest_open(&loops, call, call->axis, 1, 1); more; more = nest_next(&loops)) {
    const loop along = loops.along;
    const loop across = loops.around[0];
    const bool contiguous = along.step[0] == 1 && along.step[1] == 1;
    for (size_t line = 0; line < across.count; line += contiguous ? 1 : F64_LINES) {
      const double *x =
          element_of(call->inputs[0], loops.offset[0] + (ptrdiff_t)line * across.step[0]);
      double *y = element_of(call->outputs[0], loops.offset[1] + (ptrdiff_t)line * across.step[1]);
      if (contiguous) {
        normalise_or_zero(run, zeroes, x, y, along.count);
        continue;
      }
      const size_t lines = at_most(across.count - line, F64_LINES);
      double *copy = call->scratch;
      copy_doubles(copy, 1, (ptrdiff_t)along.count, x, along.step[0], across.step[0], along.count,
                   lines);
      for (size_t i = 0; i < lines; i++) {
        normalise_or_zero(run, zeroes, copy + i * along.count, copy + i * along.count, along.count);
      }
      copy_doubles(y, along.step[1], across.step[1], copy, 1, (ptrdiff_t)along.count, along.count,
                   lines);
    }
  }
}

static void softmax_part_f64(const ulpb_call *call) { normalise_f64(softmax_row_f64, call); }
static void softmax_f64(const ulpb_call *call) { run_in_parts(call, softmax_part_f64); }

static void log_softmax_part_f64(const ulpb_call *call) {
  normalise_f64(log_softmax_row_f64, call);
}
static void log_softmax_f64(const ulpb_call *call) { run_in_parts(call, log_softmax_part_f64); }
