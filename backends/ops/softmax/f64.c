// softmax and log_softmax of doubles, a line at a time. u is 2^-53 here.
#include "backends/math/f64.h"
#include "backends/layout/rows.h"
#include "backends/layout/subnormals.h"
#include "backends/ops/softmax/table.h"

// A row's last vector goes through a copy, whose spare lanes hold -inf.
typedef struct {
  size_t whole; // the elements before it
  size_t count;
  double values[V_MAX_LANES];
} row_end;

static inline void row_end_read(row_end *end, const double *x, size_t length) {
  end->count = (length - 1) % w_lanes() + 1;
  end->whole = length - end->count;
  for (size_t i = 0; i < w_lanes(); i++) {
    end->values[i] = i < end->count ? x[end->whole + i] : -__builtin_inf();
  }
}

static inline void row_end_write(row_end *end, double *y, vf64 v) {
  w_store_one(end->values, v);
  for (size_t i = 0; i < w_lanes(); i++) {
    if (i < end->count) {
      y[end->whole + i] = end->values[i];
    }
  }
}

// Knuth's two-sum: returns a + b, and puts in *lost what its rounding lost.
INLINE vf64 w_two_sum(vf64 a, vf64 b, vf64 *lost) {
  const vf64 sum = w_add(a, b);
  const vf64 b_part = w_sub(sum, a);
  *lost = w_add(w_sub(a, w_sub(sum, b_part)), w_sub(b, b_part));
  return sum;
}

// Terms are 2^128 times their value, so that even those of a subnormal sum are normal.
#define TERM_SCALE 0x1p128

// Adds e^(x - peak) to a sum of two parts. log_softmax counts the largest elements instead.
INLINE vf64 add_term_f64(bool logarithm, vf64 x, vf64 peak, vf64 *sum, vf64 *lost, vf64 *ties) {
  vf64 error;
  const vf64 difference = w_two_sum(x, w_sub(w_set(0), peak), &error);
  vf64 term = w_exp_scaled(difference, error, w_set(W_ANCHOR + 128));
  term = w_select(w_less(difference, w_set(-790)), w_set(0), term);
  if (logarithm) {
    const wmask largest = w_equal(difference, w_set(0));
    *ties = w_add(*ties, w_select(largest, w_set(1), w_set(0)));
    term = w_select(largest, w_set(0), term);
  }
  *sum = w_two_sum(*sum, term, &error);
  *lost = w_add(*lost, error);
  return term;
}

// Adds the lanes within one rounding. Each is split at a common power of two; the coarse parts add
// exactly, and the rest is too small for its roundings to matter.
INLINE double join_lanes(vf64 sum, vf64 lost) {
  const vf64 grid_top = w_set(w_reduce_max(sum) * (2 * V_MAX_LANES));
  const vf64 coarse = w_sub(w_add(sum, grid_top), grid_top);
  return w_reduce_add(coarse, w_set(0)) + w_reduce_add(w_add(w_sub(sum, coarse), lost), w_set(0));
}

// A term errs by 1.5 u, the sum by 2.5 u and its reciprocal by 1 u: at most 5.5 ULP in all.
INLINE void normalise_row_f64(bool logarithm, const double *x, double *y, size_t length) {
  row_end end;
  row_end_read(&end, x, length);
  vf64 peak = w_load_one(end.values);
  for (size_t at = 0; at < end.whole; at += w_lanes()) {
    peak = w_max(peak, w_load_one(x + at));
  }
  peak = w_set(w_reduce_max(peak));
  vf64 sum = w_set(0), lost = sum, ties = sum;
  for (size_t at = 0; at < end.whole; at += w_lanes()) {
    const vf64 term = add_term_f64(logarithm, w_load_one(x + at), peak, &sum, &lost, &ties);
    if (!logarithm) {
      w_store_one(y + at, term);
    }
  }
  const vf64 last = w_load_one(end.values);
  const vf64 last_term = add_term_f64(logarithm, last, peak, &sum, &lost, &ties);
  const double total = join_lanes(sum, lost);
  const vf64 by = w_set(
      logarithm ? log1p_f64(total / TERM_SCALE + (w_reduce_add(ties, w_set(0)) - 1)) : 1 / total);
  for (size_t at = 0; at < end.whole; at += w_lanes()) {
    w_store_one(y + at, logarithm ? w_sub(w_sub(w_load_one(x + at), peak), by)
                                  : w_mul(w_load_one(y + at), by));
  }
  row_end_write(&end, y, logarithm ? w_sub(w_sub(last, peak), by) : w_mul(last_term, by));
}

typedef void row_function(const double *x, double *y, size_t length);

static void softmax_row_f64(const double *x, double *y, size_t length) {
  normalise_row_f64(false, x, y, length);
}
static void log_softmax_row_f64(const double *x, double *y, size_t length) {
  normalise_row_f64(true, x, y, length);
}

// Lines that are not contiguous go through the scratch, so many together that they use whole cache
// lines if they lie side by side.
enum { COPIED_LINES = 8 };

typedef struct {
  size_t scratch_per_thread;
} f64_plan;

const char *softmax_f64_prepare(const ulpb_call *call, size_t *scratch_bytes) {
  f64_plan *plan = call->state;
  const size_t lines = line_count(call);
  plan->scratch_per_thread =
      has_contiguous_lines(call)
          ? 0
          : axis_length(call) * at_most(lines, COPIED_LINES) * sizeof(double);
  *scratch_bytes = plan->scratch_per_thread * at_most(call->threads, lines);
  return NULL;
}

static void copy_doubles(double *to, ptrdiff_t to_along, ptrdiff_t to_across, const double *from,
                         ptrdiff_t from_along, ptrdiff_t from_across, size_t length, size_t lines) {
  for (ptrdiff_t i = 0; i < (ptrdiff_t)length; i++) {
    for (ptrdiff_t line = 0; line < (ptrdiff_t)lines; line++) {
      to[i * to_along + line * to_across] = from[i * from_along + line * from_across];
    }
  }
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

static void run_part(const void *context, const ulpb_call *call) {
  row_function *run = *(row_function *const *)context;
  const uint32_t mode = flush_begin(is_worth_flushing(element_count(call->inputs[0])));
  loop_nest nest;
  const bool zeroes = call->param_count && call->params[ULPB_ZERO_MASKED_ROWS] != 0;
  for (bool more = nest_open(&nest, call, call->axis, 1, 1); more; more = nest_next(&nest)) {
    const loop along = nest.along;
    const loop across = nest.around[0];
    const bool contiguous = along.stride[0] == 1 && along.stride[1] == 1;
    for (size_t line = 0; line < across.count; line += contiguous ? 1 : COPIED_LINES) {
      const double *x =
          element_of(call->inputs[0], nest.offset[0] + (ptrdiff_t)line * across.stride[0]);
      double *y = element_of(call->outputs[0], nest.offset[1] + (ptrdiff_t)line * across.stride[1]);
      if (contiguous) {
        normalise_or_zero(run, zeroes, x, y, along.count);
        continue;
      }
      const size_t lines = at_most(across.count - line, COPIED_LINES);
      double *copy = call->scratch;
      copy_doubles(copy, 1, (ptrdiff_t)along.count, x, along.stride[0], across.stride[0],
                   along.count, lines);
      for (size_t i = 0; i < lines; i++) {
        normalise_or_zero(run, zeroes, copy + i * along.count, copy + i * along.count, along.count);
      }
      copy_doubles(y, along.stride[1], across.stride[1], copy, 1, (ptrdiff_t)along.count,
                   along.count, lines);
    }
  }
  flush_end(mode);
}

static void run_f64(row_function *run, const ulpb_call *call) {
  const f64_plan *plan = call->state;
  run_in_parts(
      call, call->axis,
      (part_job){.run = run_part, .context = &run, .scratch_per_thread = plan->scratch_per_thread});
}

void softmax_f64(const ulpb_call *call) { run_f64(softmax_row_f64, call); }
void log_softmax_f64(const ulpb_call *call) { run_f64(log_softmax_row_f64, call); }
